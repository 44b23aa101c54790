//! Under `plan-ceremony = "review-card"`, says where a written plan departs from the `plan-authoring` skill.
//!
//! It reads the file, not the call, so an edit, a patch and a redirect are all checked alike.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use harness_core::markdown::{Line, classify};
use harness_core::shell::internal::inline_programs;
use harness_core::text::{decode, short_line};
use harness_project::paths::absolute;

use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

const CARD_LINES: usize = 85;
const HEADINGS: [&str; 3] = ["Summary", "Steps", "Decisions"];
const LARGEST_PLAN: u64 = 1 << 20;
const MOST_PLANS: usize = 8;

pub(super) fn check(context: &HookContext) -> Opinions {
    if context.stances.variant("plan-ceremony") != Some("review-card") {
        return Ok(Vec::new());
    }
    let Some(call) = &context.hook.finished_call else { return Ok(Vec::new()) };
    // An interpreter shows no write, but may have made one to any plan that its program names.
    let named = call.commands().flat_map(inline_programs).flat_map(|code| code.split(['"', '\'']));
    let written = call.written_paths().chain(named);
    let plans: BTreeSet<&str> = written.filter(|path| is_plan(path, context)).collect();
    let opinion = |path: &str| {
        let faults = faults(&read(&absolute(path, &context.project.root))?).join("; ");
        let advice = format!(
            "The plan `{}` is not yet a review card: {faults}. Revise it as the `plan-authoring` skill says.",
            short_line(path)
        );
        (!faults.is_empty()).then(|| Ruling::Context(advice).by("plan-check").because(faults))
    };
    Ok(plans.into_iter().take(MOST_PLANS).filter_map(opinion).collect())
}

/// Whether it is Markdown under `plans`, in our folder or a runtime's.
fn is_plan(path: &str, context: &HookContext) -> bool {
    let is_ours_or_a_runtimes = |folder: &Path| {
        let mut controls = context.project.enforcement.facts.controls.iter();
        // A runtime's home can be anywhere, and has the transcripts too.
        let transcript = context.hook.transcript.as_ref();
        folder.ends_with(".harness")
            || controls.any(|glob| {
                glob.split_once('/')
                    .is_some_and(|(own, _)| !own.is_empty() && folder.ends_with(own))
            })
            || transcript.is_some_and(|transcript| transcript.ancestors().nth(3) == Some(folder))
    };
    let path = Path::new(path);
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        && path.ancestors().any(|folder| {
            folder.ends_with("plans") && folder.parent().is_some_and(is_ours_or_a_runtimes)
        })
}

/// `None` for a plan that was deleted, or is still empty.
fn read(path: &Path) -> Option<String> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && (1..=LARGEST_PLAN).contains(&file.len()))?;
    decode(&fs::read(path).ok()?)
}

fn faults(plan: &str) -> Vec<String> {
    let lines = prose_lines(plan);
    let end = lines.iter().position(|line| *line == "---");
    let card = &lines[..end.unwrap_or(lines.len())];
    // The title may use any word.
    let headings = card.iter().filter_map(|line| line.strip_prefix('#'));
    let first_words: Vec<&str> = headings
        .enumerate()
        .filter(|(index, heading)| {
            *index > 0 || heading.starts_with('#') || !heading.trim().contains(' ')
        })
        .filter_map(|(_, heading)| {
            heading.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty())
        })
        .collect();
    let has = |heading: &str| first_words.iter().any(|word| word.eq_ignore_ascii_case(heading));

    let mut faults = Vec::new();
    match end {
        Some(0) => return vec!["it opens with front matter, whose dashes end the card".to_owned()],
        Some(1..CARD_LINES) => {}
        _ => faults.push(format!("no `---` line ends the card within {CARD_LINES} lines")),
    }
    let missing = HEADINGS.iter().filter(|heading| !has(heading));
    faults.extend(missing.map(|heading| format!("the card has no {heading} heading")));
    faults.extend(has("Context").then(|| "the card has a Context heading".to_owned()));
    // The row of dashes is a table's second line, so its index is the number of the first.
    let table = lines.iter().position(|line| is_table_rule(line));
    faults.extend(table.map(|line| format!("there is a table at line {line}")));
    faults
}

/// Every line, trimmed, with those of fenced code blank.
fn prose_lines(plan: &str) -> Vec<&str> {
    classify(plan).map(|(line, kind)| if kind == Line::Text { line.trim() } else { "" }).collect()
}

fn is_table_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|mark| "|-: ".contains(mark))
}
