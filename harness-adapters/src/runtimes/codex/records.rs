//! The lines of Codex's rollouts, as far as they are read.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::port::transcript::Tokens;
use crate::port::transcript::content::Text;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Line<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Text<'a>,
    pub(super) timestamp: Option<Text<'a>>,
    pub(super) ordinal: Option<u64>,
    pub(super) payload: Option<&'a RawValue>,
}

/// The payload of a `session_meta`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    pub(super) id: Option<String>,
    pub(super) session_id: Option<String>,
    pub(super) forked_from_id: Option<String>,
    pub(super) parent_thread_id: Option<String>,
    pub(super) agent_role: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) model: Option<String>,
    pub(super) history_mode: Option<String>,
    pub(super) subagent_history_start_ordinal: Option<u64>,
    pub(super) source: Json,
    pub(super) git: Json,
}

/// The payload of any other line, or the item in one. Which fields it has depends on its type.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Payload<'a> {
    #[serde(rename = "type")]
    pub(super) kind: Text<'a>,
    pub(super) id: Option<Text<'a>>,
    pub(super) call_id: Option<Text<'a>>,
    pub(super) turn_id: Option<Text<'a>>,
    pub(super) response_id: Option<Text<'a>>,
    pub(super) model: Option<Text<'a>>,
    pub(super) role: Option<Text<'a>>,
    pub(super) phase: Option<Text<'a>>,
    pub(super) name: Option<Text<'a>>,
    pub(super) namespace: Option<Text<'a>>,
    pub(super) server: Option<Text<'a>>,
    pub(super) tool: Option<Text<'a>>,
    pub(super) cwd: Option<Text<'a>>,
    pub(super) arguments: Json,
    pub(super) command: Json,
    pub(super) changes: Json,
    pub(super) action: Json,
    pub(super) exit_code: Option<&'a RawValue>,
    pub(super) status: Option<&'a RawValue>,
    pub(super) input: Option<&'a RawValue>,
    pub(super) output: Option<&'a RawValue>,
    pub(super) aggregated_output: Option<&'a RawValue>,
    pub(super) content: Option<&'a RawValue>,
    pub(super) message: Option<&'a RawValue>,
    pub(super) usage: Option<Usage>,
    pub(super) info: Option<Snapshot>,
    pub(super) item: Option<Box<Payload<'a>>>,
}

/// The thread's running total, and its latest response's share.
#[derive(Deserialize)]
pub(super) struct Snapshot {
    pub(super) total_token_usage: Option<Usage>,
    pub(super) last_token_usage: Option<Usage>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Usage {
    input_tokens: Option<u64>,
    cached_input_tokens: Option<u64>,
    cache_write_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    total_tokens: Option<u64>,
}

impl Usage {
    /// `None` if it has only a grand total. `input_tokens` includes both kinds of cached input.
    pub(super) fn tokens(self) -> Option<Tokens> {
        let (input, output) = (self.input_tokens.unwrap_or(0), self.output_tokens.unwrap_or(0));
        let cache_read = self.cached_input_tokens.unwrap_or(0);
        let cache_write = self.cache_write_input_tokens.unwrap_or(0);
        (input > 0 || output > 0 || self.total_tokens == Some(0)).then(|| Tokens {
            input: input.saturating_sub(cache_read).saturating_sub(cache_write),
            output,
            cache_read,
            cache_write,
            cache_write_hour: 0,
        })
    }

    /// Identifies this running total, so that its copy in a fork gets the same key.
    pub(super) fn identity(self) -> String {
        let Usage { input_tokens, cached_input_tokens, output_tokens, total_tokens, .. } = self;
        let counts = [input_tokens, cached_input_tokens, output_tokens, total_tokens];
        counts.map(|count| count.unwrap_or(0).to_string()).join(" ")
    }
}
