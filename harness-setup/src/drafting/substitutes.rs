//! Which commands do the job of another, so that a duty accepts them too.

use super::home::Home;
use super::phrases::PHRASES;

/// The commands that do the job of `check`: some of the `lines` that the files recommend, a default target, an alias.
pub(super) fn substitutes(check: &str, lines: &[&str], home: Home) -> Vec<String> {
    let is_format_check = PHRASES.says("format_check", check);
    let does_its_job = |line: &&str| {
        includes(line, check, home)
            || is_format_check && formats_for(line, check)
            || launches(line, check)
    };
    let is_default =
        check.strip_prefix("make ").is_some_and(|it| home.default_target().as_deref() == Some(it));
    let listed = lines.iter().copied().filter(does_its_job).chain(is_default.then_some("make"));
    listed.map(str::to_owned).chain(home.other_names(check)).collect()
}

/// The `lines` that together do the job of `check`, by the `words` that describe it.
pub(super) fn parts<'a>(check: &str, words: &str, lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let (runner, _) = check.rsplit_once(' ')?;
    let listed = |task: &str| {
        let line = format!("{runner} {}", task.to_lowercase());
        lines.iter().copied().find(|it| *it == line && *it != check)
    };
    let mut sums = PHRASES.get("sum_of_tasks").find_iter(words);
    sums.find_map(|sum| PHRASES.get("plus").split(sum.as_str()).map(listed).collect())
}

/// The tools that `span` wraps, if it is one of the project's own commands, such as `make test`.
pub(super) fn wrapped_by(span: &str, home: Home) -> Vec<&'static str> {
    let Some(found) = PHRASES.get("wrapper").captures(span) else { return Vec::new() };
    let [job, runner] = ["job", "runner"].map(|name| Some(found.name(name)?.as_str()));
    tools_for(job, runner, home)
}

/// The tools of the project's languages for `job`, or for any job. A `runner` keeps to its own language.
pub(super) fn tools_for(job: Option<&str>, runner: Option<&str>, home: Home) -> Vec<&'static str> {
    let languages = PHRASES.wrapped.iter().filter(|it| {
        home.has_file(&it.manifest) && runner.is_none_or(|own| it.runners.contains(&own.into()))
    });
    let is_meant = |name: &str| job.is_none_or(|it| it.replace("fmt", "format") == name);
    let jobs = languages.flat_map(|it| &it.jobs).filter(|(name, _)| is_meant(name));
    jobs.flat_map(|(_, tools)| tools).map(String::as_str).collect()
}

/// Whether `line` runs `check` among other things, as `make lint` may a linter, or `lint:fix` does `lint`.
fn includes(line: &str, check: &str, home: Home) -> bool {
    let job = |it: &str| PHRASES.get("variant").replace(it, "").replace(" run ", " ");
    let is_wrapper = || {
        !PHRASES.says("selects_more", check)
            && wrapped_by(line, home).iter().any(|tool| check.starts_with(tool))
    };
    let is_plain = line.contains([' ', '/']) && !line.contains(" -");
    is_plain
        && !check.starts_with(line)
        && (PHRASES.says("variant", line) && job(line) == check.replace(" run ", " ")
            || is_wrapper())
}

/// Whether `line` applies the format that `check` only verifies.
fn formats_for(line: &str, check: &str) -> bool {
    let formatter = |it| PHRASES.get("format_mode").replace_all(it, "");
    !PHRASES.says("format_check", line) && formatter(line) == formatter(check)
}

/// Whether `line` hands `check` to a script or a tool that sets up its environment.
fn launches(line: &str, check: &str) -> bool {
    line.strip_suffix(check).is_some_and(|it| PHRASES.get("launcher").is_match(it))
}
