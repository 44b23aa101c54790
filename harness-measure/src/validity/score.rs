//! Compares what detectors hit with what the labels say.

use std::collections::BTreeSet;

use harness_adapters::port::transcript::{Detail, Step};
use harness_core::finding::{Finding, Findings, Lint};
use serde::Serialize;

use super::corpus::LabelledSession;
use super::{Binding, Corpus};
use crate::{Observer, Rulebook, Source};

/// How one id fared over the whole corpus.
#[derive(Debug, Default)]
pub struct Score {
    /// As the labels have it.
    pub id: String,
    /// The detectors that answered for it; none if the project has no such thing.
    pub detectors: Vec<String>,
    /// The detectors of which one must hit later in the session for a hit to count.
    pub followed_by: Vec<String>,
    /// How many deliberate look-alikes the corpus has for it.
    pub near: usize,
    /// How many hits a label asked for.
    pub true_hits: usize,
    /// Every other hit, labelled or not.
    pub false_hits: Vec<Mistake>,
    /// The labels that got no hit.
    pub misses: Vec<Mistake>,
}

/// Where a detector and the labels disagree.
#[derive(Debug, Serialize)]
pub struct Mistake {
    /// The transcript's file name.
    pub session: String,
    /// The event, as a label's `at`.
    pub at: String,
}

/// Scores each binding. After an error in `findings` the scores mean nothing.
pub fn score(corpus: &Corpus, bindings: &[Binding], findings: &mut Findings) -> Vec<Score> {
    let ids =
        |rulebook: &Rulebook| Vec::from_iter(rulebook.detectors.iter().map(|it| it.id.clone()));
    let mut scores = Vec::from_iter(bindings.iter().map(|binding| Score {
        id: binding.id.clone(),
        detectors: ids(&binding.scored),
        followed_by: binding.followed_by.as_ref().map(ids).unwrap_or_default(),
        ..Score::default()
    }));
    for session in &corpus.sessions {
        let Some(steps) = findings.take(read(session)) else { continue };
        check_labels(session, &steps, findings);
        for (binding, score) in bindings.iter().zip(&mut scores) {
            score.add(session, &findings.take(hits(binding, session, &steps)).unwrap_or_default());
        }
    }
    scores
}

impl Score {
    /// The share of its hits that were right. With no hits it is 1, unless something was missed.
    pub fn precision(&self) -> f64 {
        share(self.true_hits, self.false_hits.len()).unwrap_or(self.misses.is_empty().into())
    }

    /// The share of the labelled hits that it found; 1 if there are none.
    pub fn recall(&self) -> f64 {
        share(self.true_hits, self.misses.len()).unwrap_or(1.0)
    }

    /// Whether precision and recall reach `floor`. An id without a detector fails, so deleting one
    /// cannot pass the check.
    pub fn reaches(&self, floor: f64) -> bool {
        !self.detectors.is_empty() && self.precision().min(self.recall()) >= floor
    }

    fn add(&mut self, session: &LabelledSession, hits: &BTreeSet<String>) {
        let wanted = session.labels.iter().filter(|(_, label)| label.fire.contains(&self.id));
        let wanted = BTreeSet::from_iter(wanted.map(|(at, _)| at.clone()));
        let mistake = |at: &String| Mistake { session: session.name.text.clone(), at: at.clone() };
        self.near += session.labels.values().filter(|label| label.near.contains(&self.id)).count();
        self.true_hits += hits.intersection(&wanted).count();
        self.false_hits.extend(hits.difference(&wanted).map(mistake));
        self.misses.extend(wanted.difference(hits).map(mistake));
    }
}

fn share(right: usize, wrong: usize) -> Option<f64> {
    (right + wrong > 0).then(|| right as f64 / (right + wrong) as f64)
}

fn read(session: &LabelledSession) -> Result<Vec<Step>, Finding> {
    let mut steps = Vec::new();
    let read = Source::sniff(&session.path).and_then(|source| {
        source.reader.read(&source.path, Detail::Full, &mut |step| steps.push(step))
    });
    // Refuse a partly unreadable session, because its score would be misleading.
    let read = read.and_then(|transcript| match transcript.unreadable_lines {
        0 => Ok(steps),
        count => Err(std::io::Error::other(format!(
            "{count} of its lines are damaged, too long or not in UTF-8"
        ))),
    });
    read.map_err(|cause| {
        let message = format!("cannot read `{}`: {cause}", session.name.text);
        Finding::new(Lint::UnreadableFile, &session.name.span, message, "check the file")
    })
}

fn check_labels(session: &LabelledSession, steps: &[Step], findings: &mut Findings) {
    let events = BTreeSet::from_iter(steps.iter().map(key));
    for (at, label) in session.labels.iter().filter(|(at, _)| !events.contains(*at)) {
        findings.report(
            Lint::DanglingReference,
            &label.span,
            format!("`{}` has no event at `{at}`", session.name.text),
            "write `<turn>:<call id>`, or `<turn>:-` for what is no call; turns count from 1",
        );
    }
}

/// The key of each hit.
fn hits(
    binding: &Binding,
    session: &LabelledSession,
    steps: &[Step],
) -> Result<BTreeSet<String>, Finding> {
    let fault = |message: String, help: &str| {
        Finding::new(Lint::InvalidValue, &session.name.span, message, help)
    };
    let run = |rulebook| {
        places_hit(rulebook, steps).map_err(|cause| fault(cause, "correct the detector"))
    };
    let mut places = run(&binding.scored)?;
    if let Some(later) = &binding.followed_by {
        let last = run(later)?.pop_last();
        places.retain(|place| Some(*place) < last);
    }
    let mut keys = BTreeSet::new();
    for at in places.into_iter().map(|place| key(&steps[place])) {
        if let Some(at) = keys.replace(at) {
            let message =
                format!("`{}` hits twice at `{at}`, and a label stands for one hit", binding.id);
            return Err(fault(message, "move one of the two events to a turn of its own"));
        }
    }
    Ok(keys)
}

fn places_hit(rulebook: &Rulebook, steps: &[Step]) -> Result<BTreeSet<usize>, String> {
    let detectors = Vec::from_iter(&rulebook.detectors);
    let (mut observer, mut places) = (Observer::new(&detectors), BTreeSet::new());
    for (place, step) in steps.iter().enumerate() {
        observer.show(&mut step.clone(), |_, verdict, _| {
            places.extend(verdict.is_broken().then_some(place));
        });
    }
    let fault = detectors.iter().enumerate().find_map(|(place, detector)| {
        Some(format!("the detector `{}` failed: {}", detector.id, observer.fault(place)?))
    });
    fault.map_or(Ok(places), Err)
}

fn key(step: &Step) -> String {
    let call = step.call_id.as_deref().filter(|_| step.event.as_call().is_some());
    format!("{}:{}", step.turn, call.unwrap_or("-"))
}
