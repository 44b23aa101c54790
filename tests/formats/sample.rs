//! Puts a sample in place.

use std::fs;
use std::path::{Path, PathBuf};

use harness_core::text::digest;
use serde_json::json;
use toml_edit::DocumentMut;

use crate::support::Sandbox;

pub(crate) const LEDGER: &str = "ledger.sqlite";
/// The `.claude/settings.json` that was there before `harness`.
pub(crate) const OWN_SETTINGS: &str = "{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {}\r\n}";

impl Sandbox {
    /// A `.toml` sample maps paths to their bytes, and a `.sql` one is a dump of the ledger.
    pub(crate) fn of(samples: &[&str]) -> Sandbox {
        let sandbox = Sandbox::empty();
        for name in samples {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name);
            let text = sandbox.fill_in(fs::read_to_string(path).unwrap());
            if name.ends_with(".sql") {
                fs::create_dir_all(sandbox.state("")).unwrap();
                sandbox.ledger().execute_batch(&text).unwrap();
            } else {
                for (path, content) in text.parse::<DocumentMut>().unwrap().iter() {
                    // That file holds paths, so its digest is known only once it is in place.
                    let lock = fs::read(sandbox.state("user/harness.lock")).unwrap_or_default();
                    let content = content.as_str().unwrap();
                    sandbox.write(path, content.replace("@USER_LOCK_DIGEST@", &digest(&lock)));
                }
            }
        }
        sandbox
    }

    fn fill_in(&self, text: String) -> String {
        let next_session = digest(format!("\0next in {}", self.root.display()).as_bytes());
        let text = text.replace("@NEXT_SESSION_DIGEST@", &next_session);
        let places =
            [("PROJECT", &self.root), ("HOME", &self.home), ("WORKTREE", &self.worktree())];
        places.into_iter().fold(text, |text, (name, path)| {
            let path = path.to_str().unwrap();
            text.replace(&format!("@{name}@"), path)
                .replace(&format!("@{name}_DIGEST@"), &digest(path.as_bytes()))
        })
    }

    /// A linked worktree that has since been removed.
    pub(crate) fn worktree(&self) -> PathBuf {
        self.root.with_file_name("worktree")
    }

    pub(crate) fn state(&self, path: &str) -> PathBuf {
        self.home.join(".local/state/harness").join(path)
    }

    pub(crate) fn ledger(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.state(LEDGER)).unwrap()
    }

    /// Writes a Claude Code transcript of a day later, with each response's id and output tokens.
    pub(crate) fn write_transcript(
        &self,
        session: &str,
        cwd: &Path,
        responses: &[(&str, u64)],
    ) -> PathBuf {
        let lines = responses.iter().map(|(id, output)| {
            let usage = json!({ "input_tokens": 10, "output_tokens": output });
            let call = json!({ "type": "tool_use", "id": id, "name": "Read", "input": {} });
            let message = json!({ "id": id, "model": "claude-haiku-4-5-20251001", "content": [call], "usage": usage });
            let time = "2026-03-11T02:30:00Z";
            json!({ "type": "assistant", "sessionId": session, "cwd": cwd, "timestamp": time, "message": message })
        });
        let path = self.home.join(format!(".claude/projects/app/{session}.jsonl"));
        self.write(&path, String::from_iter(lines.map(|line| format!("{line}\n"))));
        path
    }
}
