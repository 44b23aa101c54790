//! What is said to a model and what it says back, in neither provider's format.

use harness_core::model::Effort;
use serde_json::Value;

use super::Usage;

/// A question whose answer is a JSON object.
#[derive(Debug, Clone)]
pub struct Request {
    /// The instructions.
    pub system: String,
    /// The conversation so far.
    pub turns: Vec<Turn>,
    /// What the model may call before it answers.
    pub tools: Vec<Function>,
    /// The shape of the answer.
    pub answer: Function,
    /// The longest reply, reasoning included.
    pub output_tokens: u64,
    /// How hard a model that reasons should think.
    pub effort: Effort,
}

/// A name with a JSON Schema.
#[derive(Debug, Clone)]
pub struct Function {
    /// What the model calls it.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// Its input.
    pub schema: Value,
}

/// One message.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Text from the engine.
    User(String),
    /// An earlier [`Reply::message`].
    Model(Value),
    /// What each call of that reply gave, by its id.
    Results(Vec<(String, Result<String, String>)>),
}

/// What a model said.
#[derive(Debug, Clone)]
pub struct Reply {
    /// Its text, without reasoning.
    pub text: String,
    /// The functions that it calls.
    pub calls: Vec<Call>,
    /// Why it ended.
    pub stop: Stop,
    /// `None` if the server reported none.
    pub usage: Option<Usage>,
    /// The whole message, to send back as it came: providers sign the reasoning in it.
    pub message: Value,
}

/// One function call.
#[derive(Debug, Clone)]
pub struct Call {
    /// What its result must name.
    pub id: String,
    /// The function.
    pub name: String,
    /// Its input; a string if that was not JSON.
    pub input: Value,
}

/// Why a reply ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The model had finished, or waits for its calls' results.
    Finished,
    /// It reached a limit, so its last call may be incomplete.
    CutOff,
    /// The model, or a filter, declined.
    Refused,
}

impl Reply {
    /// The input of its call to `answer`, or else the JSON object in its text if it calls nothing.
    pub fn answer(&self, answer: &Function) -> Option<Value> {
        if !self.calls.is_empty() {
            let call = self.calls.iter().find(|call| call.name == answer.name)?;
            return Some(call.input.clone());
        }
        // Models put a sentence or a Markdown fence around it, and some servers leave the reasoning in.
        let text = self.text.trim_start();
        let said = text.strip_prefix("<think>").and_then(|text| text.split_once("</think>"));
        let text = said.map_or(text, |(_, said)| said);
        let object = text.get(text.find('{')?..=text.rfind('}')?)?;
        serde_json::from_str(object).ok()
    }
}
