//! Checks that the data files cannot express: each reads paths, or code inside an argument.
//!
//! A line of data calls a check by name. A check that finds nothing leaves it to the next line.

use harness_core::shell::internal::single_quoted;
use harness_core::shell::{Gap, Script};

use super::{
    Case, Finding, Grade, databases, files, filters, first_highest, frameworks, git, http,
    interpreters,
};

type Check = fn(&Case<'_>) -> Option<Finding>;

pub(super) fn named(name: &str) -> Option<Check> {
    Some(match name {
        "awk" => filters::awk,
        "sed" => filters::sed,
        "code" => interpreters::code,
        "console" => frameworks::console,
        "launched" => frameworks::launched,
        "loopback" => http::loopback,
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
pub(super) fn embedded_shell(lines: &[String], case: &Case<'_>) -> Option<Finding> {
    if lines.is_empty() {
        return None;
    }
    let too_much = || Some(Finding::new(Grade::Irreversible, "runs too much shell text to check"));
    let Some(left) = case.tally.embedded_scripts_left.get().checked_sub(1) else {
        return too_much();
    };
    case.tally.embedded_scripts_left.set(left);
    // Parse all lines as one script, so that they share its limits. `eval` confines a syntax error
    // to its line, where it only means that the string was not shell code.
    let text: String =
        lines.iter().map(|line| format!("(eval {})\n", single_quoted(line))).collect();
    let script = Script::parse_inside(case.command, &text);
    if matches!(script.gap(), Some(Gap::TooLong | Gap::TooDeep | Gap::TooComplex)) {
        return too_much();
    }
    let (command, finding) = case.grader.worst_command(&script, case.place, case.tally, &[])?;
    let consequence = format!("runs `{}`, which {}", command.program(), finding.consequence);
    (finding.grade > Grade::Local).then(|| Finding::new(finding.grade, consequence))
}

/// An argument without the `--name=` before it, for where options are not told from operands.
pub(super) fn without_option(argument: &str) -> &str {
    let is_option = |name: &str| name.starts_with("--") && !name.contains(char::is_whitespace);
    argument
        .split_once('=')
        .filter(|(name, _)| is_option(name))
        .map_or(argument, |(_, value)| value)
}

pub(super) fn worst(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    first_highest(findings, |finding| finding.grade)
}
