//! `harness backtest --commits`: a rule's record on the repository's history.

use harness_core::compile::Compilation;
use harness_core::keyword::Keyword;
use harness_core::model::Enforce;
use harness_core::text::shorten;
use harness_measure::Rulebook;
use harness_measure::check::{Checker, Record, Trusted, Violation};
use harness_project::changes::Commit;
use serde_json::{Value as Json, json};

use super::Flags;
use super::hits::{LONGEST_CELL, USUAL_LIMIT};
use crate::cli::check::findings;
use crate::cli::report::{Outcome, Status, counted, print, print_json, print_table, tell};

pub(super) fn run(
    flags: &Flags,
    count: u32,
    rulebook: &Rulebook,
    compilation: &Compilation,
) -> Outcome {
    let trusted = if flags.trust { Trusted::All } else { Trusted::ByRecord };
    let record = Checker::new(rulebook, compilation, trusted).backtest(count)?;
    let rule = rulebook.detectors.first().map_or(&*flags.rule, |detector| detector.rule_id());
    let limit = flags.limit.unwrap_or(if flags.json { usize::MAX } else { USUAL_LIMIT });
    let listed = &record.hits[record.hits.len().saturating_sub(limit)..];
    if flags.json {
        let enforce = rulebook.rules.first().and_then(|rule| rule.enforce);
        print_json(&to_json(rule, enforce, &record, listed));
    } else {
        show(rule, &record, listed);
    }
    findings::gaps(&record.unread, &record.no_verdict)
        .for_each(|it| tell(findings::in_one_line(&it)));
    Ok(if record.no_verdict.is_empty() { Status::Success } else { Status::Conflict })
}

fn show(rule: &str, record: &Record, listed: &[(Commit, Violation)]) {
    print(match record.violations(rule).zip(record.commits_hit(rule)) {
        Some((hits, commits)) => {
            let (hits, all) = (counted(hits, "hit"), counted(record.commits, "commit"));
            format!("`{rule}`: {hits} in {commits} of {all}")
        }
        None if record.unchecked.contains(rule) => format!(
            "`{rule}`: not measured, as a commit's diff and message cannot show it\nhelp: without `--commits`, past sessions are judged"
        ),
        None => format!("`{rule}`: not measured"),
    });
    for (count, noun, what) in [
        (record.merges, "merge", "not blamed"),
        (
            record.cut_off,
            "commit",
            "not judged, as this clone is shallow; run `git fetch --unshallow`",
        ),
        (record.waived, "waiver", "used"),
    ] {
        if count > 0 {
            print(format_args!("{} {what}", counted(count, noun)));
        }
    }
    if listed.is_empty() {
        return;
    }
    print("");
    let rows = listed.iter().map(|(commit, violation)| {
        let place = match &violation.commit {
            Some(_) => "its message".to_owned(),
            None => violation.breach.to_string(),
        };
        [
            commit.short_id().to_owned(),
            commit.day.clone(),
            place,
            shorten(commit.subject(), LONGEST_CELL),
        ]
    });
    print_table(["COMMIT", "DAY", "PLACE", "SUBJECT"], rows);
    if listed.len() < record.hits.len() {
        print(format_args!("\nthese are the latest; `--limit {}` lists all", record.hits.len()));
    }
}

fn to_json(
    rule: &str,
    enforce: Option<Enforce>,
    record: &Record,
    listed: &[(Commit, Violation)],
) -> Json {
    let hits = listed.iter().map(|(commit, violation)| {
        let mut hit = findings::to_json(violation);
        hit["commit"] = json!(commit.id);
        hit["day"] = json!(commit.day);
        hit["subject"] = json!(commit.subject());
        hit
    });
    json!({
        "rule": rule,
        "enforce": enforce.map(Enforce::word),
        "commits": record.commits,
        "commits_hit": record.commits_hit(rule),
        "violations": record.violations(rule),
        "merges": record.merges,
        "cut_off": record.cut_off,
        "waived": record.waived,
        "unchecked": record.unchecked,
        "no_verdict": findings::no_verdict_to_json(&record.no_verdict),
        "unread": findings::unread_to_json(&record.unread),
        "hits": Vec::from_iter(hits),
    })
}
