//! Duties that name a job and no command, such as "all tests must pass before you commit".

use serde_json::json;

use super::check::{Check, distinct, duty_table, one_or_many};
use super::commands::Written;
use super::duties::files_of_section;
use super::files::Files;
use super::hedges;
use super::home::Home;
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
    let mut due = Vec::from_iter(occasions.iter().flat_map(|it| it.due.iter().copied()));
    due.dedup();
    let strip = |words: String, job: &Job| job.noun.regex().replace_all(&words, " ").into_owned();
    let is_demand = !due.is_empty()
        && PHRASES.says("job_demand", &words)
        && PHRASES.says("around_a_job", &PHRASES.jobs.values().fold(words.clone(), strip))
        && !hedges::has_exception(reading, statement)
        && !hedges::is_under_a_case(reading, statement)
        && !statement.headings.iter().skip(1).any(|it| PHRASES.says("procedure", it));
    is_demand.then_some(())?;
    let changed = occasions.iter().map(|it| changed_files(&it.what, reading, of.home));
    let files = Files::union(changed.collect::<Option<Vec<_>>>()?.concat());
    let files = files.or_else(|| files_of_section(of))?;
    let listed = of.allowed.lines.iter().filter_map(|it| Written::parse(it, it.contains(' ')));
    let listed = Vec::from_iter(listed.map(|it| it.text()));
    let named = PHRASES.jobs.iter().filter(|(_, job)| job.noun.regex().is_match(&words));
    Some(named.filter_map(|(name, job)| duty(name, job, &listed, &files, &due, of.home)).collect())
}

/// Any command that may do `job` meets its duty. `None` if none is `listed`.
fn duty(
    name: &str,
    job: &Job,
    listed: &[String],
    files: &Files,
    due: &[&str],
    home: Home,
) -> Option<Check> {
    let starts = |pattern: &regex_lite::Regex| {
        let starts = listed.iter().filter_map(|line| Some(&line[..pattern.find(line)?.end()]));
        let checks = starts.map(str::trim_end).filter(|it| !PHRASES.says("no_check", it));
        Vec::from_iter(checks.map(str::to_owned))
    };
    let own = starts(job.task.regex());
    let example = json!(own.first()?);
    let tools = tools_for(Some(name), None, home).into_iter().map(str::to_owned);
    let usual = PHRASES.usual.iter().filter(|(file, _)| home.has_file(file));
    let usual = usual.flat_map(|(_, lines)| lines).map(|it| it.replace("<job>", name));
    let others = starts(PHRASES.get("gate")).into_iter().chain(job.tools.clone());
    let lines = distinct(own.into_iter().chain(others).chain(tools).chain(usual));
    let duty = json!({ "when": files.change(false)?, "needs": { "shell": one_or_many(lines) } });
    let table = duty_table(duty, json!({ "path": files.example }), example, due);
    Some(Check { name: format!("run {name}"), table })
}
