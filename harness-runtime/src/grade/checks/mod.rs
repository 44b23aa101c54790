//! What the data files cannot say: each check reads paths, or a language inside an argument.
//!
//! A line of data calls a check by name. A check that finds nothing leaves it to the next line.

mod databases;
mod files;
mod filters;
mod git;
mod interpreters;
pub(super) mod secrets;
mod tokens;

use super::{Case, Finding, Grade, first_highest};

type Check = fn(&Case<'_>) -> Option<Finding>;

/// How many levels of programs inside programs are read, and how many shell lines in each.
const MAX_DEPTH: usize = 2;
const MAX_EMBEDDED_LINES: usize = 32;

pub(super) fn named(name: &str) -> Option<Check> {
    Some(match name {
        "awk" => filters::awk,
        "sed" => filters::sed,
        "code" => interpreters::code,
        "checkout" => git::checkout,
        "git-settings" => git::settings,
        "remove" => files::remove,
        "remove-trees" => files::remove_trees,
        "overwrite" => files::overwrite,
        "permissions" => files::permissions,
        "copy" => files::copy,
        "sql" => databases::sql,
        "keys" => databases::keys,
        "documents" => databases::documents,
        "sql-file" => databases::sql_in_file,
        _ => return None,
    })
}

/// The worst of the shell `lines` that a program's own code runs, if it is more than local.
fn embedded_shell(lines: &[String], case: &Case<'_>) -> Option<Finding> {
    if case.depth >= MAX_DEPTH || lines.is_empty() {
        return None;
    }
    // One script, so that all of the lines share one budget. Subshells keep a `cd` to its line.
    let lines: Vec<_> =
        lines.iter().take(MAX_EMBEDDED_LINES).map(|it| format!("( {it}\n)")).collect();
    let script = case.command.parse_inside(&lines.join("\n"));
    let (command, finding) = case.grader.worst_command(&script, case.place, case.depth + 1)?;
    let consequence = format!("runs `{}`, which {}", command.program(), finding.consequence);
    (finding.grade > Grade::Local).then(|| Finding::new(finding.grade, consequence))
}

fn worst(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    first_highest(findings, |finding| finding.grade)
}
