//! The message of a `git commit`, where the line shows it.

use super::{Builtin, EventKind, Verdict, git};
use crate::event::Event;
use crate::shell::Command;

pub(super) const MESSAGE: Builtin = Builtin {
    name: "commit-message",
    kind: EventKind::Shell,
    triggers: &["git commit"],
    test: |event, _| any_message(event, |_, _| Verdict::Yes),
    notes: None,
};

pub(super) const UNCONVENTIONAL_SUBJECT: Builtin = Builtin {
    name: "unconventional-subject",
    test: |event, _| any_message(event, |_, message| lacks_type(message, |it| TYPES.contains(&it))),
    ..MESSAGE
};

pub(super) const UNTYPED_SUBJECT: Builtin = Builtin {
    name: "untyped-subject",
    test: |event, _| any_message(event, |_, message| lacks_type(message, is_word)),
    ..MESSAGE
};

pub(super) const NO_CO_AUTHOR: Builtin = Builtin {
    name: "no-co-author",
    test: |event, _| any_message(event, lacks_co_author),
    ..MESSAGE
};

const TYPES: [&str; 11] =
    ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"];
/// Subjects in the forms that git itself writes.
const GENERATED: [&str; 7] = [
    "Merge branch ",
    "Merge pull request ",
    "Merge remote-tracking ",
    "Revert \"",
    "fixup! ",
    "squash! ",
    "amend! ",
];

fn any_message(event: &Event, test: fn(&Command, &str) -> Verdict) -> Verdict {
    let is_own_message =
        |command: &&Command| !command.has_any_flag(&["--dry-run", "--fixup", "--squash"]);
    Verdict::any(git(event, &["commit"]).filter(is_own_message).map(|command| {
        match message(command) {
            Some(message) if GENERATED.iter().any(|start| message.starts_with(start)) => {
                Verdict::No
            }
            Some(message) => test(command, &message),
            None => Verdict::Unknown,
        }
    }))
}

/// The commit message; `None` if it comes from a file, an editor or another commit.
fn message(command: &Command) -> Option<String> {
    let paragraphs: Vec<&str> = command.flag_values(&["-m", "--message"]).collect();
    if !paragraphs.is_empty() {
        return Some(paragraphs.join("\n\n"));
    }
    let reads_input =
        command.flag_values(&["-F", "--file"]).any(|file| matches!(file, "-" | "/dev/stdin"));
    command.input_text().filter(|_| reads_input).map(str::to_owned)
}

fn lacks_type(message: &str, is_type: fn(&str) -> bool) -> Verdict {
    let subject = message.trim_start().lines().next().unwrap_or_default();
    let (head, text) = subject.split_once(": ").unwrap_or((subject, ""));
    let head = head.strip_suffix('!').unwrap_or(head);
    let kind = match head.strip_suffix(')').and_then(|head| head.split_once('(')) {
        Some((kind, scope)) if !scope.is_empty() => kind,
        _ => head,
    };
    if is_type(kind) && !text.trim().is_empty() {
        Verdict::No
    } else if kind.starts_with(['$', '`']) {
        // The subject starts with a shell expansion, whose value is unknown.
        Verdict::Unknown
    } else {
        Verdict::Yes
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || it == '-')
}

fn lacks_co_author(command: &Command, message: &str) -> Verdict {
    let names_co_author = |line: &str| {
        let (key, name) = line.split_once([':', '=']).unwrap_or_default();
        key.trim().eq_ignore_ascii_case("co-authored-by") && !name.trim().is_empty()
    };
    if message.lines().chain(command.flag_values(&["--trailer"])).any(names_co_author) {
        return Verdict::No;
    }
    let details = command.details();
    let input = details.input.iter().map(|input| &input.value);
    let is_known = |text: &str| {
        let mut values = details.arguments.iter().chain(input.clone());
        !values.any(|value| !value.is_known() && value.text.ends_with(text))
    };
    let parts = command.flag_values(&["-m", "--message", "--trailer"]).chain(command.input_text());
    if parts.into_iter().all(is_known) { Verdict::Yes } else { Verdict::Unknown }
}
