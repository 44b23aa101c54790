//! Spells what a diff showed, for `check` and `backtest --commits`.

use std::collections::BTreeMap;

use harness_core::finding::{Span, quoted_list};
use harness_core::keyword::Keyword;
use harness_core::model::Enforce;
use harness_core::secret::mask;
use harness_core::text::{one_line, shorten};
use harness_measure::check::{NoVerdict, Report, Unread, Violation};
use serde_json::{Value as Json, json};

use crate::cli::annotation::{Annotation, Severity, without_commands};
use crate::cli::report::Excerpt;

const LONGEST_MESSAGE: usize = 1000;
/// Stands for the path of what is about no one file.
const WHOLE_CHANGE: &str = "<change>";

/// The rule's text is the message, unless the violation has words of its own. Then it is the help.
pub(super) fn annotation(violation: &Violation) -> Annotation {
    let Violation { rule, text, breach, commit, .. } = violation;
    let text = Vec::from_iter(text.lines().map(|line| line.trim().trim_start_matches("- ")));
    let text = shorten(&text.join(" "), LONGEST_MESSAGE);
    let (message, help) = match message(violation) {
        Some(message) => (message, text),
        None => (text, String::new()),
    };
    let path = commit.as_ref().map(|commit| format!("<commit {}>", commit.short_id()));
    let path = path.or_else(|| breach.path.clone()).unwrap_or_else(|| WHOLE_CHANGE.to_owned());
    let indent = breach.text.iter().flat_map(|it| it.chars()).take_while(|it| it.is_whitespace());
    Annotation {
        span: Span::at(path, breach.line.unwrap_or(0), indent.count() + 1),
        id: rule.clone(),
        severity: if violation.fails() { Severity::Error } else { Severity::Warning },
        message,
        help,
        pointer: None,
    }
}

pub(super) fn excerpt(violation: &Violation) -> Excerpt<'_> {
    let mut annotation = annotation(violation);
    annotation.message.truncate(annotation.message.find('\n').unwrap_or(usize::MAX));
    let details = violation.breach.message.as_deref().and_then(|it| it.split_once('\n'));
    Excerpt {
        annotation,
        line: violation.breach.text.as_deref(),
        underline: str::len,
        details: details.map_or("", |(_, rest)| rest),
    }
}

/// What is wrong there, where the rule's text does not say.
pub(in crate::cli) fn message(Violation { breach, commit, .. }: &Violation) -> Option<String> {
    let message = match (commit, &breach.message) {
        (Some(commit), _) => format!("the message `{}` breaks this rule", commit.subject()),
        (_, Some(message)) => message.clone(),
        _ if breach.is_removed => "this line was removed".to_owned(),
        _ => return None,
    };
    Some(shorten(&message, LONGEST_MESSAGE))
}

/// All that a reader should know besides the violations.
pub(super) fn remarks(report: &Report) -> Vec<Annotation> {
    let waivers = report.new_waivers.iter().map(|waiver| Annotation {
        span: Span::at(&*waiver.path, waiver.line.unwrap_or(0), 1),
        id: "new-waiver".to_owned(),
        severity: Severity::Note,
        message: format!("a new waiver of `{}`", waiver.rule),
        help: String::new(),
        pointer: None,
    });
    gaps(&report.unread, &report.no_verdict).chain(waivers).collect()
}

/// The files and the rules that were not judged.
pub(in crate::cli) fn gaps(
    unread: &BTreeMap<String, Unread>,
    no_verdict: &BTreeMap<String, NoVerdict>,
) -> impl Iterator<Item = Annotation> {
    let unread = unread.iter().map(|(path, Unread { opacity, rules })| Annotation {
        span: Span::at(&**path, 0, 0),
        id: "unread".to_owned(),
        severity: Severity::Note,
        message: format!(
            "not judged by {}, as it is {opacity}",
            quoted_list(rules.iter().map(String::as_str))
        ),
        help: String::new(),
        pointer: None,
    });
    unread.chain(no_verdict.iter().map(|(rule, cause)| Annotation {
        span: Span::at(WHOLE_CHANGE, 0, 0),
        id: rule.clone(),
        severity: Severity::Error,
        message: format!(
            "the {} of the rule `{rule}` gave no verdict: {}",
            if matches!(cause, NoVerdict::NoBinary | NoVerdict::Fault(_)) { "function" } else { "command" },
            reason(cause)
        ),
        help: match cause {
            NoVerdict::Untrusted => {
                "a person can review it with `harness generate` and `harness trust`, or pass `--trust`"
            }
            NoVerdict::Failed(_) => "install its program, or raise the rule's `timeout`",
            NoVerdict::NoFolder(_) => "",
            NoVerdict::NoBinary => "run `cargo build`; then a person can run `harness trust`, or pass `--trust`",
            NoVerdict::Fault(_) => "repair it, and run `cargo build`",
        }
        .to_owned(),
        pointer: None,
    }))
}

pub(in crate::cli) fn in_one_line(remark: &Annotation) -> String {
    let Annotation { span, message, help, .. } = remark;
    let place = if &*span.path == WHOLE_CHANGE { String::new() } else { format!("{span}: ") };
    let help = if help.is_empty() { String::new() } else { format!("; help: {help}") };
    without_commands(&one_line(&format!("{}: {place}{message}{help}", remark.level())))
}

pub(in crate::cli) fn to_json(violation: &Violation) -> Json {
    let Violation { rule, enforce, breach, commit, .. } = violation;
    json!({
        "rule": rule,
        "enforce": enforce.map(Enforce::word),
        "path": breach.path,
        "line": breach.line,
        "removed": breach.is_removed,
        "commit": commit.as_ref().map(|commit| &commit.id),
        "message": message(violation),
    })
}

pub(in crate::cli) fn unread_to_json(unread: &BTreeMap<String, Unread>) -> Json {
    let entry = |(path, Unread { opacity, rules }): (_, &Unread)| json!({ "path": path, "reason": opacity.word(), "rules": rules });
    unread.iter().map(entry).collect()
}

pub(in crate::cli) fn no_verdict_to_json(no_verdict: &BTreeMap<String, NoVerdict>) -> Json {
    no_verdict
        .iter()
        .map(|(rule, cause)| json!({ "rule": rule, "reason": reason(cause) }))
        .collect()
}

fn reason(cause: &NoVerdict) -> String {
    shorten(&mask(&cause.to_string()), LONGEST_MESSAGE)
}
