//! Finds the idioms and shapes in one reading, and makes a detector of each.

use harness_core::model::Enforce;
use regex_lite::{Captures, Regex};

use super::check::Check;
use super::commands::{self, Allowed, Proviso, Written};
use super::files::{self, Files, Home, Reach};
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
    pub(super) samples: &'b [&'b str],
    /// Whether its list or block offers alternatives.
    pub(super) is_choice: bool,
}

impl<'a> Interpreter<'a, '_> {
    pub(super) fn demand(&self) -> Demand<'a> {
        let (mut checks, mut strictest) = (Vec::<Check>::new(), Enforce::Deny);
        let mut add = |found: &Captures, mut new: Vec<Check>| {
            new.retain(|check| check.is_proved() && self.fits(check));
            if found.name("asked").is_some() {
                // Asking about an everyday act that the user has just requested would only nag.
                new.retain(|check| PHRASES.says("drastic", &check.name));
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
        let (plain, masked) = (self.reading.plain(), &self.reading.masked);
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
        commands::merge(&mut checks);
        checks.retain(Check::is_proved);
        let (line, quote) = (self.statement.line, self.reading.quote.clone());
        Demand { from: self.from, line, quote, checks, strictest }
    }

    fn is_firm(&self, text: &str, found: &Captures) -> bool {
        found.get(0).is_some_and(|it| self.reading.is_firm(text, it.range(), self.statement))
    }

    /// Whether `check` leaves the recommended commands alone, and stays within its file's globs.
    fn fits(&self, check: &Check) -> bool {
        let criterion = check.criterion();
        let is_about_files = check.table.get("duty").or(criterion.get("path")).is_some();
        (is_about_files || self.from.paths.is_empty())
            && (criterion.get("content").is_some() || check.holds(&self.allowed.lines).is_empty())
    }

    fn checks(&self, meaning: Meaning, found: &Captures) -> Option<Vec<Check>> {
        let group = |name| found.name(name).map_or("", |it| it.as_str());
        let spans = |name| Vec::from_iter(self.reading.spans_in(group(name)));
        let places: Option<Vec<_>> = spans("within").iter().map(|it| self.home.files(it)).collect();
        let reach =
            Reach { within: Files::union(places?), spares_tests: found.name("shipped").is_some() };
        let endorsed = self.reading.endorsed();
        let proviso = Proviso {
            with: spans("with"),
            without: spans("without"),
            is_bare: found.name("bare").is_some(),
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
            files::code(span, meaning == Meaning::Import, &reach, self.home, self.samples)
        };
        // A project's own tool is known by the other commands that its files list.
        let is_run = |span: &str| {
            let program = span.split_inclusive(' ').next().filter(|it| it.ends_with(' '));
            let is_listed = |program| self.allowed.lines.iter().any(|it| it.starts_with(program));
            found.name("run").is_some() || program.is_some_and(is_listed)
        };
        let ban = |span: &str| match Written::parse(span, is_run(span)) {
            Some(command) => commands::ban(&command, &proviso, self.allowed).filter(|_| !is_narrow),
            None if found.name("with").or(found.name("without")).is_some() => None,
            None => commands::ban_setting(span).filter(|_| !is_narrow).or_else(|| code(span)),
        };
        let targets = spans("it");
        Some(match meaning {
            // "Not `mv` + `rm`" forbids the pair, and neither of them alone.
            Meaning::Ban if group("it").contains('+') => return None,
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
            Meaning::Import => targets.into_iter().filter_map(code).collect(),
            Meaning::Duty => self.duties(found, &targets, reach.within)?,
            _ => {
                let is_old = found.name("old").is_some();
                Vec::from_iter(files::guard(meaning, &targets, is_old, self.home))
            }
        })
    }

    fn duties(
        &self,
        found: &Captures,
        targets: &[&str],
        within: Option<Files>,
    ) -> Option<Vec<Check>> {
        let Statement { headings, intros, earlier, is_commented, .. } = self.statement;
        let comment = intros.last().filter(|it| *is_commented && !self.reading.quote.contains(*it));
        let is_weakened = self.reading.is_led && self.is_choice
            // "After edits: `a`" in the middle of a paragraph is about that paragraph's edits.
            || found.name("terse").is_some() && !earlier.is_empty()
            || comment.is_some_and(|it| PHRASES.says("hedge", it))
            || headings.iter().skip(1).chain(intros).any(|it| PHRASES.says("procedure", it));
        (!is_weakened).then_some(())?;
        let clause = found.get(0)?.as_str();
        let occasion = found.name("due").map_or("", |it| it.as_str());
        let mut due = Vec::from_iter(
            ["commit", "push", "stop"]
                .into_iter()
                .filter(|it| PHRASES.says(&format!("due_{it}"), occasion)),
        );
        due.extend(due.is_empty().then_some("stop"));
        let language =
            PHRASES.get("language").captures(clause).and_then(|it| self.home.kind(&it[1]));
        let mut armed_by = within.or(language).or_else(|| self.home.kind("not_prose"))?;
        let is_choice = found.name("it")?.as_str().contains(" or ");
        let mut steps = Vec::from_iter(targets.iter().flat_map(|it| it.split("&&")).map(str::trim));
        if let Some(folder) = steps.iter().find_map(|it| it.strip_prefix("cd ")) {
            armed_by = self.home.files(&format!("{}/", folder.trim_end_matches('/')))?;
            steps.retain(|it| !it.starts_with("cd "));
        }
        (!is_choice || steps.len() == targets.len()).then_some(())?;
        let duties = steps.chunks(if is_choice { steps.len().max(1) } else { 1 });
        Some(
            duties
                .filter_map(|it| commands::duty(it, &armed_by.globs, &armed_by.example, &due))
                .collect(),
        )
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
