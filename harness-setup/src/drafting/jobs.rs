//! Duties that name a job and no command, such as "all tests must pass before you commit".

use serde_json::json;

use super::check::{Check, distinct, duty_table, one_or_many};
use super::commands::Written;
use super::files::Files;
use super::hedges;
use super::interpreter::Interpreter;
use super::nouns::changed_files;
use super::occasions::occasions;
use super::phrases::{Job, PHRASES};
use super::substitutes::tools_for;

/// One duty for each job that the sentence demands, and says nothing else about.
pub(super) fn duties(of: &Interpreter) -> Option<Vec<Check>> {
    let Interpreter { reading, statement, .. } = of;
    // Most sentences name no job, and finding their occasions takes time.
    PHRASES.jobs.values().find(|it| it.noun.regex().is_match(&reading.masked))?;
    let (words, occasions) = occasions(&reading.masked, reading);
    let due = Vec::from_iter(occasions.iter().flat_map(|it| it.due.iter().copied()));
    let changed = occasions.iter().map(|it| changed_files(&it.what, reading, of.home));
    let changed = Files::union(changed.collect::<Option<Vec<_>>>()?.concat());
    let files = changed.or_else(|| of.home.kind("not_prose"))?;
    let strip = |words: String, job: &Job| job.noun.regex().replace_all(&words, " ").into_owned();
    let rest = PHRASES.jobs.values().fold(words.clone(), strip);
    let is_demand = !due.is_empty()
        && PHRASES.says("job_demand", &words)
        && PHRASES.says("around_a_job", &rest)
        && !hedges::has_exception(reading, statement)
        && !hedges::is_under_a_case(reading, statement)
        && !statement.headings.iter().skip(1).any(|it| PHRASES.says("procedure", it));
    let named = PHRASES.jobs.iter().filter(|(_, job)| job.noun.regex().is_match(&words));
    is_demand.then(|| named.filter_map(|(name, job)| duty(name, job, &files, &due, of)).collect())
}

/// Any command that may do `job` meets its duty. `None` if the files list none.
fn duty(name: &str, job: &Job, files: &Files, due: &[&str], of: &Interpreter) -> Option<Check> {
    let listed = Vec::from_iter(of.allowed.lines.iter().filter_map(|it| Written::parse(it, false)));
    let starts = |is_task: &dyn Fn(&str) -> bool| {
        let start = |line: &Written| {
            let end = line.words.iter().position(|it| !it.starts_with('-') && is_task(it))?;
            Some(line.words[..=end].join(" ")).filter(|it| !PHRASES.says("no_check", it))
        };
        Vec::from_iter(listed.iter().filter_map(start))
    };
    let own = starts(&|word| job.task.regex().is_match(word));
    let example = json!(own.first()?);
    let mut gates = starts(&|word| PHRASES.says("gate", word));
    gates.retain(|it| !PHRASES.says("no_gate", it));
    let tools = tools_for(Some(name), None, of.home).into_iter().map(str::to_owned);
    let runners = PHRASES.runners.iter().filter(|(file, _)| of.home.has_file(file));
    let usual = runners.map(|(_, runner)| format!("{runner} {name}"));
    let lines = distinct(own.into_iter().chain(gates).chain(tools).chain(usual));
    let duty = json!({ "when": files.change(false)?, "needs": { "shell": one_or_many(lines) } });
    let table = duty_table(duty, json!({ "path": files.example }), example, due);
    Some(Check { name: format!("run {name}"), table })
}
