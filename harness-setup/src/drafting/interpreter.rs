//! Gathers the detectors that the clauses of one reading call for, and keeps those that are safe.

use harness_core::model::Enforce;

use super::check::Check;
use super::clause::{Clause, Polarity};
use super::commands::{self, Allowed, Proviso, Written};
use super::duties::duties;
use super::hedges::{self, Hedge};
use super::home::Home;
use super::permissions::Permissions;
use super::phrases::{Idiom, PHRASES};
use super::reading::{Reading, has_span};
use super::setting::Setting;
use super::statements::Statement;
use super::{Demand, Instructions, bans, jobs, unnamed, ways};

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

/// What one clause forbids, how firmly, and where.
pub(super) struct Draft {
    pub(super) checks: Vec<Check>,
    pub(super) hedge: Hedge,
    pub(super) setting: Setting,
}

impl<'a> Interpreter<'a, '_> {
    pub(super) fn demand(&self) -> Demand<'a> {
        let (mut checks, mut strictest) = (Vec::<Check>::new(), Enforce::Deny);
        let quote = &self.reading.quote;
        let is_advice = PHRASES.says("avoids", quote) && !PHRASES.says("firm", quote);
        let mut clauses =
            Vec::from_iter(self.reading.clauses.iter().filter(|_| !self.reading.is_only_duty));
        // What a sentence forbids outright may cover what it only implies.
        clauses.sort_by_key(|it| it.polarity == Polarity::Demanded);
        for clause in clauses {
            let words = self.reading.spelled(&clause.text);
            let idiom = PHRASES.idioms.iter().find_map(|it| self.idiom(it, clause, &words));
            let own = match clause.polarity {
                Polarity::Demanded => ways::draft(self, clause),
                _ => bans::draft(self, clause).or_else(|| unnamed::draft(self, clause)),
            };
            for draft in idiom.into_iter().chain(own) {
                let is_firm = draft.hedge == Hedge::None && !is_advice;
                for check in self.safe(draft) {
                    if !checks.iter().any(|it| it.covers(&check)) {
                        strictest = if is_firm { strictest } else { Enforce::Ask };
                        checks.push(check);
                    }
                }
            }
        }
        if !(self.reading.is_only_duty && self.is_choice) {
            checks.extend(duties(self));
        }
        let is_implied = checks.is_empty();
        if is_implied && !self.is_choice {
            checks.extend(jobs::duties(self).into_iter().flatten());
        }
        commands::merge(&mut checks);
        checks.retain(Check::is_proved);
        Demand {
            from: self.from,
            line: self.statement.line,
            quote: quote.clone(),
            checks,
            strictest,
            is_implied,
        }
    }

    /// An empty draft for `clause`, which has `hedge` in it and may name a `place`. `None` if it is in doubt.
    pub(super) fn draft(&self, clause: &Clause, hedge: Hedge, place: &str) -> Option<Draft> {
        (hedge < Hedge::Doubt).then_some(())?;
        let hedge = hedge.max(hedges::around(clause, self.reading, self.statement));
        let setting = || Setting::of(clause, place, self.reading, self.statement, self.home);
        (hedge < Hedge::Doubt).then(|| Draft { checks: Vec::new(), hedge, setting: setting() })
    }

    /// `span` as a command. An unknown program will do if it `is_run`, has a flag, or is listed elsewhere.
    pub(super) fn command<'s>(&'s self, span: &'s str, is_run: bool) -> Option<Written<'s>> {
        // "Never run `dev`" means the script, which the file lists with its runner.
        if PHRASES.says("script_name", span) {
            let is_it = |line: &&&str| line.rsplit_once(' ').is_some_and(|(_, last)| last == span);
            return Written::parse(
                self.allowed.lines.iter().find(is_it).filter(|_| is_run)?,
                false,
            );
        }
        let program = span.split_inclusive(' ').next().filter(|it| it.ends_with(' '));
        // "`p-2 m-2`, not `p-2 m-4`" does not make `p-2` a program.
        let elsewhere =
            || self.allowed.lines.iter().filter(|it| !self.statement.text.contains(**it));
        let is_listed = |program| elsewhere().any(|it| it.starts_with(program));
        let is_line = program.is_some_and(|it| {
            !PHRASES.says("keyword", it) && (is_listed(it) || PHRASES.says("has_flag", span))
        });
        Written::parse(span, is_run || is_line)
    }

    /// Forbids `command`, but for what the files recommend.
    pub(super) fn ban(&self, command: &Written, proviso: &Proviso, hedge: Hedge) -> Option<Check> {
        let (text, mut allowed) = (command.text(), self.allowed.clone());
        let is_flag = |it: &&str| it.starts_with('-') && !it.contains(' ');
        let flags = [&proviso.with[..], &proviso.without].concat();
        (flags.iter().all(is_flag) && !self.permissions.excuse(&text)).then_some(())?;
        // Files list a server or a release for people, and forbid it to agents.
        let is_for_people = hedge == Hedge::None && PHRASES.says("for_people", &text);
        if hedge == Hedge::Leave || proviso.is_at_root || is_for_people {
            // A narrower run of a check may be free, but `git push -u` is still a push.
            let is_every_form = hedge == Hedge::Leave && !PHRASES.says("verifies", &text);
            let is_it = |line: &str| {
                line == text
                    || is_every_form && text.contains(' ') && line.starts_with(&format!("{text} "))
            };
            allowed.lines.retain(|line| !is_it(line.trim_start_matches("bin/")));
        }
        commands::ban(command, proviso, &self.reading.endorsed(&self.reading.masked), &allowed)
    }

    /// The detector of `idiom`, if `clause` has it. `words` are the clause with its spans put back.
    fn idiom(&self, idiom: &Idiom, clause: &Clause, words: &str) -> Option<Draft> {
        let is_ban = idiom.id.starts_with("no-");
        (is_ban != (clause.polarity == Polarity::Demanded)).then_some(())?;
        let found = idiom.pattern.regex().captures(words)?;
        // "Prefer a branch rather than committing to main" forbids nothing.
        let is_firm = hedges::among(&clause.winner, "") == Hedge::None
            || PHRASES.says("on_a_branch", &clause.winner);
        is_firm.then_some(())?;
        let rest = words.replacen(&found[0], " ", 1);
        // "Destructive git commands (`a`, `b`)" are those two.
        (!idiom.is_vague || !has_span(&clause.text)).then_some(())?;
        let hedge = match is_ban {
            true if hedges::has_own_object(&rest) => Hedge::Doubt,
            true => hedges::among(&rest, ""),
            false if PHRASES.says("weak_habit", &rest) => Hedge::Doubt,
            false => Hedge::None,
        };
        let mut draft = self.draft(clause, hedge, "")?;
        let beside = || format!("{} {}", self.statement.text, self.statement.next).to_lowercase();
        let is_vetoed = idiom.unless.iter().any(|it| it.regex().is_match(&self.from.text))
            || idiom.unless_beside.iter().any(|it| it.regex().is_match(&beside()));
        let is_fit = idiom.hedge.is_none_or(|it| it == draft.hedge);
        let name = found.name("name").map_or("", |it| it.as_str());
        let fill = |text: &str| text.replace("<name>", name);
        let table = serde_json::from_str(&fill(&idiom.detector.to_string())).ok()?;
        let check = Check { name: fill(&idiom.id), table };
        // A file may well show how to do what only a person may start or allow.
        let is_for_people = draft.hedge == Hedge::Leave || idiom.is_for_people;
        let is_recommended = !is_for_people && !check.holds(&self.allowed.lines).is_empty();
        // What a pull request must not say, a commit message still may.
        let heading = self.statement.headings.last().map_or("", String::as_str);
        let topic = format!("{heading} {}", self.reading.masked);
        let is_misplaced = check.criterion()["shell"] == "git commit"
            && check.criterion().get("argument").is_some()
            && PHRASES.says("pull_request", &topic)
            && !PHRASES.says("due_commit", &topic);
        (is_fit && !is_vetoed && !is_recommended && !is_misplaced).then_some(())?;
        draft.checks.push(check);
        Some(draft)
    }

    /// The checks of `draft` that its hedge leaves standing, confined to its setting and its file's globs.
    fn safe(&self, draft: Draft) -> Vec<Check> {
        let fit = |check: Check| {
            let is_about_files = check.criterion().get("path").is_some();
            (is_about_files || self.from.paths.is_empty()).then_some(())?;
            let check = match draft.hedge {
                Hedge::None => check,
                Hedge::Leave => commands::unless_requested(check)?,
                // A person can judge the case, and is worth asking if the act is drastic.
                _ => Some(check).filter(|it| PHRASES.says("drastic", &it.name))?,
            };
            draft.setting.confine(check).filter(Check::is_proved)
        };
        draft.checks.into_iter().filter_map(fit).collect()
    }
}
