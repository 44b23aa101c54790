//! Where one server's chat completions differ from another's, as learnt from what it refuses.

/// What a server has shown that it needs. The default suits most local servers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Dialect {
    /// OpenAI's reasoning models refuse `max_tokens`, and some local servers ignore its successor.
    pub(super) needs_completion_tokens: bool,
    /// From GPT-5.6 on, a model reasons by default, and then takes no tools on this API.
    pub(super) needs_no_reasoning_with_tools: bool,
    pub(super) lacks_response_format: bool,
    pub(super) lacks_tool_choice: bool,
}

impl Dialect {
    /// Learns from the message of a refused request. Says whether to send that request again.
    pub(super) fn learn(&mut self, refusal: &str) -> bool {
        let lessons = [
            ("max_completion_tokens", &mut self.needs_completion_tokens),
            ("reasoning_effort", &mut self.needs_no_reasoning_with_tools),
            ("response_format", &mut self.lacks_response_format),
            ("tool_choice", &mut self.lacks_tool_choice),
        ];
        let lesson = lessons.into_iter().find(|(parameter, _)| refusal.contains(parameter));
        lesson.map(|(_, is_known)| *is_known = true).is_some()
    }
}
