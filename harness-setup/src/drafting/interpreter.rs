//! Finds the idioms and shapes in one reading, and makes a detector of each.

use harness_core::model::Enforce;
use regex_lite::{Captures, Regex};

use super::check::Check;
use super::commands::{self, Allowed, Proviso, Written};
use super::duties::duties;
use super::files::{self, Files, Home, Reach};
use super::permissions::Permissions;
use super::phrases::{Meaning, PHRASES};
use super::reading::Reading;
use super::statements::Statement;
use super::{Demand, Instructions};

pub(super) struct Interpreter<'a, 'b> {
    pub(super) from: &'a Instructions,
    pub(super) statement: &'b Statement,
    pub(super) reading: &'b Reading,
    pub(super) home: Home<'b>,
    pub(super) allowed: &'b Allowed<'b>,
    pub(super) permissions: &'b Permissions,
    pub(super) samples: &'b [&'b str],
    /// Whether its list or block offers alternatives.
    pub(super) is_choice: bool,
}

impl<'a> Interpreter<'a, '_> {
    pub(super) fn demand(&self) -> Demand<'a> {
        let (mut checks, strictest) =
            if self.reading.is_only_duty { (Vec::new(), Enforce::Deny) } else { self.matches() };
        if !(self.reading.is_only_duty && self.is_choice) {
            checks.extend(duties(self.reading, self.statement, self.home));
        }
        commands::merge(&mut checks);
        checks.retain(Check::is_proved);
        let (line, quote) = (self.statement.line, self.reading.quote.clone());
        Demand { from: self.from, line, quote, checks, strictest }
    }

    /// What the idioms and shapes give, and the strictest level that fits it.
    fn matches(&self) -> (Vec<Check>, Enforce) {
        let (mut checks, mut strictest) = (Vec::<Check>::new(), Enforce::Deny);
        let mut add = |found: &Captures, mut new: Vec<Check>| {
            let allowed = self.allowed(found);
            new.retain(|check| check.is_proved() && self.fits(check, &allowed));
            if found.name("asked").is_some() {
                new = new.into_iter().filter_map(commands::unless_requested).collect();
                strictest = if new.is_empty() { strictest } else { Enforce::Ask };
            }
            for check in new {
                let examples = check.table["fires"].as_array().into_iter().flatten();
                let lines = Vec::from_iter(examples.filter_map(|it| it.as_str()));
                let is_covered = |old: &Check| {
                    old.criterion() == check.criterion()
                        || !lines.is_empty() && old.holds(&lines) == lines
                };
                if !checks.iter().any(is_covered) {
                    checks.push(check);
                }
            }
        };
        let (plain, masked) = (self.reading.spelled(&self.reading.masked), &self.reading.masked);
        for idiom in &PHRASES.idioms {
            let is_overruled =
                || idiom.unless.iter().any(|it| it.regex().is_match(&self.from.text));
            let found = idiom.pattern.regex().captures(&plain);
            let Some(found) = found.filter(|it| self.is_firm(&plain, it) && !is_overruled()) else {
                continue;
            };
            let fill = |text: &str| {
                text.replace("<branch>", found.name("branch").map_or("", |it| it.as_str()))
            };
            let table = serde_json::from_str(&fill(&idiom.detector.to_string()));
            add(&found, Vec::from_iter(table.map(|table| Check { name: fill(&idiom.id), table })));
        }
        let has_spans = self.reading.spans_in(masked).next().is_some();
        for shape in PHRASES.shapes.iter().filter(|_| has_spans) {
            for found in
                clauses(shape.pattern.regex(), masked).filter(|it| self.is_firm(masked, it))
            {
                add(&found, self.checks(shape.means, &found).unwrap_or_default());
            }
        }
        (checks, strictest)
    }

    fn is_firm(&self, text: &str, found: &Captures) -> bool {
        found.get(0).is_some_and(|it| self.reading.is_firm(text, it.range(), self.statement))
    }

    /// What a ban must leave alone. Files list a server or a release for people, and forbid it to agents.
    fn allowed(&self, found: &Captures) -> Allowed<'_> {
        let mut allowed = self.allowed.clone();
        for span in self.reading.spans_in(found.name("it").map_or("", |it| it.as_str())) {
            if found.name("asked").or(found.name("root")).is_some()
                || PHRASES.says("for_people", span)
            {
                allowed.lines.retain(|line| line.trim_start_matches("bin/") != span);
            }
        }
        allowed
    }

    /// Whether `check` leaves the recommended commands alone, and stays within its file's globs.
    fn fits(&self, check: &Check, allowed: &Allowed) -> bool {
        let criterion = check.criterion();
        let is_about_files = check.table.get("duty").or(criterion.get("path")).is_some();
        (is_about_files || self.from.paths.is_empty())
            && (criterion.get("content").is_some() || check.holds(&allowed.lines).is_empty())
    }

    fn checks(&self, meaning: Meaning, found: &Captures) -> Option<Vec<Check>> {
        let group = |name| found.name(name).map_or("", |it| it.as_str());
        let spans = |name| Vec::from_iter(self.reading.spans_in(group(name)));
        let places: Option<Vec<_>> = spans("within").iter().map(|it| self.home.files(it)).collect();
        let reach =
            Reach { within: Files::union(places?), spares_tests: found.name("shipped").is_some() };
        let (endorsed, allowed) = (self.reading.endorsed(), self.allowed(found));
        let proviso = Proviso {
            with: spans("with"),
            without: spans("without"),
            is_bare: found.name("bare").or(found.name("root")).is_some(),
            is_whole_run: PHRASES.says("whole_run", &self.statement.text),
            is_at_root: found.name("root").is_some(),
            instead: endorsed.iter().map(String::as_str).collect(),
        };
        let is_flag = |it: &&str| it.starts_with('-') && !it.contains(' ');
        proviso.with.iter().all(|it| it.starts_with('-')).then_some(())?;
        proviso.without.iter().all(is_flag).then_some(())?;
        (!PHRASES.says("narrowing", group("note"))).then_some(())?;
        let is_narrow = reach.within.is_some() || reach.spares_tests;
        let code = |span: &str| {
            let above = self.statement.headings.last().into_iter().chain(&self.statement.intros);
            let label = &self.reading.masked[..found.get(0)?.start()];
            let mut setting = above.map(String::as_str).chain([label]);
            (!setting.any(|it| PHRASES.says("part_of_the_code", it)) || is_narrow).then_some(())?;
            (is_narrow || !self.permissions.excuse(span)).then_some(())?;
            files::code(span, meaning == Meaning::Import, &reach, self.home, self.samples)
        };
        // A project's own tool is known by the other commands that its files list.
        let is_run = |span: &str| {
            let program = span.split_inclusive(' ').next().filter(|it| it.ends_with(' '));
            let program = program.filter(|it| !PHRASES.says("keyword", it));
            let is_listed = |program| self.allowed.lines.iter().any(|it| it.starts_with(program));
            found.name("run").is_some() || program.is_some_and(is_listed)
        };
        let is_one_areas_manager = |span: &str| {
            let mut setting =
                self.statement.headings.last().into_iter().chain([&self.statement.text]);
            span.split(' ').next().is_some_and(|it| PHRASES.says("package_manager", it))
                && setting.any(|it| PHRASES.says("one_area", it))
        };
        let ban = |span: &str| match Written::parse(span, is_run(span)) {
            Some(_) if self.permissions.excuse(span) || is_one_areas_manager(span) => None,
            Some(command) => commands::ban(&command, &proviso, &allowed).filter(|_| !is_narrow),
            None if found.name("with").or(found.name("without")).is_some() => None,
            None => commands::ban_setting(span).filter(|_| !is_narrow).or_else(|| code(span)),
        };
        let mut targets = spans("it");
        Some(match meaning {
            // "Not `mv` + `rm`" forbids the pair, and neither of them alone.
            Meaning::Ban if group("it").contains('+') => return None,
            Meaning::Ban if PHRASES.says("one_purpose", &found[0]) => return None,
            Meaning::Ban => {
                // "`git push` or `--force`" leaves open what the flag belongs to.
                let has_command = targets.iter().any(|it| Written::parse(it, false).is_some());
                targets
                    .into_iter()
                    .filter(|it| !has_command || !it.starts_with('-'))
                    .filter_map(ban)
                    .collect()
            }
            Meaning::Only => {
                let rivals = PHRASES.rivals.get(&targets.first()?.to_lowercase())?;
                rivals.iter().filter_map(|it| ban(it)).collect()
            }
            Meaning::Rival => {
                let is_manager = |it: &&str| PHRASES.says("package_manager", it);
                spans("own").iter().all(is_manager).then_some(())?;
                targets.into_iter().filter(is_manager).filter_map(ban).collect()
            }
            Meaning::Import => targets.into_iter().filter_map(code).collect(),
            Meaning::Update => files::updates(&targets, &reach.within?, self.home),
            Meaning::ReadFirst | Meaning::Template => {
                // A runtime loads what `@` names with no call that the hook sees.
                targets.retain(|it| !self.from.text.contains(&format!("@{it}")));
                targets
                    .retain(|it| meaning == Meaning::ReadFirst || PHRASES.says("pr_template", it));
                let any = found.name("any_change").and_then(|_| self.home.kind("not_prose"));
                files::reads_first(&targets, reach.within.or(any).as_ref(), self.home)
            }
            Meaning::Edit if PHRASES.says("holds_sources", &found[0]) => return None,
            _ => {
                // "Generated code in `src/`" or "in `a.rs`" is only a part of it.
                let is_part = PHRASES.says("some_files_in", &found[0]);
                let is_whole = |it: &&str| {
                    !is_part
                        || !["broad_path", "one_file"].iter().any(|name| PHRASES.says(name, it))
                };
                let start = if found.name("root").is_some() { "./" } else { "" };
                targets.retain(|it| !self.permissions.excuse(it));
                let paths = targets.into_iter().filter(is_whole).map(|it| format!("{start}{it}"));
                let paths = Vec::from_iter(paths);
                let is_old = found.name("old").is_some()
                    || paths.iter().all(|it| PHRASES.says("append_only", it));
                let writable = &self.permissions.writable;
                Vec::from_iter(files::guard(meaning, &paths, is_old, writable, self.home))
            }
        })
    }
}

/// Each match of `pattern`. The mark that ends one clause may open the next.
fn clauses<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
    std::iter::successors(pattern.captures(text), move |last| {
        let last = last.get(0)?;
        let (mark, _) = last.as_str().char_indices().skip(1).last()?;
        pattern.captures_at(text, last.start() + mark)
    })
}
