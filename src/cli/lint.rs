//! `harness lint`.

use harness_core::check::Budget;
use harness_core::compile::Compilation;
use harness_core::finding::{Finding, Findings};
use harness_core::install::OnConflict;
use serde_json::{Value as Json, json};

use super::annotation::{Annotation, Format, sarif};
use super::pointer::Pointer;
use super::project;
use super::report::{Outcome, Status, counted, print, print_json, show_findings, tell};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let root = project::root()?;
    // Plan the changes without applying them, because planning finds the mistakes in settings
    // files.
    let compiled = project::try_compile(&root, Some(OnConflict::Keep));
    let findings = compiled.as_ref().map_or_else(|unread| unread, |it| &it.findings);
    let budget: Option<Budget> = compiled.as_ref().ok().map(|it| it.budget);
    let summary = summary(compiled.as_ref().ok(), findings);
    let annotations = Vec::from_iter(findings.iter().map(Annotation::from));
    match flags.format {
        Format::Text => drop(show_findings(&root, findings)),
        Format::Json => print_json(&to_json(findings, budget)),
        Format::Github => annotations.iter().for_each(|it| print(it.to_github(&root))),
        Format::Sarif => print_json(&sarif(&root, &annotations, &[])),
    }
    match flags.format {
        Format::Text | Format::Github => print(summary),
        Format::Json | Format::Sarif => tell(summary),
    }
    Ok(if findings.has_errors() { Status::Findings } else { Status::Success })
}

/// Paths are from the project's root. The budget is null if `harness.toml` cannot be read.
fn to_json(findings: &Findings, budget: Option<Budget>) -> Json {
    let findings = findings.iter().map(|finding| {
        let Finding { span, lint, message, help, .. } = finding;
        json!({
            "lint": lint,
            "level": Annotation::from(finding).level(),
            "path": &*span.path,
            "line": span.line,
            "column": span.column,
            "message": message,
            "help": help,
            "page": Pointer::for_lint(*lint).page().path(),
        })
    });
    let budget = budget.map(|Budget { tokens, lines, caps, description_tokens }| {
        let caps = json!({ "tokens": caps.tokens, "lines": caps.lines });
        json!({ "tokens": tokens, "lines": lines, "caps": caps, "description_tokens": description_tokens })
    });
    json!({ "findings": Vec::from_iter(findings), "budget": budget })
}

fn summary(compilation: Option<&Compilation>, findings: &Findings) -> String {
    let Some(Compilation { budget, catalog, .. }) = compilation else {
        return "always loaded: tokens and lines are unknown until harness.toml can be read".into();
    };
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = findings.iter().count() - errors;
    let unreviewed = match catalog.rules.iter().filter(|rule| !rule.is_reviewed).count() {
        0 => String::new(),
        count => format!(
            "{}: give each a detector or a reason, and remove `reviewed`\n",
            counted(count, "unreviewed opt-out")
        ),
    };
    let descriptions = match budget.description_tokens {
        0 => String::new(),
        tokens => format!(
            "also always loaded, outside the caps: {tokens} tokens for the descriptions of {} and {}, so {} in all\n",
            counted(catalog.roles.len(), "role"),
            counted(catalog.skills.len(), "skill"),
            budget.tokens + tokens
        ),
    };
    format!(
        "{budget}\n{descriptions}{unreviewed}{}: {}, {}",
        counted(catalog.declarations.len(), "primitive"),
        counted(errors, "error"),
        counted(warnings, "warning")
    )
}
