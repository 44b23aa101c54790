//! Gemini CLI's chats: a header, then messages, each written again whenever it changes.
//!
//! Earlier releases kept a chat as one JSON document.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use harness_core::event::{Action, Call, Status, key};
use harness_core::text::{decode_utf8_lossy, has_more_json_values};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::tools::{self, Origin};
use crate::port::setup::{read_json, read_lossy};
use crate::port::transcript::content::Content;
use crate::port::transcript::file::{self, is_of_type};
use crate::port::transcript::lines::Lines;
use crate::port::transcript::recorder::Recorder;
use crate::port::transcript::{
    Detail, Earlier, Lineage, Pass, Reader, Step, Tokens, Transcript, first_line, stem,
};
use crate::port::wire::payload::with_repair;
use crate::port::{Environment, MAX_RESULT, MAX_VALUES};

/// A chat that is one document is read whole.
const LARGEST_DOCUMENT: u64 = 256 << 20;

pub(crate) struct Transcripts;

impl Reader for Transcripts {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn folders(&self, environment: &dyn Environment) -> Vec<PathBuf> {
        Vec::from_iter(super::home(environment).map(|home| home.join("tmp")))
    }

    fn is_transcript(&self, path: &Path) -> bool {
        is_of_type(path, &["jsonl", "json"]) && chats(path).is_some()
    }

    fn recognizes(&self, first_line: &Json) -> bool {
        ["sessionId", "projectHash"].iter().all(|field| first_line.get(field).is_some())
    }

    /// A new line can replace any earlier message, so a chat gets no bookmark.
    fn read_after(
        &self,
        _: Option<Earlier>,
        path: &Path,
        detail: Detail,
        visit: &mut dyn FnMut(Step),
    ) -> io::Result<Pass> {
        if is_of_type(path, &["json"]) {
            return read_document(path, detail, visit);
        }
        // The lines are read out of order, which a compressed file does not allow.
        if file::plain_path(path) != path {
            return Err(io::Error::other("it is compressed; unpack it"));
        }
        let mut chat = Chat::begin(path, &first_line(path)?, detail, visit);
        let (places, unreadable) = last_versions(path)?;
        let (mut file, mut line) = (File::open(path)?, Vec::new());
        for (offset, length) in places {
            line.resize(length, 0);
            file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut line))?;
            chat.read_message(&line);
        }
        chat.recorder.transcript.unreadable_lines += unreadable;
        Ok(chat.recorder.finish())
    }
}

fn read_document(path: &Path, detail: Detail, visit: &mut dyn FnMut(Step)) -> io::Result<Pass> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Document<'a> {
        session_id: Option<String>,
        start_time: Option<String>,
        #[serde(borrow)]
        messages: Vec<&'a RawValue>,
    }
    let mut bytes = Vec::new();
    if file::open(path)?.take(LARGEST_DOCUMENT + 1).read_to_end(&mut bytes)? as u64
        > LARGEST_DOCUMENT
    {
        return Err(io::Error::other(format!("it is over {} MiB", LARGEST_DOCUMENT >> 20)));
    }
    let document: Document = serde_json::from_slice(&bytes).map_err(|cause| {
        io::Error::other(format!("it is no chat ({cause}); repair or remove it"))
    })?;
    let header = json!({ "sessionId": document.session_id, "startTime": document.start_time });
    let mut chat = Chat::begin(path, &header, detail, visit);
    for message in document.messages {
        chat.read_message(message.get().as_bytes());
    }
    Ok(chat.recorder.finish())
}

struct Chat<'a> {
    recorder: Recorder,
    origin: Origin,
    visit: &'a mut dyn FnMut(Step),
}

impl<'a> Chat<'a> {
    fn begin(
        path: &Path,
        header: &Json,
        detail: Detail,
        visit: &'a mut dyn FnMut(Step),
    ) -> Chat<'a> {
        let mut recorder = Recorder::new(identify(path, header));
        recorder.gives_outcomes = detail == Detail::Outcomes;
        recorder.at(header["startTime"].as_str());
        let root = recorder.transcript.folder.as_ref().and_then(|folder| folder.to_str());
        // With no known root, a chat in the client's own folder is assumed to come from this machine.
        let is_posix =
            root.map_or(cfg!(unix) && chats(path).is_some(), |root| root.starts_with('/'));
        let origin = if is_posix { Origin::PosixTranscript } else { Origin::OtherTranscript };
        Chat { recorder, origin, visit }
    }

    fn read_message(&mut self, json: &[u8]) {
        if has_more_json_values(json, MAX_VALUES) {
            self.recorder.transcript.unreadable_lines += 1;
            return;
        }
        let read = with_repair(&decode_utf8_lossy(json), |json| {
            serde_json::from_str(json).map(|it| record(&mut self.recorder, it, self.origin))
        });
        self.recorder.transcript.unreadable_lines += u32::from(read.is_err());
        self.recorder.steps.drain(..).for_each(&mut *self.visit);
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<String>,
    model: Option<String>,
    content: Option<Content<Part>>,
    tokens: Option<Usage>,
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    text: Option<String>,
    thought: Json,
    function_response: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolCall {
    id: String,
    name: String,
    args: Json,
    result: Json,
    agent_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    input: u64,
    cached: u64,
    tool: u64,
    output: u64,
    thoughts: u64,
}

fn chats(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats"))
}

fn identify(path: &Path, header: &Json) -> Transcript {
    let thread = header["sessionId"].as_str().map_or_else(|| stem(path), str::to_owned);
    let root = chats(path).map(|chats| chats.with_file_name(".project_root"));
    let root = root.and_then(|root| read_lossy(&root)).or_else(|| listed_root(path));
    // A subagent's file lies in a folder that is named for its parent.
    let parent = path.parent().filter(|folder| chats(path).is_some_and(|chats| chats != *folder));
    Transcript {
        session: parent.map_or_else(|| thread.clone(), stem),
        agent: parent.map(|_| thread.clone()),
        role: parent.and_then(|parent| role(parent, &thread)),
        lineage: Some(Lineage { thread, origin: None }),
        folder: root.map(|root| PathBuf::from(root.trim())),
        ..Transcript::default()
    }
}

/// The folder that `projects.json` maps to the name of this transcript's own.
fn listed_root(path: &Path) -> Option<String> {
    let project = chats(path)?.parent()?;
    let list = read_json(&project.parent()?.with_file_name("projects.json"));
    let mut projects = list.get("projects").unwrap_or(&list).as_object()?.iter();
    let name = project.file_name()?.to_str()?;
    projects.find(|(_, known)| *known == name).map(|(root, _)| root.clone())
}

/// Finds a subagent's role, which only the parent's call names. The parent's file name ends with
/// the first 8 characters of its id.
fn role(parent: &Path, agent: &str) -> Option<String> {
    let ending = format!("{}.jsonl", stem(parent).get(..8)?);
    let files = fs::read_dir(parent.parent()?).ok()?.flatten().map(|entry| entry.path());
    let mut role = None;
    for file in files.filter(|file| file.to_string_lossy().ends_with(&ending)) {
        let mut search = |line: &str| {
            if memchr::memmem::find(line.as_bytes(), agent.as_bytes()).is_some() {
                let calls = serde_json::from_str::<Message>(line)?.tool_calls.unwrap_or_default();
                let own = calls.iter().find(|call| call.agent_id.as_deref() == Some(agent));
                let name = own.and_then(|call| call.args["agent_name"].as_str());
                role = name.map(str::to_owned).or(role.take());
            }
            Ok(())
        };
        Lines::open(&file).ok()?.each(|line| line.parse(&mut search)).ok()?;
    }
    role
}

/// The offset and length of each message's latest version, in order of first appearance.
fn last_versions(path: &Path) -> io::Result<(Vec<(u64, usize)>, u32)> {
    #[derive(Deserialize)]
    struct Identified {
        id: Option<String>,
    }
    let (mut places, mut ranks) = (Vec::new(), HashMap::new());
    let unreadable = Lines::open(path)?.each(|line| {
        line.parse(|json| {
            if let Identified { id: Some(id) } = serde_json::from_str(json)? {
                let rank = *ranks.entry(id).or_insert(places.len());
                places.resize(places.len().max(rank + 1), (0, 0));
                places[rank] = (line.offset, line.bytes.len());
            }
            Ok(())
        })
    })?;
    Ok((places, unreadable))
}

fn record(recorder: &mut Recorder, message: Message, origin: Origin) {
    recorder.at(message.timestamp.as_deref());
    let of_text = |text| Part { text: Some(text), ..Part::default() };
    let parts = message.content.map(|content| content.into_parts(of_text)).unwrap_or_default();
    let is_answer = !parts.is_empty() && parts.iter().all(|part| part.function_response.is_some());
    let said = parts.into_iter().filter(|part| part.thought != true).filter_map(|part| part.text);
    let (own, text) = (key(&["said", &message.id]), Vec::from_iter(said).join("\n"));
    match message.kind.as_str() {
        "user" if !is_answer => {
            recorder.start_turn();
            if !text.starts_with("<session_context>") {
                recorder.prompt(own, text);
            }
        }
        "gemini" => {
            let tokens = message.tokens.map(|usage| Tokens {
                input: usage.input.saturating_sub(usage.cached).saturating_add(usage.tool),
                output: usage.output.saturating_add(usage.thoughts),
                cache_read: usage.cached,
                ..Tokens::default()
            });
            recorder.response(key(&[&message.id]), message.model.as_deref(), tokens);
            // The client picks a model for each request, so replies omit it: a change of model is
            // not the agent's doing.
            recorder.reply(own, text, None);
            for call in message.tool_calls.into_iter().flatten() {
                record_call(recorder, &message.id, call, origin);
            }
        }
        _ => {}
    }
}

fn record_call(recorder: &mut Recorder, message: &str, call: ToolCall, origin: Origin) {
    let ToolCall { id, name, args, result, .. } = call;
    let folder = recorder.transcript.folder.as_ref();
    let cwd = folder.zip(args["dir_path"].as_str()).map(|(folder, within)| folder.join(within));
    let key = key(&[message, &id]);
    recorder.call((key, &id), &name, cwd, |tool| tools::read_call(tool, args, origin));
    let response = &result[0]["functionResponse"]["response"];
    if response["error"].as_str().is_some_and(|error| error.starts_with("Tool execution blocked")) {
        recorder.transcript.denied.push(id.clone());
    }
    if let Some(text) = response["output"].as_str().or(response["error"].as_str()) {
        let status = |call: &Call| match call.action {
            _ if response["output"].is_null() => Status::Failed,
            Action::Shell { .. } => tools::shell_status(text),
            _ => Status::Succeeded,
        };
        recorder.result(&id, |_| text.chars().take(MAX_RESULT).collect(), status);
    }
}
