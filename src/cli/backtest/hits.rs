//! Shows a backtest's figures and its latest hits.

use std::collections::BTreeMap;

use harness_core::keyword::Keyword;
use harness_core::model::Enforce;
use harness_core::text::one_line;
use harness_measure::{Backtest, Calendar, Hit, MeasuredDetector, Rate, Rulebook, Scope};
use serde_json::{Value as Json, json};

use super::{Flags, example};
use crate::cli::report::{counted, print, print_json, print_table};
use crate::cli::usage::window;

pub(super) const USUAL_LIMIT: usize = 20;
pub(super) const LONGEST_CELL: usize = 80;
const LONGEST_FIELD: usize = 400;

pub(super) struct Listing<'a> {
    pub(super) flags: &'a Flags,
    pub(super) rulebook: &'a Rulebook,
    pub(super) backtest: Backtest<'a>,
    pub(super) scope: Scope,
    pub(super) calendar: Calendar,
}

impl Listing<'_> {
    pub(super) fn show(&self) {
        if self.flags.json {
            return print_json(&self.to_json());
        }
        if let Some(reason) = self.rulebook.why_unmeasured() {
            return print(format_args!("`{}`: not measured, as {reason}", self.flags.rule));
        }
        self.print_figures();
        let (all, listed) = (self.backtest.hits.len(), self.latest(USUAL_LIMIT));
        if listed.is_empty() {
            return;
        }
        let header = ["HIT", "DAY", "SESSION", "TURN", "DETECTOR", "OUTCOME", "EVENT"];
        print("");
        print_table(header, listed.iter().map(|hit| self.row(hit)));
        print("");
        if listed.len() < all {
            print(format_args!("these are the latest; `--limit {all}` lists all"));
        }
        let rule = &self.flags.rule;
        print(format_args!(
            "`harness backtest {rule} --false-hit <hit>` makes a hit a `quiet` example"
        ));
    }

    fn print_figures(&self) {
        let (backtest, rule) = (&self.backtest, &self.flags.rule);
        let (hits, sessions) =
            (counted(backtest.hits.len(), "hit"), counted(backtest.sessions, "session"));
        print(window::heading(&self.scope, &self.calendar));
        print(format_args!("`{rule}`: {hits} in {} of {sessions}", backtest.sessions_hit()));
        match (backtest.opportunities, backtest.rate()) {
            (Some(count), Some(Rate { value, low, high })) => {
                let [value, low, high] = [value, low, high].map(|share| share * 100.0);
                print(format_args!("rate: {value:.1}% of {count} (95%: {low:.1}-{high:.1})"));
            }
            (Some(_), None) => print("rate: none, as the rule never applied"),
            (None, _) => print("rate: unknown without an `opportunity` matcher"),
        }
        let outcomes =
            self.outcomes().into_iter().map(|(outcome, count)| format!("{count} {outcome}"));
        match (self.enforce(), Vec::from_iter(outcomes).join(", ")) {
            (_, outcomes) if outcomes.is_empty() => {}
            (Some(enforce), outcomes) => {
                print(format_args!("under `enforce = \"{}\"`: {outcomes}", enforce.word()))
            }
            (None, outcomes) => {
                print(format_args!("with no `enforce`: {outcomes}, and nothing stopped"))
            }
        }
        for detector in self.rulebook.detectors.iter().filter(|it| !it.scope.when.is_empty()) {
            let axes = Vec::from_iter(detector.scope.when.keys().cloned()).join("`, `");
            print(format_args!(
                "`{}` is counted as if `{axes}` had it on in every session",
                detector.id
            ));
        }
        for reason in self.rulebook.detectors.iter().filter_map(MeasuredDetector::why_unmeasured) {
            print(format_args!("hits may be missing, as {reason}"));
        }
        if backtest.sessions == 0 {
            print("help: `--all` covers every date and repository");
        }
    }

    fn row(&self, hit: &Hit) -> [String; 7] {
        [
            hit.id.clone(),
            self.day(hit).unwrap_or_default(),
            hit.agent
                .iter()
                .fold(hit.session.clone(), |session, agent| format!("{session}/{agent}")),
            hit.step.turn.to_string(),
            hit.detector.id.clone(),
            hit.outcome(self.enforce()).to_string(),
            one_line(&example::summary(hit, LONGEST_CELL)),
        ]
    }

    fn to_json(&self) -> Json {
        let hit = |hit: &Hit| {
            json!({
                "id": hit.id,
                "detector": hit.detector.id,
                "runtime": hit.runtime,
                "session": hit.session,
                "agent": hit.agent,
                "turn": hit.step.turn,
                "call": hit.step.call_id,
                "day": self.day(hit),
                "outcome": hit.outcome(self.enforce()),
                "event": example::summary(hit, LONGEST_FIELD),
            })
        };
        let reason = self.rulebook.why_unmeasured();
        let measured = |count: usize| reason.is_none().then_some(count);
        let report = json!({
            "rule": self.flags.rule,
            "enforce": self.enforce().map(Enforce::word),
            "sessions": self.backtest.sessions,
            "sessions_hit": measured(self.backtest.sessions_hit()),
            "violations": measured(self.backtest.hits.len()),
            "not_measured": reason,
            "opportunities": self.backtest.opportunities,
            "rate": self.backtest.rate(),
            "outcomes": self.outcomes(),
            "failed_transcripts": self.backtest.failed,
            "unreadable_files": self.backtest.unreadable.len(),
            "hits": Vec::from_iter(self.latest(usize::MAX).iter().map(hit)),
        });
        window::with_scope(&self.scope, &self.calendar, report)
    }

    fn latest(&self, usual_limit: usize) -> &[Hit<'_>] {
        let hits = &self.backtest.hits;
        &hits[hits.len().saturating_sub(self.flags.limit.unwrap_or(usual_limit))..]
    }

    fn outcomes(&self) -> BTreeMap<&'static str, usize> {
        let mut outcomes = BTreeMap::new();
        for hit in &self.backtest.hits {
            *outcomes.entry(hit.outcome(self.enforce()).word()).or_default() += 1;
        }
        outcomes
    }

    fn enforce(&self) -> Option<Enforce> {
        self.rulebook.rules.first()?.enforce
    }

    fn day(&self, hit: &Hit) -> Option<String> {
        self.calendar.date(hit.step.time?)
    }
}
