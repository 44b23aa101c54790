//! Holds the commands and flags in sentences and tables to the command line's own parser.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use harness_core::finding::Lint;
use harness_core::keyword::Keyword;

use super::assert_none;
use super::help::Help;
use super::markdown::{COMMAND_REFERENCE, Page};
use crate::support::Sandbox;

/// Flags of Cargo, git, the clients and ccusage, and one that stands for any.
const FOREIGN_FLAGS: [&str; 9] = [
    "--git",
    "--target-dir",
    "--ours",
    "--theirs",
    "--no-daemon",
    "--no-session-persistence",
    "--offline",
    "--version",
    "--name",
];

static COMMANDS: LazyLock<Vec<String>> = LazyLock::new(|| Help::of("harness").commands().collect());

#[test]
fn every_command_and_flag_in_prose_exists() {
    let mut faults = Vec::new();
    for page in Page::all() {
        let spans = Vec::from_iter(page.code_spans.iter().map(|span| in_full(span)));
        let mut report = |fault| faults.push(format!("{}: {fault}", page.path));
        spans.iter().filter_map(|span| check_line(span).err()).for_each(&mut report);

        // A flag by itself belongs to some command that its page names.
        let commands = page.steps.iter().filter(|step| step.language == "sh");
        let lines = spans.iter().map(String::as_str).chain(commands.map(|step| step.command()));
        let helps = String::from_iter(lines.flat_map(calls).filter_map(|it| help_for(&it).ok()));
        let flags = spans.iter().filter(|span| span.starts_with("--")).flat_map(|it| flags_in(it));
        for flag in flags.filter(|flag| !FOREIGN_FLAGS.contains(flag)) {
            if !flags_in(&helps).any(|known| known == flag) {
                report(format!("no command on this page has `{flag}`"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn every_command_and_every_finding_is_listed() {
    let headings = Page::read(COMMAND_REFERENCE).headings;
    let commands = COMMANDS.iter().map(|command| format!("harness {command}"));
    assert_none(&Vec::from_iter(commands.filter(|command| !headings.contains(command))));

    let spans = Page::read("docs/reference/lint.md").code_spans;
    let lints = Lint::words().map(str::to_owned);
    assert_none(&Vec::from_iter(lints.filter(|lint| !spans.contains(lint))));
}

/// Checks the arguments of each call of `harness` in a line, and runs none.
pub(crate) fn check_line(line: &str) -> Result<(), String> {
    for call in calls(line) {
        let help = help_for(&call).map_err(|fault| format!("`{line}`: {fault}"))?;
        if let Some(flag) = flags_in(&call).find(|it| !flags_in(&help).any(|known| known == *it)) {
            return Err(format!("`{line}`: there is no `{flag}`"));
        }
    }
    Ok(())
}

/// Tables leave out the program's name, as in `accounts add NAME`.
fn in_full(span: &str) -> String {
    let is_call = span.split_once(' ').is_some_and(|(first, rest)| {
        COMMANDS.iter().any(|command| command == first) && !rest.starts_with('=')
    });
    if is_call { format!("harness {span}") } else { span.to_owned() }
}

/// The arguments of each call.
fn calls(line: &str) -> Vec<String> {
    let line = line.replace("cargo run -- ", "harness ");
    let arguments = |command: &str| {
        let words = command.split_whitespace().skip_while(|word| *word != "harness").skip(1);
        Vec::from_iter(words.map(|word| word.trim_end_matches('\''))).join(" ")
    };
    line.split("&&").map(arguments).filter(|it| !it.is_empty()).collect()
}

/// Parses a call up to its first placeholder or shell operator, and gives its command's help.
fn help_for(call: &str) -> Result<String, String> {
    let is_literal = |word: &&str| {
        !word.starts_with(['<', '[', '>', '|', '"', '…']) && !word.chars().all(char::is_uppercase)
    };
    let mut words = Vec::from_iter(call.split(' ').take_while(is_literal));
    // Its value may have been the placeholder.
    words.pop_if(|word| word.starts_with("--"));
    help(&words.join(" "))
}

/// The parser refuses a wrong argument before it comes to `--help`, and asks for no missing one.
fn help(arguments: &str) -> Result<String, String> {
    static ANSWERS: Mutex<BTreeMap<String, Result<String, String>>> = Mutex::new(BTreeMap::new());
    let ask = || {
        let run = Sandbox::empty().run(&format!("{arguments} --help"));
        if run.stdout.contains("Usage: harness") { Ok(run.stdout) } else { Err(run.stderr) }
    };
    ANSWERS.lock().unwrap().entry(arguments.to_owned()).or_insert_with(ask).clone()
}

fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    words.filter(|word| word.starts_with("--") && !word.ends_with('-'))
}

#[test]
fn a_wrong_command_flag_or_value_is_found() {
    for line in [
        "harness genrate",
        "harness task shwo",
        "harness completions bsah > file",
        "harness accounts add NAME [--rol ROLE]",
        "cargo run -- mcp --surfce admin",
        "A=1 harness lint --format xml",
    ] {
        assert!(check_line(line).is_err(), "{line}");
    }
}
