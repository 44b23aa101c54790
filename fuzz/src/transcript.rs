//! A transcript, read by the reader that its first line calls for.

use std::collections::HashSet;
use std::fs;

use harness_adapters::port::transcript::{Detail, Step, Transcript};
use harness_adapters::runtimes::reader_of;
use harness_core::event::Kind;
use serde_json::value::RawValue;

use super::{choose, describe};

/// How much of a file a reader takes at a time.
const PIECE: usize = 128 * 1024;

pub fn check(input: &[u8]) {
    // A file with CR for its line ends is refused as a whole.
    let has_lone_cr = input.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
    if has_lone_cr {
        return;
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("session.jsonl");
    fs::write(&path, input).expect("the folder takes a file");
    let reader = reader_of(&path).expect("one reader takes any file");
    let read = |bytes: &[u8], detail| {
        fs::write(&path, bytes).expect("the folder takes a file");
        let mut steps = Vec::new();
        let transcript = reader.read(&path, detail, &mut |step| steps.push(step));
        summary(&steps, &transcript.expect("damage is no failure"))
    };

    let cut = choose(input, input.len() + 1);
    let start = input[..cut].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    let (lines, half_line) = input[..cut].split_at(start);
    let detail = [Detail::Full, Detail::WithoutOutput, Detail::Outcomes][input.len() % 3];
    let whole = read(input, detail);
    if !lines.is_empty() {
        // A blank line so long that the reader's first piece ends at the cut.
        let blank = vec![b' '; PIECE.saturating_sub(cut + 1)];
        let padded = [lines, &blank, b"\n", &input[start..]].concat();
        assert_eq!(read(&padded, detail), whole, "reading in pieces differs");
    }
    let half_line = String::from_utf8_lossy(half_line);
    let half_line = half_line.trim_start_matches('\u{FEFF}');
    if half_line.starts_with('{') && serde_json::from_str::<&RawValue>(half_line).is_err() {
        let growing = read(&input[..cut], Detail::Full);
        assert_eq!(growing, read(lines, Detail::Full), "a half-written line counts");
    }
}

/// Checks that the steps agree with the whole, and spells both out.
fn summary(steps: &[Step], transcript: &Transcript) -> Vec<String> {
    let (mut calls, mut open) = (HashSet::new(), HashSet::new());
    for step in steps {
        assert!(step.turn <= transcript.turns && step.time <= transcript.ended);
        match (step.event.kind(), &step.call_id) {
            (Kind::Call(_), Some(id)) => {
                assert!(calls.insert(step.key), "a call is told twice");
                open.insert(id);
            }
            (Kind::Result { .. }, Some(id)) => assert!(open.remove(id), "a result has no call"),
            _ => {}
        }
    }
    assert!(transcript.calls.iter().all(|key| calls.contains(key)));
    assert!(transcript.started <= transcript.ended);
    let spell = |Step { event, key, turn, time, call_id, folder, cwd, inline_agent, .. }: &Step| {
        format!("{:?}", (describe(event), key, turn, time, call_id, folder, cwd, inline_agent))
    };
    steps.iter().map(spell).chain([format!("{transcript:?} {:?}", transcript.tokens())]).collect()
}
