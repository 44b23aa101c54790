//! Asks a model, over Anthropic's Messages API or OpenAI's chat completions.
//!
//! The key goes to the configured address alone: no redirect is followed, and the key is masked in
//! whatever comes back. [`Provider::send`] makes one attempt, so that each retry can be metered.

mod anthropic;
mod conversation;
mod failure;
mod openai;
mod settings;
mod transport;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use harness_core::keywords;
use serde_json::Value;

pub use self::conversation::{Call, Function, Reply, Request, Stop, Turn, Usage};
pub use self::failure::Failure;
pub use self::settings::NotConfigured;
use self::transport::Transport;
use crate::runs::FallbackReason;

/// One model at one address.
pub struct Provider {
    api: Api,
    model: String,
    transport: Transport,
    /// OpenAI's reasoning models refuse `max_tokens`, and some local servers ignore its successor.
    takes_completion_tokens: AtomicBool,
}

keywords! {
    /// The protocol that a provider speaks.
    pub enum Api {
        /// Messages.
        Anthropic = "anthropic",
        /// Chat completions, which local servers speak too.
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
        let bytes = self.body(request).to_string().len() as u64;
        Usage { input: bytes / 2 + 500, output: request.output_tokens, ..Usage::default() }
    }

    /// Makes one attempt, which ends by `deadline`.
    pub fn send(&self, request: &Request, deadline: Instant) -> Result<Reply, Failure> {
        let answer = self.transport.post(&self.body(request), deadline);
        let answer = answer.map_err(|failure| self.adapt_to(failure))?;
        let reply = match self.api {
            Api::Anthropic => anthropic::read(&answer),
            Api::OpenAi => openai::read(&answer),
        };
        reply.ok_or_else(|| {
            let message = format!("the reply is not in the `{}` format: {answer}", self.api);
            Failure::new(FallbackReason::ProviderError, &message)
        })
    }

    fn body(&self, request: &Request) -> Value {
        match self.api {
            Api::Anthropic => anthropic::body(&self.model, request),
            Api::OpenAi if self.takes_completion_tokens.load(Ordering::Relaxed) => {
                openai::body(&self.model, request, openai::COMPLETION_TOKENS)
            }
            Api::OpenAi => openai::body(&self.model, request, "max_tokens"),
        }
    }

    /// A gateway in front of OpenAI passes on its demand for the newer parameter.
    fn adapt_to(&self, failure: Failure) -> Failure {
        let is_demand = self.api == Api::OpenAi
            && failure.message.contains(openai::COMPLETION_TOKENS)
            && failure.message.contains("max_tokens");
        if !is_demand {
            return failure;
        }
        self.takes_completion_tokens.store(true, Ordering::Relaxed);
        failure.retried_at_once()
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Provider").field(&self.api).field(&self.model).finish()
    }
}
