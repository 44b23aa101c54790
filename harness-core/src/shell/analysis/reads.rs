//! The files that a line reads, by a redirect or through a program that names them, and which of them it prints.
//!
//! A value remembers the reads whose text is in it. So `cat .env | sort` prints the file, where
//! `cat .env | wc -l` and `export $(cat .env)` only read it.

use std::sync::Arc;

use super::Analysis;
use crate::shell::command::Command;
use crate::shell::gap::STEP;
use crate::shell::inline::inline_programs;
use crate::shell::location::{Anchor, Location};
use crate::shell::script::FileRead;
use crate::shell::sed;
use crate::shell::value::{Origin, Stream, Value};
use crate::text::is_listed;

/// Programs that print the text of their operands, or else of their input, in some form.
const PRINTERS: &str = "cat gcat tac nl head tail less more most bat batcat zcat bzcat xzcat zless strings \
    od xxd hexdump hd base64 base32 rev fold fmt pr expand column paste sort shuf uniq comm join diff sdiff \
    colordiff iconv json.tool";
/// Programs that read their operands, and print none of their text.
const CONSUMERS: &str = "wc cmp cksum md5 md5sum shasum sha1sum sha256sum sha512sum";
/// What opens the file named next, in the common interpreters.
const OPENERS: &str =
    "open( Path( readFile( readFileSync( readTextFile( File.read( readlines( file_get_contents(";
const PRINTING_CALLS: &str = "print console.log stdout puts echo";

/// What one command does with files.
#[derive(Default)]
struct FileUse {
    files: Vec<Value>,
    /// Whether it prints their text, or with no files that of its input.
    prints: bool,
}

impl Analysis {
    /// Lists what `command` reads, and returns the [sources](Value::sources) of what it prints.
    pub(super) fn record_reads(&mut self, command: &Command) -> u64 {
        let settings = command.values_of(&["--env-file"]);
        for file in settings {
            self.record_read(&command.join(&file));
        }
        let Some(FileUse { mut files, prints }) = reading(command) else { return 0 };
        if command.details.is_in_bulk {
            files.extend(self.names_searched_for());
        }
        let of = |stream: Option<&Arc<Stream>>| stream.map_or(0, |stream| stream.value.sources);
        let mut sources = of(command.details.input.as_ref().filter(|_| files.is_empty()));
        for file in &files {
            sources |= of(self.file(command, file).as_ref());
            if file.text != "-" {
                sources |= self.record_read(&command.join(file));
            }
        }
        if prints { sources } else { 0 }
    }

    /// What `< path` feeds a command, given what the line has `written` there.
    pub(super) fn redirected_input(
        &mut self,
        path: &str,
        written: Option<Arc<Stream>>,
    ) -> Arc<Stream> {
        let source = self.record_read(path);
        written.unwrap_or_else(|| {
            let mut input = Stream::hidden(Origin::Local);
            input.value.sources = source;
            Arc::new(input)
        })
    }

    /// Marks the reads whose text is in the `output` of the whole line.
    pub(super) fn record_printed(&mut self, output: &Stream) {
        for (index, read) in self.script.reads.iter_mut().enumerate() {
            read.is_printed = output.value.sources & source(index) != 0;
        }
    }

    fn record_read(&mut self, path: &str) -> u64 {
        if path.starts_with("/dev/") || !self.budget.spend(path.len() + STEP / 4) {
            return 0;
        }
        self.script.reads.push(FileRead { path: spell(&Location::new(path)), is_printed: false });
        source(self.script.reads.len() - 1)
    }

    /// The names that a recent `find` or `ls` searches for, which `-exec` or `xargs` pass on.
    fn names_searched_for(&self) -> Vec<Value> {
        let negates = |word: &str| matches!(word, "!" | "-not" | "-prune");
        let mut recent = self.script.commands.iter().rev().take(4);
        let names = recent.find_map(|command| match command.program() {
            "find" if command.arguments().any(negates) => Some(Vec::new()),
            "find" => Some(command.values_of(&["-name", "-iname"])),
            "ls" => Some(command.operand_values().cloned().collect()),
            _ => None,
        });
        names.unwrap_or_default()
    }
}

/// The bit of the read at `index`. The last bit stands for all later reads.
fn source(index: usize) -> u64 {
    1 << index.min(63)
}

/// A path with `*` for each unknown part; `None` if not even part of the file's name is known.
fn spell(Location { anchor, path }: &Location) -> Option<String> {
    match anchor {
        Anchor::Start | Anchor::Tree => Some(path.clone()),
        Anchor::Home => Some(format!("~/{path}")),
        Anchor::Root => Some(format!("/{path}")),
        Anchor::Unknown => (path != "*").then(|| format!("/{path}")),
    }
}

fn reading(command: &Command) -> Option<FileUse> {
    let has = |flags: &[&str]| command.has_any_flag(flags);
    let operands = || Vec::from_iter(command.operand_values().cloned());
    let is_among = |programs: &str| is_listed(command.program(), programs);
    let (files, prints) = match command.program() {
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => return search(command, 0),
        "git" => return git(command),
        "sed" | "gsed" => {
            let (programs, files) = sed::programs_and_files(command);
            let drops_values = |program: &Value| {
                ["=.*/", "=.*|", "=.*$/", "=.+/", "=).*/", r"=\).*/"]
                    .iter()
                    .any(|it| program.text.contains(it))
                    && !program.text.contains('&')
            };
            let prints = !has(&["-i", "--in-place"]) && !programs.iter().any(drops_values);
            (files.into_iter().cloned().collect(), prints)
        }
        "awk" | "gawk" | "mawk" | "nawk" | "jq" | "gojq" | "jaq" | "yq" => {
            let mut files = operands();
            let is_yq = command.program() == "yq";
            files.retain(|it| !is_yq || !matches!(&*it.text, "e" | "eval" | "ea" | "eval-all"));
            // Given one operand and no input, `yq` takes it for a file.
            let is_inline = !has(&["-f", "--file", "--from-file"])
                && files.len() > usize::from(is_yq && command.details.input.is_none());
            let program = is_inline.then(|| files.remove(0).text.replace(' ', ""));
            let prints_names = program.is_some_and(|program| {
                program.ends_with("{print$1}") && splits_at_equals(command, &["-F"])
                    || matches!(&*program, "keys" | "keys[]" | "length" | "empty")
            });
            (files, !prints_names && !command.has_flag("-i"))
        }
        "cut" => {
            let prints_names = splits_at_equals(command, &["-d", "--delimiter"])
                && command.flag_values(&["-f", "--fields"]).eq(["1"]);
            (operands(), !prints_names)
        }
        "diff" if has(&["-q", "--brief"]) => (operands(), false),
        "sort" | "shuf" if has(&["-o", "--output"]) => (operands(), false),
        "tr" | "envsubst" => (Vec::new(), true),
        "xargs" if command.operands().next().is_none_or(|it| matches!(it, "echo" | "printf")) => {
            (Vec::new(), true)
        }
        "perl" | "ruby" if has(&["-n", "-p"]) => (operands(), !command.has_flag("-i")),
        "rtk" if command.operands().next() == Some("read") => (operands().split_off(1), true),
        "openssl" => {
            let is_given = |option: &str| command.arguments().any(|it| it == option);
            let mut words = command.details.arguments.iter().skip_while(|it| it.text != "-in");
            let prints =
                matches!(command.arguments().next(), Some("rsa" | "ec" | "pkey" | "pkcs8"))
                    && !["-out", "-pubout", "-pubin"].into_iter().any(is_given)
                    && (is_given("-text") || !is_given("-noout"));
            (vec![words.nth(1)?.clone()], prints)
        }
        "dd" => {
            let inputs = command.operand_values().filter(|it| it.text.starts_with("if="));
            let is_saved = command.operands().any(|it| it.starts_with("of="));
            (inputs.map(|it| it.tail("if=".len())).collect(), !is_saved)
        }
        "source" | "." => (command.operand_values().take(1).cloned().collect(), false),
        "cp" | "scp" | "rsync" | "install" => {
            let mut files = operands();
            let target = if has(&["-t", "--target-directory"]) { None } else { files.pop() };
            (files, target.is_some_and(|it| matches!(&*it.text, "/dev/stdout" | "/dev/stderr")))
        }
        "tar" if has(&["-c", "--create"]) => (operands(), false),
        "zip" => (command.operand_values().skip(1).cloned().collect(), false),
        "curl" => {
            let bodies = command.values_of(&["-d", "--data", "--data-binary", "-F", "--form"]);
            let named = bodies.iter().filter_map(|body| {
                let at = body.text.find('@')?;
                (at == 0 || body.text[..at].ends_with('=')).then(|| body.tail(at + 1))
            });
            (named.chain(command.values_of(&["-T", "--upload-file"])).collect(), false)
        }
        _ if is_among(PRINTERS) => (operands(), true),
        _ if is_among(CONSUMERS) => (operands(), false),
        _ => return inline_programs(command).find_map(opened_by),
    };
    Some(FileUse { files, prints })
}

/// The option parser reads `-d=` as `-d` with an empty value, so an empty value counts as `=`.
fn splits_at_equals(command: &Command, flags: &[&str]) -> bool {
    command.flag_values(flags).any(|separator| matches!(separator, "" | "="))
}

/// `grep` and its kin, after `subcommands` operands that only name the search.
fn search(command: &Command, subcommands: usize) -> Option<FileUse> {
    let has = |flags: &[&str]| command.has_any_flag(flags);
    if command.has_flag("--files") {
        return None;
    }
    let mut operands = command.operand_values().skip(subcommands).cloned();
    let mut patterns = command.values_of(&["-e", "--regexp"]);
    if patterns.is_empty() && !has(&["-f", "--file"]) {
        patterns.extend(operands.next());
    }
    let mut files = Vec::from_iter(operands);
    let globs = command.values_of(&["--include", "--glob", "--iglob", "-g"]);
    files.extend(globs.into_iter().filter(|glob| !glob.text.starts_with('!')));

    let only_counts = has(&["-q", "--quiet", "--silent", "-c", "--count", "-l"])
        || has(&["--files-with-matches", "--files-without-match"])
        || command.has_flag("-L") && command.program() != "rg";
    // Such as `grep -o '^[A-Z_]*='`.
    let is_name = |pattern: &Value| {
        let name = pattern.text.strip_prefix('^').map(|name| name.replace("[^=]", ""));
        name.is_some_and(|name| !name.trim_end_matches('=').contains(['.', '=', '^', 'S']))
    };
    let prints_names = has(&["-o", "--only-matching"]) && patterns.iter().all(is_name);
    Some(FileUse { files, prints: !only_counts && !prints_names })
}

fn git(command: &Command) -> Option<FileUse> {
    let operands = command.operand_values().skip(1);
    let (files, prints) = match command.operands().next()? {
        "grep" => return search(command, 1),
        "show" | "cat-file" => {
            let paths = operands.filter_map(|it| Some(it.tail(it.text.find(':')? + 1)));
            (paths.collect(), true)
        }
        "blame" => (operands.cloned().collect(), true),
        "log" if !command.has_any_flag(&["-p", "--patch"]) => return None,
        // Git shows nothing of a file that it does not track, and private files seldom are.
        "diff" if !command.has_flag("--no-index") => return None,
        "diff" | "log" => {
            let summaries = ["--stat", "--numstat", "--name-only", "--name-status", "--quiet"];
            // A path such as `:!.env` names what is left out.
            let files = operands.filter(|it| !it.text.starts_with(':')).cloned().collect();
            (files, !command.has_any_flag(&summaries))
        }
        _ => return None,
    };
    Some(FileUse { files, prints })
}

/// The files that an inline program opens by a literal name, and not for writing.
fn opened_by(code: &str) -> Option<FileUse> {
    let prints = |line: &str| PRINTING_CALLS.split(' ').any(|call| line.contains(call));
    let mut reading = FileUse::default();
    for line in code.lines() {
        let known = reading.files.len();
        let calls = OPENERS.split(' ').flat_map(|opener| line.split(opener).skip(1));
        reading.files.extend(calls.filter_map(|arguments| {
            let (path, rest) = arguments.strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
            let mode = rest.trim_start_matches([',', ' ', '\'', '"']);
            let is_written = mode.starts_with(").write")
                || matches!(mode.split(['\'', '"', 'b', '+']).next(), Some("w" | "a" | "x"));
            (!is_written).then(|| Value::literal(path))
        }));
        reading.prints |= (reading.files.len() > known || line.contains(".read")) && prints(line);
    }
    (!reading.files.is_empty()).then_some(reading)
}
