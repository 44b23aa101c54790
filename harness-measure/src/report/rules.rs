//! Each rule's violations, opportunities and status, with its detectors' beneath.

use std::collections::BTreeMap;

use harness_adapters::port::transcript::Time;
use harness_core::model::Enforce;
use serde::Serialize;

use super::{Counts, Grouping, RuleResults, Status};
use crate::interval::Rate;
use crate::rulebook::MeasuredRule;

/// How some sessions kept a project's rules.
#[derive(Debug, Clone, Serialize)]
pub struct RuleReport {
    /// How many sessions that is.
    pub sessions: usize,
    /// One row for each rule.
    pub rules: Vec<RuleRow>,
    /// The detectors that belong to a stance, and to no rule.
    pub stance_detectors: Vec<DetectorRow>,
}

/// One rule.
#[derive(Debug, Clone, Serialize)]
pub struct RuleRow {
    /// Its bare id.
    pub id: String,
    /// Its counts. An event that two of its detectors mark is one.
    #[serde(flatten)]
    pub figures: Figures,
    /// What to do with it.
    pub status: Status,
    /// Why it opted out, or why it is not wholly measured.
    pub reason: Option<String>,
    /// What the hook does on a violation.
    pub enforce: Option<Enforce>,
    /// The tokens that its text adds to a context.
    pub tokens: usize,
    /// The tokens that pruning would save, if the rule is unobserved.
    pub tokens_saved: Option<usize>,
    /// Its detectors.
    pub detectors: Vec<DetectorRow>,
}

/// One detector.
#[derive(Debug, Clone, Serialize)]
pub struct DetectorRow {
    /// Its id.
    pub id: String,
    /// Its present version.
    pub digest: String,
    /// The variants under which it applies.
    pub when: BTreeMap<String, Vec<String>>,
    /// Its counts over the sessions in which it was on.
    #[serde(flatten)]
    pub figures: Figures,
    /// The status that those counts give.
    pub status: Status,
    /// Why it is not wholly measured.
    pub reason: Option<String>,
    /// Its counts over the sessions whose stances are unknown, if it depends on those.
    pub stance_unknown: Option<Figures>,
    /// What its other versions found, oldest first.
    pub earlier: Vec<EarlierVersion>,
}

/// What a detector found before it was edited.
#[derive(Debug, Clone, Serialize)]
pub struct EarlierVersion {
    /// Its digest then.
    pub digest: String,
    /// When that version first ran.
    pub first_seen: Time,
    /// Its counts, over what it was run on.
    #[serde(flatten)]
    pub figures: Figures,
}

/// Counts over some sessions. The default is what cannot be measured.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Figures {
    /// Events that broke the rule.
    pub violations: Option<u64>,
    /// Events to which it applied; `None` if a detector has no `opportunity`.
    pub opportunities: Option<u64>,
    /// Violations that a hook kept from running.
    pub denied: Option<u64>,
    /// Violations that a hook changed first.
    pub rewritten: Option<u64>,
    /// Sessions that were measured.
    pub sessions: u64,
    /// Those with a violation.
    pub sessions_broken: Option<u64>,
    /// Violations for each opportunity; without opportunities, broken sessions for each session.
    pub rate: Option<Rate>,
}

impl RuleReport {
    /// The report on every session.
    pub fn of(results: &RuleResults) -> RuleReport {
        Selection { results, sessions: (0..results.sessions.len()).collect() }.report()
    }

    /// A report for each group of sessions; none if `grouping` cuts through sessions, as days do.
    pub fn by(results: &RuleResults, grouping: &Grouping) -> BTreeMap<String, RuleReport> {
        let mut groups = BTreeMap::<String, Vec<usize>>::new();
        for (index, session) in results.history.sessions.iter().enumerate() {
            for key in grouping.of_session(session) {
                groups.entry(key).or_default().push(index);
            }
        }
        let report = |(key, sessions)| (key, Selection { results, sessions }.report());
        groups.into_iter().map(report).collect()
    }
}

/// Some of the sessions, by their indices.
struct Selection<'a> {
    results: &'a RuleResults<'a>,
    sessions: Vec<usize>,
}

impl Selection<'_> {
    fn report(&self) -> RuleReport {
        RuleReport {
            sessions: self.sessions.len(),
            rules: self.results.rulebook.rules.iter().map(|rule| self.rule(rule)).collect(),
            stance_detectors: self.detectors(None),
        }
    }

    fn rule(&self, rule: &MeasuredRule) -> RuleRow {
        let detectors = self.detectors(Some(rule));
        let measured =
            Vec::from_iter(detectors.iter().filter(|row| row.status != Status::NotMeasured));
        let (figures, status) = if rule.opt_out.is_some() {
            (Figures::default(), Status::OptedOut)
        } else if measured.is_empty() {
            (Figures::default(), Status::NotMeasured)
        } else {
            let counts = Vec::from_iter(self.results.of_rule(&rule.id));
            let has_opportunity = measured.iter().all(|row| row.figures.opportunities.is_some());
            let own = self.sessions.iter().filter_map(|index| counts[*index]);
            let figures = Figures::of(own, has_opportunity);
            match Status::of(&figures, rule.enforce) {
                // A detector that could not run may have found the rule in use.
                Status::Unobserved if measured.len() < detectors.len() => {
                    (figures, Status::InsufficientData)
                }
                status => (figures, status),
            }
        };
        let of_detectors = || detectors.iter().find_map(|row| row.reason.clone());
        RuleRow {
            id: rule.id.clone(),
            figures,
            status,
            reason: rule.opt_out.clone().or_else(of_detectors),
            enforce: rule.enforce,
            tokens: rule.tokens,
            tokens_saved: (status == Status::Unobserved).then_some(rule.tokens),
            detectors,
        }
    }

    fn detectors(&self, rule: Option<&MeasuredRule>) -> Vec<DetectorRow> {
        let all = self.results.rulebook.detectors.iter().enumerate();
        let own = all.filter(|(_, detector)| detector.rule.as_ref() == rule.map(|rule| &rule.id));
        own.map(|(index, _)| self.detector(index, rule.and_then(|rule| rule.enforce))).collect()
    }

    fn detector(&self, index: usize, enforce: Option<Enforce>) -> DetectorRow {
        let RuleResults { history, rulebook, earlier, sessions, .. } = self.results;
        let detector = &rulebook.detectors[index];
        let sum = |column: usize, is_on: Option<bool>, has_opportunity: bool| {
            let stances = |session: usize| &history.sessions[session].in_force.stances;
            let own =
                self.sessions.iter().filter(|session| detector.is_on(stances(**session)) == is_on);
            let counts = own.filter_map(|session| sessions[*session].detectors[column]);
            Figures::of(counts, has_opportunity)
        };
        let failures =
            self.sessions.iter().filter(|session| sessions[**session].has_failed[index]).count();
        let figures = sum(index, Some(true), detector.has_opportunity());
        let reason = detector.why_unmeasured().or_else(|| {
            (failures > 0)
                .then(|| format!("`{}` panicked in {failures} of the sessions", detector.id))
        });
        let (figures, status) = match reason {
            Some(_) if figures.sessions == 0 => (Figures::default(), Status::NotMeasured),
            _ => (figures, Status::of(&figures, enforce)),
        };
        let columns = (rulebook.detectors.len()..).zip(earlier);
        let earlier = columns.filter(|(_, (of, _))| *of == index).map(|(column, (_, version))| {
            EarlierVersion {
                digest: version.digest.clone(),
                first_seen: version.first_seen,
                figures: sum(column, Some(true), version.has_opportunity),
            }
        });
        DetectorRow {
            id: detector.id.clone(),
            digest: detector.digest.clone(),
            when: detector.scope.when.clone(),
            figures,
            status,
            reason,
            stance_unknown: Some(sum(index, None, detector.has_opportunity()))
                .filter(|unknown| unknown.sessions > 0),
            earlier: earlier.filter(|version| version.figures.sessions > 0).collect(),
        }
    }
}

impl Figures {
    fn of(sessions: impl Iterator<Item = Counts>, has_opportunity: bool) -> Figures {
        let (mut sum, mut measured, mut broken) = (Counts::default(), 0, 0);
        for counts in sessions {
            sum += counts;
            measured += 1;
            broken += u64::from(counts.violations > 0);
        }
        let (hits, trials) =
            if has_opportunity { (sum.violations, sum.opportunities) } else { (broken, measured) };
        Figures {
            violations: Some(sum.violations),
            opportunities: has_opportunity.then_some(sum.opportunities),
            denied: Some(sum.denied),
            rewritten: Some(sum.rewritten),
            sessions: measured,
            sessions_broken: Some(broken),
            rate: Rate::of(hits, trials),
        }
    }
}
