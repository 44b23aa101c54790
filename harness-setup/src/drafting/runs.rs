//! Detectors about commands that must run: after a change, before one, or before another command.

use serde_json::{Value as Json, json};

use super::check::{Check, distinct, duty_table, one_or_many};
use super::commands::Written;
use super::files::Files;
use super::phrases::PHRASES;

/// After a change to `armed_by`, one of `choices` or of their `substitutes` must succeed before `due`.
pub(super) fn duty(
    choices: &[&str],
    substitutes: &[&str],
    armed_by: &Files,
    is_addition: bool,
    due: &[&str],
) -> Option<Check> {
    let mut runs = choices.iter().map(|it| Run::of(it)).collect::<Option<Vec<_>>>()?;
    runs.extend(substitutes.iter().filter_map(|it| Run::of(it)));
    let line = &runs.first()?.line;
    let (defaults, tasks): (Vec<_>, Vec<_>) =
        runs.iter().partition(|it| PHRASES.says("default_task", &it.line));
    let tasks = distinct(tasks.iter().flat_map(|it| it.spellings.clone()));
    let mut needs =
        Vec::from_iter((!tasks.is_empty()).then(|| json!({ "shell": one_or_many(tasks) })));
    // A runner that is given a task does not run its default one.
    let bare = |it: &&Run| json!({ "shell": it.line, "operands": it.line.matches(' ').count() });
    needs.extend(defaults.iter().map(bare));
    let written = PHRASES.written_by.iter().find(|(name, _)| line.contains(*name));
    needs.extend(written.map(|(_, path)| json!({ "path": path })));
    let (when, change) = trigger(armed_by, is_addition)?;
    let duty = json!({ "when": when, "needs": one_or_many(needs) });
    Some(Check { name: format!("run {line}"), table: duty_table(duty, change, json!(line), due) })
}

/// The matcher for a change to `files`, and an event that it matches.
fn trigger(files: &Files, is_addition: bool) -> Option<(Json, Json)> {
    let change = json!({ "path": files.example });
    if !PHRASES.files["locks"].iter().all(|it| files.globs.contains(it)) {
        return Some((files.change(is_addition)?, change));
    }
    // A dependency that is written into a manifest by hand changes no lock file.
    let mut by_hand = json!({ "path": PHRASES.files["manifests"], "content": PHRASES.dependency });
    if !is_addition {
        return Some((json!({ "any": [files.change(false)?, by_hand] }), change));
    }
    // An upgrade changes the lock file too, and replaces a line of the manifest.
    by_hand["not"] = json!({ "removed": PHRASES.dependency });
    let by_tool = &PHRASES.idioms.iter().find(|it| it.id == "no-new-dependency")?.detector;
    Some((json!({ "any": [by_tool["violation"], by_hand] }), by_tool["fires"][0].clone()))
}

/// Once `code` has changed, none of `later` may run before `first` has.
pub(super) fn run_first(first: &str, later: &[&str], code: &Files) -> Option<Check> {
    let first = Written::parse(first, false).filter(|it| PHRASES.says("prepares", &it.text()))?;
    let later = later.iter().filter_map(|it| Written::parse(it, false));
    let later = Vec::from_iter(later.filter(|it| {
        it.words.len() > 1 && it.text() != first.text() && !PHRASES.says("no_check", &it.text())
    }));
    let (change, line) = (json!({ "path": code.example }), later.first()?.text());
    let violation = json!({
        "shell": one_or_many(distinct(later.iter().flat_map(Written::spellings))),
        "after": { "path": one_or_many(code.globs.clone()) },
        "not_after": { "shell": one_or_many(first.spellings()) },
    });
    let quiet = json!([[change, first.text(), line]]);
    let table = json!({ "violation": violation, "fires": [[change, line]], "quiet": quiet });
    Some(Check { name: format!("run {} first", first.text()), table })
}

/// None of `files` may change before `span` has run.
pub(super) fn run_at_start(span: &str, files: &Files) -> Option<Check> {
    let command = Written::parse(span, true).filter(|it| it.words.len() > 1)?;
    let (line, change) = (command.text(), json!({ "path": files.example, "after": "a" }));
    let mut violation = files.change(false)?;
    violation["not_after"] = json!({ "shell": one_or_many(command.spellings()) });
    let table = json!({ "violation": violation, "fires": [change], "quiet": [[line, change]] });
    Some(Check { name: format!("run {line} first"), table })
}

/// A command that meets a duty.
struct Run {
    line: String,
    /// What a call has to match, which leaves out the flags that only change the output.
    spellings: Vec<String>,
}

impl Run {
    /// `None` unless `span` is a command that checks or makes something, and then ends.
    fn of(span: &str) -> Option<Run> {
        let is_quoted = PHRASES.says("quoted_argument", span);
        let span = PHRASES.get("trimmings").replace_all(span, "");
        // A lone word, such as `clippy`, may be a tool's name and no program.
        (span.contains(' ') || PHRASES.says("lone_check", &span)).then_some(())?;
        let mut command = Written::parse(&span, true)?;
        if command.has_placeholder {
            command.words.pop_if(|word| word.starts_with('-'));
            // Any run of `./gradlew` would do for `./gradlew <task>`.
            (!PHRASES.says("task_runner", &command.text())).then_some(())?;
        }
        let line = command.text();
        // Any other command that needs an input is a tool for one errand.
        let is_routine = PHRASES.says("routine", &line);
        (is_routine || !is_quoted && !command.has_placeholder).then_some(())?;
        command.words.retain(|word| !PHRASES.get("cosmetic").is_match(word));
        command.words.pop_if(|word| *word == "--");
        let text = command.text();
        let text = PHRASES.get("dependency_group").replace_all(&text, "");
        (!PHRASES.says("no_check", &text) || PHRASES.says("check_after_all", &text))
            .then(|| Run { line, spellings: command.spellings() })
    }
}
