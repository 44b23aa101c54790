//! An event on its way to the project's binary, with all that its public methods show.

use std::borrow::Cow;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::{Action, Call, Event, Kind, Read, Write};
use crate::shell::Script;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sent<'a> {
    Prompt(Cow<'a, str>),
    Reply {
        text: Cow<'a, str>,
        model: Option<String>,
        is_final: bool,
    },
    Result {
        text: Cow<'a, str>,
        is_from_subagent: bool,
    },
    Compaction,
    Call {
        tool: String,
        input: Cow<'a, Json>,
        action: SentAction,
        writes: Vec<(Option<String>, Option<Cow<'a, str>>)>,
        reads: Vec<(Option<String>, bool)>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SentAction {
    Shell(String),
    Edit,
    Read,
    Spawn { role: Option<String>, brief: Option<String> },
    Other,
}

pub(crate) fn serialize<S: Serializer>(event: &Event, serializer: S) -> Result<S::Ok, S::Error> {
    let sent = match event.kind() {
        Kind::Prompt(text) => Sent::Prompt(text.into()),
        Kind::Reply { text, model, is_final } => {
            Sent::Reply { text: text.into(), model: model.clone(), is_final: *is_final }
        }
        Kind::Result { text, is_from_subagent } => {
            Sent::Result { text: text.into(), is_from_subagent: *is_from_subagent }
        }
        Kind::Compaction => Sent::Compaction,
        Kind::Effect(_) => return Err(S::Error::custom("a function sees an effect as a change")),
        Kind::Call(call) => Sent::Call {
            tool: call.tool.clone(),
            input: Cow::Borrowed(&call.input),
            action: match &call.action {
                Action::Shell { line, .. } => SentAction::Shell(line.clone()),
                Action::Edit => SentAction::Edit,
                Action::Read => SentAction::Read,
                Action::Spawn { role, brief } => {
                    SentAction::Spawn { role: role.clone(), brief: brief.clone() }
                }
                Action::Other => SentAction::Other,
            },
            writes: (call.writes.iter())
                .map(|it| (it.path.clone(), it.content.as_deref().map(Cow::from)))
                .collect(),
            reads: call.reads.iter().map(|it| (it.path.clone(), it.is_printed)).collect(),
        },
    };
    sent.serialize(serializer)
}

pub(crate) fn deserialize<'de, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Cow<'a, Event>, D::Error> {
    let kind = match Sent::deserialize(deserializer)? {
        Sent::Prompt(text) => Kind::Prompt(text.into()),
        Sent::Reply { text, model, is_final } => Kind::Reply { text: text.into(), model, is_final },
        Sent::Result { text, is_from_subagent } => {
            Kind::Result { text: text.into(), is_from_subagent }
        }
        Sent::Compaction => Kind::Compaction,
        Sent::Call { tool, input, action, writes, reads } => {
            let action = match action {
                SentAction::Shell(line) => {
                    Action::Shell { script: Script::parse_for(&tool, &line), line }
                }
                SentAction::Edit => Action::Edit,
                SentAction::Read => Action::Read,
                SentAction::Spawn { role, brief } => Action::Spawn { role, brief },
                SentAction::Other => Action::Other,
            };
            let writes =
                writes.into_iter().map(|(path, text)| Write { path, content: text.map(Cow::into) });
            let reads = reads.into_iter().map(|(path, is_printed)| Read { path, is_printed });
            let call = Call::new(tool, input.into_owned(), action, writes.collect());
            Kind::Call(Call { reads: reads.collect(), ..call })
        }
    };
    Ok(Cow::Owned(Event::new(kind)))
}
