//! What a command prints, for the few programs whose output the line decides.

use std::sync::Arc;

use super::Analysis;
use super::invoke::is_search;
use crate::shell::command::Command;
use crate::shell::escapes;
use crate::shell::location::{self, Anchor, Location, TREE, UNKNOWN};
use crate::shell::value::{Origin, Stream, Value};

const SILENT: [&str; 12] =
    ["cd", "true", ":", "set", "export", "local", "mkdir", "test", "[", "[[", "read", "exit"];

impl Analysis {
    pub(super) fn output(&mut self, command: &Command) -> Stream {
        let place = |path: String| Stream {
            is_partial: true,
            ..Stream::shown(Value::resolving_to("", path))
        };
        match command.program() {
            "echo" => echo(&command.details.arguments),
            "printf" => self.printf(command).approximate_if(!is_plain_printf(command)),
            "cat" => self.cat(command).approximate_if(command.arguments().any(|it| it != "-")),
            "tee" => self.copy(command.details.input.clone()),
            "pwd" => place(location::absolute(&command.directory)),
            "mktemp" => place(temporary_path(command)),
            "git" if command.has_flag("--show-toplevel") && is_below_start(&command.directory) => {
                place(TREE.to_owned())
            }
            "which" | "command" => match command.operands().next() {
                Some(program) => place(format!("/usr/bin/{program}")),
                None => Stream::default(),
            },
            program if SILENT.contains(&program) => Stream::default(),
            _ => Stream::hidden(self.origin(command)),
        }
    }

    /// What a filter prints is no more trusted than what it reads.
    fn origin(&self, command: &Command) -> Origin {
        let own = match command.program() {
            "curl" | "wget" | "fetch" | "http" | "https" | "xh" | "nc" | "ncat" => Origin::Download,
            "gh" if command.operands().next() == Some("api") => Origin::Download,
            "base64" | "base32" if command.has_any_flag(&["-d", "-D", "--decode"]) => {
                Origin::Decoder
            }
            "xxd" if command.arguments().any(|it| it.starts_with("-r")) => Origin::Decoder,
            "openssl" if command.arguments().any(|it| it == "-d") => Origin::Decoder,
            "socat" | "netcat" | "telnet" => Origin::Download,
            // A method of .NET passes on what it is given.
            method if method.contains("::") => {
                command.operand_values().map(|value| value.origin).max().unwrap_or_default()
            }
            _ if is_search(command) => Origin::Search,
            _ => Origin::Local,
        };
        let files = command.operand_values().filter_map(|path| self.file(command, path));
        let sources = files.chain(command.details.input.clone());
        sources.map(|source| source.value.origin).fold(own, Origin::max)
    }

    fn cat(&mut self, command: &Command) -> Stream {
        if command.operands().next().is_none() {
            return self.copy(command.details.input.clone());
        }
        let mut output = Stream::default();
        for path in command.operand_values() {
            output.append(self.copy(self.file(command, path)));
        }
        output
    }

    fn copy(&mut self, source: Option<Arc<Stream>>) -> Stream {
        let source = source.filter(|source| self.budget.spend(source.value.size()));
        source.map_or_else(|| Stream::hidden(Origin::Local), Arc::unwrap_or_clone)
    }

    /// Widths and precisions are ignored; the format repeats while arguments remain.
    pub(super) fn printf(&mut self, command: &Command) -> Stream {
        let mut operands = command.operand_values().peekable();
        let Some(format) = operands.next() else { return Stream::default() };
        let mut printed = if format.is_known() { Value::default() } else { Value::unknown("") };
        printed.origin = format.origin;
        let format = escapes::decode(&format.text);
        while self.budget.spend(format.len()) {
            let (mut rest, mut takes_arguments) = (format.as_str(), false);
            while let Some((before, after)) = rest.split_once('%') {
                printed.push_str(before);
                let mut conversion =
                    after.trim_start_matches(|it| "-+ #.0123456789".contains(it)).chars();
                match conversion.next() {
                    Some('%') | None => printed.push_str("%"),
                    Some(letter) => {
                        takes_arguments = true;
                        let argument = operands.next().cloned().unwrap_or_default();
                        printed.push(&if letter == 'b' { decoded(argument) } else { argument });
                    }
                }
                rest = conversion.as_str();
            }
            printed.push_str(rest);
            if !takes_arguments || operands.peek().is_none() {
                break;
            }
        }
        Stream::shown(printed)
    }
}

/// Anywhere else, git may answer for another repository.
fn is_below_start(directory: &str) -> bool {
    let location = Location::new(directory);
    matches!(location.anchor, Anchor::Start | Anchor::Tree) && !location.path.contains("..")
}

fn echo(arguments: &[Value]) -> Stream {
    let is_option = |word: &&Value| {
        let letters = word.text.strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let printed = Value::joined(words);
    // Without `-e`, bash leaves escapes alone where zsh and dash do not.
    let is_plain =
        if has('e') { escapes::are_plain(&printed.text) } else { !printed.text.contains('\\') };
    let mut printed = if has('e') { decoded(printed) } else { printed };
    printed.push_str(if has('n') { "" } else { "\n" });
    Stream::shown(printed).approximate_if(!is_plain)
}

/// Whether `printf` prints, and has no conversion but `%s`.
fn is_plain_printf(command: &Command) -> bool {
    let format = command.operands().next().unwrap_or_default();
    !command.has_flag("-v")
        && escapes::are_plain(format)
        && !format.replace("%%", "").replace("%s", "").contains('%')
}

fn decoded(value: Value) -> Value {
    Value { text: escapes::decode(&value.text), ..value }
}

fn temporary_path(command: &Command) -> String {
    let directory = command.values_of(&["-p"]).pop();
    match (directory, command.operand_values().next()) {
        (Some(directory), _) => format!("{}/tmp.{UNKNOWN}", directory.path()),
        (None, Some(template)) if !command.has_any_flag(&["-t", "--tmpdir"]) => {
            format!("{}{UNKNOWN}", template.path())
        }
        _ => format!("/tmp/tmp.{UNKNOWN}"),
    }
}
