//! The runtimes whose hooks `harness` answers. This is the one list that names them.

mod claude_code;
mod codex;

use crate::port::{Adapter, Host};

static CLAUDE_CODE: claude_code::ClaudeCode = claude_code::ClaudeCode::new(&Host);
static CODEX: codex::Codex = codex::Codex::new(&Host);

/// Every adapter.
pub static ALL: &[&dyn Adapter] = &[&CLAUDE_CODE, &CODEX];

/// The adapter of the runtime with this id.
pub fn by_name(name: &str) -> Option<&'static dyn Adapter> {
    ALL.iter().copied().find(|adapter| adapter.name() == name)
}
