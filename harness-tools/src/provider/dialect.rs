//! Where one server's API differs from another's, as learnt from what it refuses.

/// What a server has shown that it needs. The default suits most local servers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Dialect {
    /// From GPT-6 on, some models take tools on the Responses API alone.
    pub(super) prefers_responses: bool,
    /// A gateway may offer those models over chat completions only.
    pub(super) lacks_responses: bool,
    /// A model that does not reason refuses an effort.
    pub(super) lacks_effort: bool,
    /// OpenAI's reasoning models refuse `max_tokens`, and some local servers ignore its successor.
    pub(super) needs_completion_tokens: bool,
    /// From GPT-5.6 on, a model reasons by default, and then takes no tools in a chat completion.
    pub(super) needs_no_reasoning_with_tools: bool,
    pub(super) lacks_response_format: bool,
    pub(super) lacks_tool_choice: bool,
}

/// The format of a request and its reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Messages,
    Responses,
    Chat,
}

/// What a server held against a request.
#[derive(Debug, Clone)]
pub(super) enum Complaint {
    /// It serves nothing at that path.
    NoSuchPath,
    /// Its message, and the parameter that it blames in backticks.
    Says(String),
}

impl Format {
    /// As with each vendor's own client, OpenAI's base URL ends in `/v1` and Anthropic's does not.
    pub(super) fn path(self) -> &'static str {
        match self {
            Format::Messages => "/v1/messages",
            Format::Responses => "/responses",
            Format::Chat => "/chat/completions",
        }
    }
}

impl Dialect {
    /// Learns from the refusal of a request in `format`. Nothing is ever unlearnt, so asking again ends.
    pub(super) fn learn(&mut self, format: Format, complaint: &Complaint) {
        let Complaint::Says(words) = complaint else {
            self.lacks_responses |= format == Format::Responses;
            return;
        };
        let names = |parameters: &[&str]| parameters.iter().any(|name| words.contains(name));
        match format {
            Format::Messages => self.lacks_effort |= names(&["effort", "output_config"]),
            Format::Responses => {
                self.lacks_effort |= names(&["effort", "`reasoning", "`include`"]);
                self.lacks_tool_choice |= names(&["tool_choice"]);
            }
            Format::Chat => {
                self.prefers_responses |= names(&["v1/responses", "Responses API"]);
                self.needs_completion_tokens |= names(&["max_completion_tokens"]);
                self.needs_no_reasoning_with_tools |= names(&["reasoning_effort"]);
                self.lacks_response_format |= names(&["response_format"]);
                self.lacks_tool_choice |= names(&["tool_choice"]);
            }
        }
    }
}
