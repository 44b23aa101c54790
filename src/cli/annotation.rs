//! A remark about a place in a file, as a code host reads it.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::event::path::{normalize, slashed};
use harness_core::finding::{Finding, Span};
use harness_core::model::Config;
use harness_core::source::under;
use harness_core::text::one_line;
use harness_project::worktrees::top_of;
use serde_json::{Value as Json, json};

use super::pointer::Pointer;

/// How `lint` and `check` print what they find.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Format {
    /// With excerpts, for a person
    #[default]
    Text,
    /// For a script
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// A finding of the lint, or a violation of a rule.
#[derive(Clone)]
pub(super) struct Annotation {
    /// A path that starts with `<` is no file of the project.
    pub(super) span: Span,
    pub(super) id: String,
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) help: String,
    /// A violation has none, as its rule is the project's own.
    pub(super) pointer: Option<Pointer>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Error,
    Warning,
    Note,
}

impl From<&Finding> for Annotation {
    fn from(finding: &Finding) -> Annotation {
        let Finding { span, lint, message, help, .. } = finding.clone();
        let severity = if finding.is_error() { Severity::Error } else { Severity::Warning };
        let pointer = Some(Pointer::for_lint(lint));
        Annotation { span, id: lint.to_string(), severity, message, help, pointer }
    }
}

impl Annotation {
    pub(super) fn level(&self) -> &'static str {
        match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }

    /// A workflow command.
    pub(super) fn to_github(&self, root: &Path) -> String {
        // A line break would end the workflow command, and let a user's text start another.
        let data = |text: &str| {
            let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
            without_commands(&one_line(&text))
        };
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let (Span { path, line, column, .. }, text) = self.in_repository(root);
        let (file, title, line, column) =
            (property(&path), property(&self.id), line.max(1), column.max(1));
        let level = if self.severity == Severity::Note { "notice" } else { self.level() };
        let text = self.pointer.iter().fold(text, |text, pointer| format!("{text}\n{pointer}"));
        format!("::{level} file={file},line={line},col={column},title={title}::{}", data(&text))
    }

    /// The keys that a result and a notification have in common.
    fn to_sarif(&self, root: &Path) -> Json {
        let (Span { path, line, column, .. }, text) = self.in_repository(root);
        // Braces would be placeholders, and square brackets a link.
        let text = text.replace('{', "{{").replace('}', "}}").replace("](", "] (");
        json!({
            "level": self.level(),
            "message": { "text": text },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri(&path), "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": line.max(1), "startColumn": column.max(1) },
            }}],
        })
    }

    /// Its place from the top of the repository, which is how a code host knows files, and its text.
    fn in_repository(&self, root: &Path) -> (Span, String) {
        let Annotation { span, message, help, .. } = self;
        let top = top_of(root).unwrap_or(root);
        let project = root.strip_prefix(top).map(slashed).unwrap_or_default();
        let text =
            if help.is_empty() { message.clone() } else { format!("{message}\nhelp: {help}") };
        // A stock file, a pack's or a commit is no file of the repository, so annotate `harness.toml` instead.
        if span.path.starts_with('<') {
            return (Span::file(under(&project, Config::FILE)), format!("{span}: {text}"));
        }
        let path = normalize(Path::new(&under(&project, &span.path)));
        (Span { path: slashed(&path).into(), ..span.clone() }, text)
    }
}

/// A log with `results`. `notifications` are about the run itself, which an error among them has spoilt.
pub(super) fn sarif(root: &Path, results: &[Annotation], notifications: &[Annotation]) -> Json {
    let rules = BTreeSet::from_iter(results.iter().map(|result| (&result.id, result.pointer)));
    let rules = rules.into_iter().map(|(id, pointer)| match pointer {
        Some(pointer) => json!({ "id": id, "help": { "text": pointer.to_string() } }),
        None => json!({ "id": id }),
    });
    let results = results.iter().map(|annotation| {
        let mut result = annotation.to_sarif(root);
        result["ruleId"] = json!(annotation.id);
        result
    });
    let mut run = json!({
        "tool": { "driver": {
            "name": "harness",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(rules),
        }},
        "columnKind": "unicodeCodePoints",
        "results": Vec::from_iter(results),
    });
    if !notifications.is_empty() {
        run["invocations"] = json!([{
            "executionSuccessful": notifications.iter().all(|it| it.severity != Severity::Error),
            "toolExecutionNotifications": Vec::from_iter(notifications.iter().map(|it| it.to_sarif(root))),
        }]);
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    })
}

/// The runners of GitHub and Azure take `##[…]` and `##vso[…]` for commands, anywhere in a line of a log.
pub(super) fn without_commands(text: &str) -> String {
    text.replace("##[", "## [").replace("##vso[", "## vso[")
}

fn uri(path: &str) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}
