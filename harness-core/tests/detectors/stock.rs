//! The stock detectors, as a whole.

use std::fs;
use std::path::Path;

use harness_core::check::check_examples;
use harness_core::detect::{Detector, Memory};
use harness_core::document::{Node, Table, parse_toml};
use harness_core::event::Event;
use harness_core::finding::Findings;
use harness_core::secret;

/// Each stock detector's id and source.
fn sources() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../primitives/detectors");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.sort();
    let id = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.iter().map(|path| (id(path), fs::read_to_string(path).unwrap())).collect()
}

pub(crate) fn detectors() -> Vec<(String, Detector)> {
    let keys = [&Detector::KEYS[..], &["description", "when"]].concat();
    let read = |(id, source): (String, String)| {
        let node = parse_toml(&id, &source).unwrap();
        let mut findings = Findings::default();
        let mut table = Table::open(&node, &keys, &mut findings);
        table.required("description", Node::spanned);
        let detector = Detector::read(&mut table);
        assert!(!findings.has_errors(), "{findings:#?}");
        (id, detector.unwrap())
    };
    sources().into_iter().map(read).collect()
}

fn hits(id: &str, events: impl IntoIterator<Item = Event>) -> (usize, Memory) {
    let (_, detector) = detectors().into_iter().find(|(name, _)| name == id).unwrap();
    let mut memory = Memory::default();
    let hits = events
        .into_iter()
        .filter(|event| detector.violation.as_matcher().unwrap().observe(event, &mut memory));
    (hits.count(), memory)
}

#[test]
fn every_stock_detector_agrees_with_its_examples() {
    let mut findings = Findings::default();
    for (id, detector) in detectors() {
        assert!(!detector.examples.fires.is_empty() && !detector.examples.quiet.is_empty(), "{id}");
        check_examples("", &detector, &mut findings);
    }
    assert_eq!(findings.iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_violation_is_an_opportunity() {
    for (id, detector) in detectors() {
        let opportunity = detector.opportunity.as_ref().unwrap();
        for example in &detector.examples.fires {
            let [mut of_violation, mut of_opportunity] = [Memory::default(), Memory::default()];
            for event in example.events() {
                let applies = opportunity.observe(event, &mut of_opportunity);
                let breaks =
                    detector.violation.as_matcher().unwrap().observe(event, &mut of_violation);
                assert!(applies || !breaks, "{id}: {example}");
            }
        }
    }
}

#[test]
fn no_stock_detector_spells_out_a_secret() {
    for (id, source) in sources() {
        assert_eq!(secret::find(&source), [], "{id}");
    }
}

#[test]
fn passing_the_search_cap_counts_once() {
    let searches = crate::events(r#"{ tool = "WebSearch", repeat = 300 }"#);
    assert_eq!(hits("search-over-cap", searches).0, 1);
}

#[test]
fn remembered_commands_are_bounded_and_hold_no_text() {
    let commands = (0..2000).map(|number| Event::shell(&format!("deploy target-{number}")));
    let stored = serde_json::to_string(&hits("executed-from-summary", commands).1).unwrap();
    assert!((100..10_000).contains(&stored.len()), "{}", stored.len());
    assert!(!stored.contains(char::is_alphabetic));
}
