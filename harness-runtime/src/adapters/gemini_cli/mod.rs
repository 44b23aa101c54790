//! Gemini CLI. Its transcripts are read; its hooks are not answered.

mod tools;
pub(super) mod transcript;
