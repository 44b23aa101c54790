//! Codex's rollouts: a file for each thread, in which a fork may repeat its origin's history.

use std::io;
use std::path::{Path, PathBuf};

use harness_core::event::{Status, key};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::items::RawCall;
use super::records::{Line, Meta, Payload, Snapshot, Usage};
use super::status;
use crate::port::Environment;
use crate::port::transcript::content::text_of;
use crate::port::transcript::file::is_of_type;
use crate::port::transcript::pass::{self, LineReader};
use crate::port::transcript::recorder::Recorder;
use crate::port::transcript::{
    Detail, Earlier, Lineage, Pass, Reader, Response, Step, Tokens, Transcript, home_of, stem,
};

/// What the client tells the model in place of a denied call's output.
const DENIALS: [&str; 2] = ["Command blocked by PreToolUse", "Tool call blocked by PreToolUse"];

pub(crate) struct Transcripts;

impl Reader for Transcripts {
    fn name(&self) -> &'static str {
        super::EVIDENCE.runtime
    }

    fn folders(&self, environment: &dyn Environment) -> Vec<PathBuf> {
        let home = home_of(environment, Some("CODEX_HOME"), ".codex");
        let folders =
            home.map(|home| ["sessions", "archived_sessions"].map(|name| home.join(name)));
        folders.into_iter().flatten().collect()
    }

    fn is_transcript(&self, path: &Path) -> bool {
        // The first releases wrote `.json`, without token counts. Such a file is reported as unread.
        is_of_type(path, &["jsonl"])
            || (is_of_type(path, &["json"]) && stem(path).starts_with("rollout-"))
    }

    fn recognizes(&self, first_line: &Json) -> bool {
        first_line["type"] == "session_meta"
    }

    fn read_after(
        &self,
        earlier: Option<Earlier>,
        path: &Path,
        detail: Detail,
        visit: &mut dyn FnMut(Step),
    ) -> io::Result<Pass> {
        pass::read::<Rollout>(path, detail, earlier, visit)
    }
}

#[derive(Serialize, Deserialize)]
struct Rollout {
    recorder: Recorder,
    detail: Detail,
    /// From the first `session_meta`. Any other is a copy of an origin's.
    start: Option<Start>,
    model: Option<String>,
    turn_id: Option<String>,
    /// The latest running total.
    total: Option<Usage>,
    /// The turn of each difference between running totals. These are the first responses, and stand
    /// in for those before the turn of the first `token_usage_record`, as a newer client may have
    /// resumed the thread.
    differences: Vec<u32>,
}

/// How the thread began.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Start {
    is_fork: bool,
    /// The ordinal of the first line that is not a copy of the parent's.
    own_from: Option<u64>,
}

impl LineReader for Rollout {
    fn begin(path: &Path, detail: Detail) -> Rollout {
        let lineage = Some(Lineage { thread: stem(path), origin: None });
        let transcript = Transcript { session: stem(path), lineage, ..Transcript::default() };
        Rollout {
            recorder: Recorder::new(transcript),
            detail,
            start: None,
            model: None,
            turn_id: None,
            total: None,
            differences: Vec::new(),
        }
    }

    fn recorder(&mut self) -> &mut Recorder {
        &mut self.recorder
    }

    fn read_line(&mut self, json: &str) -> serde_json::Result<()> {
        let line: Line = serde_json::from_str(json)?;
        let own_from = self.start.and_then(|start| start.own_from);
        let is_copy = line.ordinal.zip(own_from).is_some_and(|(ordinal, own)| ordinal < own);
        let Some(raw) = line.payload.filter(|_| !is_copy) else { return Ok(()) };
        self.recorder.at(line.timestamp.as_deref());
        let payload = || serde_json::from_str::<Payload>(raw.get());
        match &*line.kind {
            "session_meta" if self.start.is_none() => {
                self.identify(serde_json::from_str(raw.get())?)
            }
            "turn_context" => self.read_context(&payload()?),
            "compacted" => self.recorder.compaction(self.key_in_turn("compaction", raw.get())),
            "token_usage_record" => self.read_record(&payload()?),
            "response_item" => self.read_item(payload()?),
            "event_msg" => self.read_event(payload()?),
            _ => {}
        }
        Ok(())
    }
}

impl Rollout {
    fn identify(&mut self, meta: Meta) {
        self.recorder.on_branch(meta.git["branch"].as_str());
        let transcript = &mut self.recorder.transcript;
        let thread = meta.id.clone().unwrap_or_else(|| transcript.session.clone());
        let spawn = &meta.source["subagent"]["thread_spawn"];
        let parent = meta.parent_thread_id.as_deref().or(spawn["parent_thread_id"].as_str());
        if parent.is_some() || meta.source.get("subagent").is_some() {
            let role = meta.agent_role.as_deref().or(spawn["agent_role"].as_str());
            transcript.role = Some(role.unwrap_or("default").to_owned());
            transcript.agent = Some(thread.clone());
        }
        transcript.session = meta.session_id.as_deref().or(parent).unwrap_or(&thread).to_owned();
        transcript.folder = meta.cwd.as_ref().map(PathBuf::from);
        // A paginated file copies nothing, or says where the copy ends.
        let may_repeat = meta.history_mode.as_deref() != Some("paginated");
        let origin = meta.forked_from_id.clone().filter(|_| may_repeat);
        transcript.lineage = Some(Lineage { thread, origin });
        let own_from = meta.subagent_history_start_ordinal;
        self.start = Some(Start { is_fork: meta.forked_from_id.is_some(), own_from });
        self.model = meta.model;
    }

    /// A compaction repeats the turn's context, under the same id where there is one.
    fn read_context(&mut self, context: &Payload) {
        let turn_id = context.turn_id.as_deref();
        if turn_id.is_none() || turn_id != self.turn_id.as_deref() {
            self.recorder.start_turn();
        }
        self.turn_id = turn_id.map(str::to_owned);
        if let Some(model) = context.model.as_deref().filter(|model| !model.is_empty()) {
            self.model = Some(model.to_owned());
        }
    }

    fn read_record(&mut self, record: &Payload) {
        let own_turn = self.recorder.transcript.turns;
        while self.differences.pop_if(|turn| *turn == own_turn).is_some() {
            self.recorder.transcript.responses.pop();
        }
        let count = self.records().to_string();
        let key = key(&["response", record.response_id.as_deref().unwrap_or(&count)]);
        let model = record.model.as_deref().or(self.model.as_deref());
        self.recorder.response(key, model, record.usage.and_then(Usage::tokens));
    }

    /// How many responses have a `token_usage_record`.
    fn records(&self) -> usize {
        self.recorder.transcript.responses.len().saturating_sub(self.differences.len())
    }

    fn read_event(&mut self, event: Payload) {
        match (&*event.kind, event.item, event.info) {
            ("item_completed", Some(item), _) => self.read_item(*item),
            ("token_count", _, Some(snapshot)) => self.read_snapshot(&snapshot),
            ("user_message", ..) => self.prompt(text_of(event.message)),
            ("task_complete", ..) => self.recorder.flush_reply(true),
            _ => {}
        }
    }

    fn read_item(&mut self, mut item: Payload) {
        let call = RawCall::of(&mut item);
        let id = item.call_id.as_deref().or(item.id.as_deref());
        let is_wanted = self.detail != Detail::WithoutOutput;
        match (&*item.kind, call, id) {
            (kind, Some(call), id) => {
                let count = self.recorder.transcript.calls.len().to_string();
                let id = id.unwrap_or(&count);
                let folder = self.recorder.transcript.folder.clone().unwrap_or_default();
                let (tool, cwd) =
                    (call.tool.clone(), call.cwd.as_ref().map(|cwd| folder.join(cwd)));
                self.recorder.call((key(&["call", id]), id), &tool, cwd, |tool| call.read(tool));
                if matches!(kind, "CommandExecution" | "FileChange" | "McpToolCall") {
                    let output = item.aggregated_output.filter(|_| is_wanted);
                    self.recorder.result(id, |_| text_of(output), |_| status::of_item(&item));
                }
            }
            ("function_call_output" | "custom_tool_call_output", _, Some(id)) => {
                let output = item.output.map_or("", |raw| raw.get().trim_start_matches('"'));
                let is_denied = DENIALS.iter().any(|denial| output.starts_with(denial));
                if is_denied {
                    self.recorder.transcript.denied.push(id.to_owned());
                }
                let text = |is_spawn| text_of(item.output.filter(|_| is_wanted || is_spawn));
                self.recorder.result(id, text, |_| match is_denied {
                    true => Status::Failed,
                    false => status::of_output(&text_of(item.output)),
                });
            }
            ("UserMessage", ..) => self.prompt(text_of(item.content)),
            ("agent_message", ..) if self.recorder.transcript.agent.is_none() => {
                let text = text_of(item.content);
                self.recorder.subagent_answer(self.key_in_turn("answer", &text), text);
            }
            (kind, ..) if kind == "AgentMessage" || item.role.as_deref() == Some("assistant") => {
                let text = text_of(item.content);
                self.recorder.reply(self.key_in_turn("reply", &text), text, self.model.clone());
                if let Some(phase) = item.phase.as_deref() {
                    self.recorder.flush_reply(phase == "final_answer");
                }
            }
            _ => {}
        }
    }

    fn prompt(&mut self, text: String) {
        self.recorder.prompt(self.key_in_turn("prompt", &text), text);
    }

    /// Derives a response from a running total. A total can repeat without a new response, and a
    /// fork inherits its origin's.
    fn read_snapshot(&mut self, snapshot: &Snapshot) {
        let Some(total) = snapshot.total_token_usage else { return };
        let before = self.total.replace(total);
        if before == Some(total) || self.records() > 0 {
            return;
        }
        let is_fork = self.start.is_some_and(|start| start.is_fork);
        let last = snapshot.last_token_usage.and_then(Usage::tokens);
        let tokens = match (before.and_then(Usage::tokens), total.tokens()) {
            (Some(before), Some(now)) if now.prompt() >= before.prompt() => {
                Some(now.zip(before, u64::saturating_sub))
            }
            (None, now) if before.is_none() && !is_fork => now,
            // A fork's first total includes its origin's tokens, so only the last response counts.
            (None, _) if before.is_none() => last,
            (_, now) => last.or(now),
        };
        let (key, time, model) =
            (key(&[&total.identity()]), self.recorder.time, self.model.clone());
        let Transcript { responses, context, turns, .. } = &mut self.recorder.transcript;
        responses.push(Response { key, time, model, tokens, ..Response::default() });
        *context = tokens.map(Tokens::total).or(*context);
        self.differences.push(*turns);
    }

    /// A key without the time, since a replayed line has a new time but the same turn and text.
    fn key_in_turn(&self, kind: &str, text: &str) -> u64 {
        key(&[kind, &self.recorder.transcript.turns.to_string(), text])
    }
}
