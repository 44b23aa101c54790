//! Asks a model, over Anthropic's Messages API or OpenAI's Responses API or chat completions.
//!
//! The key goes to the configured address alone: no redirect is followed, and the key is masked in
//! whatever comes back. [`Provider::send`] makes one attempt, so that each retry can be metered.

mod anthropic;
mod chat;
mod conversation;
mod dialect;
mod failure;
mod responses;
mod schema;
mod settings;
mod transport;

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use harness_core::keywords;
use serde_json::Value;

pub use self::conversation::{Call, Function, Reply, Request, Stop, Turn};
use self::dialect::{Complaint, Dialect, Format};
pub use self::failure::Failure;
pub use self::settings::NotConfigured;
use self::transport::Transport;
use crate::runs::Usage;

/// One model at one address.
pub struct Provider {
    api: Api,
    model: String,
    transport: Transport,
    dialect: Mutex<Dialect>,
}

keywords! {
    /// The protocol that a provider speaks.
    pub enum Api {
        /// Messages.
        Anthropic = "anthropic",
        /// Responses, or the chat completions that local servers speak.
        OpenAi = "openai",
    }
}

impl Provider {
    /// The model's id.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The most tokens that `request` should be billed for.
    pub fn estimate(&self, request: &Request) -> Usage {
        // Tokenisers give about four bytes a token for English and three for JSON, and a provider
        // adds a few hundred tokens of its own to explain the tools.
        let bytes = self.body(request, *self.dialect()).to_string().len() as u64;
        Usage { input: bytes / 2 + 500, output: request.output_tokens, ..Usage::default() }
    }

    /// Makes one attempt, which ends by `deadline`.
    pub fn send(&self, request: &Request, deadline: Instant) -> Result<Reply, Failure> {
        let dialect = *self.dialect();
        let format = self.format(dialect);
        let answer = self.transport.post(format.path(), &self.body(request, dialect), deadline);
        let answer = answer.map_err(|failure| self.adapt_to(failure, request, dialect))?;
        let reply = match format {
            Format::Messages => anthropic::read(&answer),
            Format::Responses => responses::read(&answer),
            Format::Chat => chat::read(&answer),
        };
        reply.ok_or_else(|| {
            // A failed response has the status 200, and so have some gateways' errors.
            self.transport.unusable(answer["error"]["message"].as_str().map_or_else(
                || format!("the reply is not in the `{}` format: {answer}", self.api),
                |message| format!("the reply is an error: {message}"),
            ))
        })
    }

    fn format(&self, dialect: Dialect) -> Format {
        match self.api {
            Api::Anthropic => Format::Messages,
            Api::OpenAi if dialect.prefers_responses && !dialect.lacks_responses => {
                Format::Responses
            }
            Api::OpenAi => Format::Chat,
        }
    }

    fn body(&self, request: &Request, dialect: Dialect) -> Value {
        match self.format(dialect) {
            Format::Messages => anthropic::body(&self.model, request, dialect),
            Format::Responses => responses::body(&self.model, request, dialect),
            Format::Chat => chat::body(&self.model, request, dialect),
        }
    }

    /// Learns from a refusal of what was `sent`, and asks for another attempt if that would differ.
    fn adapt_to(&self, failure: Failure, request: &Request, sent: Dialect) -> Failure {
        let Some(complaint) = &failure.complaint else { return failure };
        let mut dialect = self.dialect();
        dialect.learn(self.format(sent), complaint);
        let is_same = self.body(request, *dialect) == self.body(request, sent);
        if is_same { failure } else { failure.rephrased() }
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Provider").field(&self.api).field(&self.model).finish()
    }
}
