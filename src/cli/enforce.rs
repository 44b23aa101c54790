//! `harness enforce`.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use harness_adapters::port::Host;
use harness_core::compile::{Compilation, find_root};
use harness_core::install::exclusive;
use harness_core::keyword::Keyword;
use harness_core::model::Enforce;
use harness_core::text::{one_line, shorten};
use harness_measure::check::{Checker, Trusted};
use harness_measure::{Backtest, Calendar, Rulebook, Scope, Source, repository_of};
use harness_setup::import::enforce::{self, Enforcement};
use harness_setup::import::{Drafts, Statement};

use super::report::{Failure, Outcome, Status, counted, print, show_findings, tell};
use super::usage::progress::Bar;
use super::{generate, project};

const RECENT_COMMITS: u32 = 50;
const RECENT_DAYS: u32 = 30;
const LONGEST_QUOTE: usize = 160;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// What the hook does when a drafted rule is broken: tell the agent, ask you, or stop the call.
    /// It also moves earlier drafts, unless you set their level yourself [default: warn]
    #[arg(long, value_parser = PossibleValuesParser::new(Enforce::words()).try_map(|it| Enforce::from_word(&it).ok_or("no level")))]
    level: Option<Enforce>,
    /// Say what would be drafted, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// List the firm statements, such as those with "never" or "must", that have no rule, and write
    /// nothing
    #[arg(long, conflicts_with_all = ["level", "dry_run"])]
    left: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let folder = project::working_folder()?;
    let checkout = folder.ancestors().find(|it| it.join(".git").exists() && !project::is_home(it));
    let root = find_root(&folder).unwrap_or_else(|| checkout.unwrap_or(&folder).to_owned());
    project::check_apart_from_sync(&root)?;
    let lock = exclusive(&root);
    let Enforcement { read, drafts, changes, compilation } =
        enforce::plan(&root, crate::STOCK, flags.level).map_err(|findings| {
            show_findings(&root, &findings).err().unwrap_or(Failure::Reported(Status::Findings))
        })?;
    if read.is_empty() {
        print("found no hand-written instructions, such as AGENTS.md; nothing is written");
        return Ok(Status::Success);
    }
    if flags.left {
        drafts
            .left
            .iter()
            .for_each(|it| print(format_args!("{}: {}", place(it), one_line(&it.text))));
        return Ok(Status::Success);
    }
    let plan = &compilation.plan;
    if !flags.dry_run {
        for change in &changes {
            change.apply_inside(&root)?;
        }
        plan.apply(&root, |_| ())?;
        show_findings(&root, &compilation.findings)?;
    }
    drop(lock);
    show_drafts(&root, &drafts, &compilation);
    for change in
        changes.iter().chain(&plan.changes).filter(|it| !it.path.starts_with("primitives/rules/"))
    {
        print(format_args!("{}{change}", if flags.dry_run { "would " } else { "" }));
    }
    plan.conflicts.iter().for_each(|conflict| tell(format_args!("conflict: {conflict}")));
    if !drafts.new.is_empty() {
        compilation.losses.iter().for_each(generate::show_loss);
        compilation.runtimes.iter().for_each(generate::show_activation);
    }
    print(format_args!(
        "{} {} from {}; {} left",
        if flags.dry_run { "would draft" } else { "drafted" },
        counted(drafts.new.len(), "new rule"),
        counted(read.len(), "file"),
        counted(drafts.left.len(), "firm statement"),
    ));
    if !drafts.left.is_empty() {
        print(
            "help: `harness enforce --left` lists them, and your agent can draft them with the skill `rule-drafting`",
        );
    }
    // A text that is in the way of a generated one does not keep the rules from holding.
    let is_registered = plan.conflicts.iter().all(|conflict| conflict.path.ends_with(".md"));
    Ok(if is_registered { Status::Success } else { Status::Conflict })
}

/// Prints each new rule, with what it would have flagged.
fn show_drafts(root: &Path, drafts: &Drafts, compilation: &Compilation) {
    drafts.notes.iter().for_each(print);
    if drafts.new.is_empty() {
        return;
    }
    let is_new = |id: &str| drafts.new.iter().any(|(new, _)| new == id);
    let mut rulebook = Rulebook::enforced(root, compilation);
    rulebook.rules.retain(|rule| is_new(&rule.id));
    rulebook.detectors.retain(|detector| is_new(detector.rule_id()));
    // A repository with no commit, or a machine with no session, has nothing to show.
    let checker = Checker::new(&rulebook, compilation, Trusted::ByRecord);
    let commits = checker.backtest(RECENT_COMMITS).ok().filter(|it| it.commits > 0);
    let scope = Scope {
        repository: Some(repository_of(root).unwrap_or(root.to_owned())),
        since: Calendar::local().start_of_last(RECENT_DAYS),
        until: None,
    };
    let bar = Bar::new();
    let sessions = Backtest::run(&Source::all(&Host), &rulebook, scope, &mut |it| bar.draw(it));
    drop(bar);
    let sessions = sessions.ok().filter(|it| it.sessions > 0);
    for (id, statement) in &drafts.new {
        let level = rulebook.rules.iter().find(|rule| rule.id == *id).and_then(|rule| rule.enforce);
        print(format_args!("{id} ({}), from {}", level.unwrap_or(Enforce::Warn), place(statement)));
        print(format_args!(
            "  {}",
            shorten(&one_line(&statement.text.replace('\n', " ")), LONGEST_QUOTE)
        ));
        let in_commits = commits.as_ref().and_then(|record| {
            Some(format!(
                "{} of the last {}",
                record.commits_hit(id)?,
                counted(record.commits, "commit")
            ))
        });
        let in_sessions = sessions.as_ref().map(|backtest| {
            let hits = backtest.hits.iter().filter(|hit| hit.detector.rule_id() == id).count();
            format!(
                "{} in {}",
                counted(hits, "event"),
                counted(backtest.sessions, "recent session")
            )
        });
        let record = Vec::from_iter(in_commits.into_iter().chain(in_sessions)).join(", and ");
        if record.is_empty() {
            print("  no recent commit or session can show what it would have flagged");
        } else {
            print(format_args!("  would have flagged {record}"));
        }
    }
}

fn place(statement: &Statement) -> String {
    format!("{}:{}", one_line(&statement.path), statement.line)
}
