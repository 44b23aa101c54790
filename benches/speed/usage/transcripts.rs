//! Made-up Claude Code transcripts, whose true totals are known.
//!
//! As in real ones, a response is a line for each of its blocks, a tool's output is there twice, and
//! a few very long outputs hold most of the bytes.

use std::collections::BTreeMap;
use std::iter::repeat_with;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::workshop::write;

const SESSION_BYTES: usize = 2_000_000;
const FULL_CONTEXT: u64 = 150_000;
const FRESH_CONTEXT: u64 = 14_000;
const CWD: &str = "/example/shop";
const WORDS: &str =
    r#"pub impl order total( ) ; the cart is empty "sku" C:\tmp größe → warning: 42"#;
const COMMANDS: [&str; 8] = [
    "cargo check --all-targets",
    "cargo test cart 2>&1 | tail -n 30",
    "git status",
    "git log --oneline -5 && git diff --stat",
    "grep -rn total src | head",
    "ls src/cart",
    "git add -A && git commit -m 'Round the total once'",
    "git commit --amend --no-verify",
];

/// Writes sessions of about 2 MB under `folder/projects`, and gives their totals by Claude Code's names.
pub(super) fn generate(folder: &Path, megabytes: usize, seed: u64) -> Result<Json> {
    let mut author = Author::new(seed);
    for number in 0..(megabytes * 1_000_000).div_ceil(SESSION_BYTES) {
        author.write_session(number);
        let file = format!("projects/-example-shop/{}.jsonl", author.session);
        write(&folder.join(file), &author.transcript)?;
    }
    Ok(json!(author.totals))
}

#[derive(Default)]
struct Author {
    random: Rng,
    phrases: Vec<String>,
    totals: BTreeMap<&'static str, u64>,
    session: String,
    transcript: String,
    day: usize,
    second: usize,
    context: u64,
    last_line: Option<String>,
}

impl Author {
    fn new(seed: u64) -> Author {
        let (mut random, words) = (Rng::with_seed(seed), Vec::from_iter(WORDS.split(' ')));
        let mut phrase = || Vec::from_iter((0..8).map(|_| words[random.usize(..words.len())]));
        let phrases = repeat_with(|| phrase().join(" ")).take(1000).collect();
        Author { random, phrases, ..Author::default() }
    }

    fn write_session(&mut self, number: usize) {
        (self.session, self.transcript, self.last_line) = (self.uuid(), String::new(), None);
        (self.day, self.second, self.context) = (1 + number % 28, 0, FRESH_CONTEXT);
        while self.transcript.len() < SESSION_BYTES {
            if self.context > FULL_CONTEXT {
                self.compact();
            }
            let (prompt, reply) = (self.text(2), self.text(6));
            self.line(json!({ "type": "user", "message": { "role": "user", "content": prompt } }));
            (0..self.random.u8(1..12)).for_each(|_| self.call_a_tool());
            self.respond("end_turn", &[json!({ "type": "text", "text": reply })]);
        }
    }

    fn compact(&mut self) {
        let details = json!({ "trigger": "auto", "preTokens": self.context });
        self.line(
            json!({ "type": "system", "subtype": "compact_boundary", "compactMetadata": details }),
        );
        self.context = FRESH_CONTEXT;
        *self.totals.entry("compactions").or_default() += 1;
    }

    fn call_a_tool(&mut self) {
        let file = format!("{CWD}/src/part{}.rs", self.random.u8(..50));
        let (name, input) = match self.random.u8(..4) {
            0 => ("Read", json!({ "file_path": file })),
            1 => {
                let (old, new) = (self.text(4), self.text(5));
                ("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
            }
            _ => ("Bash", json!({ "command": self.random.choice(COMMANDS) })),
        };
        let id = format!("toolu_{:x}", self.random.u128(..));
        let thinking = json!({ "type": "thinking", "thinking": self.text(6), "signature": id });
        let call = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
        self.respond("tool_use", &[thinking, call]);

        let most = if self.random.u8(..64) == 0 { 5000 } else { 50 };
        let lines = self.random.usize(1..most);
        let output = self.text(lines);
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        let message = json!({ "role": "user", "content": [result] });
        self.line(
            json!({ "type": "user", "message": message, "toolUseResult": { "stdout": output } }),
        );
    }

    fn respond(&mut self, stop_reason: &str, blocks: &[Json]) {
        let added = self.random.u64(200..2500);
        let usage = BTreeMap::from([
            ("input_tokens", self.random.u64(1..20)),
            ("output_tokens", self.random.u64(20..1000)),
            ("cache_read_input_tokens", self.context),
            ("cache_creation_input_tokens", added),
        ]);
        self.context += added;
        usage.iter().for_each(|(name, count)| *self.totals.entry(name).or_default() += count);
        let id = self.random.u128(..);
        for block in blocks {
            let message = json!({
                "id": format!("msg_{id:x}"), "type": "message", "role": "assistant", "model": "claude-sonnet-4-5",
                "content": [block], "stop_reason": stop_reason, "usage": usage,
            });
            self.line(json!({ "type": "assistant", "message": message, "requestId": format!("req_{id:x}") }));
        }
    }

    fn line(&mut self, mut line: Json) {
        self.second += 2;
        let (day, hour, minute, second) =
            (self.day, self.second / 3600, self.second / 60 % 60, self.second % 60);
        let uuid = self.uuid();
        line["timestamp"] =
            json!(format!("2026-02-{day:02}T{hour:02}:{minute:02}:{second:02}.000Z"));
        line["uuid"] = json!(uuid);
        line["parentUuid"] = json!(self.last_line.replace(uuid));
        line["sessionId"] = json!(self.session);
        line["cwd"] = json!(CWD);
        line["version"] = json!("2.1.0");
        line["isSidechain"] = json!(false);
        self.transcript += &(line.to_string() + "\n");
    }

    fn text(&mut self, lines: usize) -> String {
        let Author { random, phrases, .. } = self;
        Vec::from_iter((0..lines).map(|_| &*phrases[random.usize(..phrases.len())])).join("\n")
    }

    fn uuid(&mut self) -> String {
        format!("{:08x}-0000-4000-8000-{:012x}", self.random.u32(..), self.random.u64(..1 << 48))
    }
}
