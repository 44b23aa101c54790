//! Skipping a matcher on the word of its triggers changes nothing.

use fastrand::Rng;
use harness_core::detect::{EventWords, Matcher, Memory, is_triggered};
use harness_core::event::Event;
use harness_core::finding::Findings;

use crate::{events, matcher, node, stock};

const TESTS: [&str; 22] = [
    "shell = 'git push'",
    "shell = ['git commit -n', 'rm -rf']",
    "shell = 'sudo rm -f'",
    r#"shell = "echo 'a|b' 'é \"'""#,
    "flags = '-f'",
    "env = 'HUSKY'",
    "path = 'src/**/*.rs'",
    "path = ['./a.rs', 'src/', '/etc/*']",
    "path = '*.{rs,toml}'",
    "path = '!*.rs'",
    "content = 'dbg'",
    "tool = ['Write', 'WebSearch']",
    "tool = 'Web*'",
    "brief = 'words'",
    "spawn = 'builder'",
    "reply = 'cache'",
    "event = ['prompt', 'write']",
    "builtin = 'model-changed'",
    "builtin = 'command-from-subagent'",
    "builtin = 'no-co-author'",
    "builtin = 'secret-text'",
    "builtin = 'word-cap'",
];

const EVENTS: &str = r#"[
    "git push -f", "cd src && git push", "git commit -n && git push", "sudo rm -rf a", "if 'git push",
    "echo 'a|b' 'é \"'", "echo dbg > $FILE", "cp a src/b.rs", "echo dbg > src/a.rs && git push",
    { path = "src/x/a.rs", content = "dbg" }, { path = "a.rs" }, { path = "src" }, { path = "/etc/a.b/c" },
    { content = "dbg" }, { spawn = "builder" },
]"#;

fn random_table(rng: &mut Rng, depth: usize) -> String {
    let mut keys = vec![TESTS[rng.usize(..TESTS.len())].to_owned()];
    if depth > 0 {
        keys.truncate(rng.usize(..4));
        for key in ["any", "all", "not", "after", "not_after", "since"] {
            if rng.u8(..5) == 0 {
                let tables: Vec<_> =
                    (0..rng.u8(1..3)).map(|_| random_table(rng, depth - 1)).collect();
                keys.push(format!("{key} = [{}]", tables.join(", ")));
            }
        }
        keys.extend((rng.u8(..4) == 0).then(|| format!("over = {}", rng.u8(..3))));
    }
    format!("{{ {} }}", keys.join(", "))
}

/// Hand-picked events, and those of every stock example.
fn event_pools() -> [Vec<(Event, EventWords)>; 2] {
    let examples = stock::detectors().into_iter().flat_map(|(_, detector)| {
        detector.examples.fires.into_iter().chain(detector.examples.quiet)
    });
    let of_stock =
        examples.flat_map(|example| Vec::from_iter(example.events().take(4).cloned())).collect();
    let with_words = |event: Event| (event.clone(), EventWords::of(&event));
    [events(EVENTS), of_stock].map(|pool| pool.into_iter().map(with_words).collect())
}

/// Returns the number of hits and of skipped events.
fn check_sound<'a>(
    name: &str,
    matcher: &Matcher,
    session: impl Iterator<Item = &'a (Event, EventWords)>,
) -> [usize; 2] {
    let triggers = matcher.triggers();
    for trigger in &triggers {
        assert!(
            !trigger.contains('|')
                && serde_json::to_string(trigger).unwrap() == format!("\"{trigger}\"")
        );
    }
    let (mut memory, mut hits, mut skipped) = (Memory::default(), 0, 0);
    for (event, words) in session {
        let before = memory.clone();
        let hit = matcher.observe(event, &mut memory);
        hits += usize::from(hit);
        assert!(matcher.is_stateful() || memory == before, "{name}");
        if !triggers.iter().any(|trigger| is_triggered(trigger, words)) {
            assert!(!hit && memory == before, "{name} needs {event:?}, but has {triggers:?}");
            skipped += 1;
        }
    }
    [hits, skipped]
}

#[test]
fn a_random_matcher_never_needs_an_event_that_its_triggers_skip() {
    let (mut rng, pools) = (Rng::with_seed(7), event_pools());
    let (mut hits, mut skipped, mut stateful) = (0, 0, 0);
    for _ in 0..3000 {
        let depth = rng.usize(..3);
        let table = random_table(&mut rng, depth);
        let Some(matcher) = Matcher::read(&node(&table), &mut Findings::default()) else {
            continue;
        };
        let session = (0..40).map(|step| &pools[step % 2][rng.usize(..pools[step % 2].len())]);
        let [more_hits, more_skipped] = check_sound(&table, &matcher, session);
        hits += more_hits;
        skipped += more_skipped;
        stateful += usize::from(matcher.is_stateful());
    }
    assert!(hits > 1000 && skipped > 1000 && stateful > 300, "{hits} {skipped} {stateful}");
}

#[test]
fn a_stock_matcher_never_needs_an_event_that_its_triggers_skip() {
    let pools = event_pools();
    for (id, detector) in stock::detectors() {
        for matcher in detector.opportunity.iter().chain(detector.violation.as_matcher()) {
            check_sound(&id, matcher, pools.iter().flatten());
        }
    }
}

#[test]
fn triggers_name_what_is_rarest() {
    for (table, expected) in [
        ("{ shell = ['git push -f', './deploy.sh'] }", &["deploy.sh", "git push"][..]),
        ("{ path = 'src/**/*.rs', content = 'dbg' }", &["<write> src/ .rs"]),
        ("{ tool = 'WebSearch', over = 2 }", &["WebSearch()"]),
        ("{ reply = 'done', after = { shell = 'make' } }", &["<hidden>", "<reply>", "make"]),
    ] {
        assert_eq!(matcher(table).triggers(), expected);
    }
}
