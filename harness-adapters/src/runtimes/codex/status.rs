//! How a shell call ended, which Codex writes in its transcript and leaves out of its hook's payload.

use std::path::Path;
use std::thread;
use std::time::Duration;

use harness_core::event::Status;
use serde_json::Value as Json;

use super::records::Payload;
use crate::port::wire::input::status_of_code;
use crate::port::wire::payload::parse;
use crate::port::wire::tail::find_last_within;

/// The item is usually the last line, but holds up to a megabyte of output, which escapes can multiply.
const SHORT_TAIL: u64 = 64 << 10;
const LONG_TAIL: u64 = 8 << 20;
const PAUSE: Duration = Duration::from_millis(40);

/// The status of the call with this id. The client (0.177.3) has written the item by the time that the
/// hook runs, but does not promise to, so a miss is tried again.
pub(super) fn in_transcript(transcript: &Path, call: &str) -> Option<Status> {
    let exit_code = |line: Json| {
        let (event, item) = (&line["payload"], &line["payload"]["item"]);
        let is_old_style = event["type"] == "exec_command_end" && event["call_id"] == call;
        let is_item = item["type"] == "CommandExecution" && item["id"] == call;
        (is_old_style || is_item)
            .then(|| item["exit_code"].as_i64().or(event["exit_code"].as_i64()))
    };
    let find = |size| find_last_within(transcript, size, exit_code);
    let code = find(SHORT_TAIL).or_else(|| {
        [SHORT_TAIL, LONG_TAIL, SHORT_TAIL].into_iter().filter(|_| transcript.is_file()).find_map(
            |size| {
                thread::sleep(PAUSE);
                find(size)
            },
        )
    });
    // A command that was declined has no code.
    Some(code?.map_or(Status::Failed, status_of_code))
}

/// The status of a completed item.
pub(super) fn of_item(item: &Payload) -> Status {
    match (item.exit_code.and_then(|raw| raw.get().parse().ok()), item.status.map(|raw| raw.get()))
    {
        (Some(code), _) => status_of_code(code),
        (None, Some(r#""completed""#)) => Status::Succeeded,
        (None, Some(r#""failed""# | r#""declined""#)) => Status::Failed,
        _ => Status::Unknown,
    }
}

/// The status in what the model was told: the lines before `Output:`, or the metadata of early releases.
pub(super) fn of_output(output: &str) -> Status {
    let header = output.lines().take_while(|line| *line != "Output:").take(5);
    let mut statuses = header.filter_map(|line| match line.rsplit_once(' ')? {
        ("Exit code:" | "Process exited with code", code) => code.parse().ok().map(status_of_code),
        ("Process running with session ID", _) => Some(Status::Running),
        _ => None,
    });
    let in_metadata = || parse(output.as_bytes()).ok()?.get("metadata")?["exit_code"].as_i64();
    statuses.next().or_else(|| in_metadata().map(status_of_code)).unwrap_or_default()
}
