//! The boundary between a runtime's hooks and everything that decides.
//!
//! An [`Adapter`] translates and reports evidence; it never decides, keeps no state on disk and
//! never approves a call. Nothing here names a runtime.

mod capabilities;
mod delegation;
mod environment;
mod hook;
mod rejection;
mod reply;
pub mod setup;
pub mod transcript;
mod wake;
pub(crate) mod wire;

use std::path::{Path, PathBuf};

pub use capabilities::{Capabilities, Capability, DiscoveryError, Support};
pub(crate) use capabilities::{Discovery, Evidence};
pub use delegation::{Headless, Isolated, Offer, Routing, Unconfinable};
pub use environment::{Cancellation, Environment, Exit, Host, RunError};
pub use hook::{Hook, Moment, Start, Subagent};
pub use rejection::Rejection;
pub use reply::{Decision, Reply, Rewrite};
pub use wake::{Delivery, Pointer, Receipt, Unavailable, WakeError};

/// The largest payload that an adapter reads, in bytes.
pub const MAX_PAYLOAD: usize = 32 * 1024 * 1024;

/// The most characters that are kept of a tool's result.
pub const MAX_RESULT: usize = 2_000_000;

/// One runtime's hook contract, translated.
///
/// ```
/// use harness_runtime::adapters;
/// use harness_runtime::port::{Decision, Reply};
///
/// let adapter = adapters::by_name("codex").unwrap();
/// let payload = br#"{"session_id":"s","tool_name":"Bash","tool_input":{"command":"git push"}}"#;
/// let hook = adapter.normalize("PreToolUse", payload)?;
/// assert_eq!(hook.event.as_ref().unwrap().shell_line(), Some("git push"));
///
/// // This runtime cannot ask, so the question becomes a denial.
/// let reply = Reply { decision: Decision::Ask("others will see this".into()), ..Reply::default() };
/// let stdout = adapter.render("PreToolUse", Some(&hook), &reply);
/// assert!(stdout.contains(r#""permissionDecision":"deny""#));
/// # Ok::<(), harness_runtime::port::Rejection>(())
/// ```
pub trait Adapter: Sync {
    /// The runtime's id, as in `harness.toml`.
    fn name(&self) -> &'static str;

    /// When the event of this native name fires; `None` if the runtime has no such event.
    fn moment(&self, event: &str) -> Option<Moment>;

    /// Where the session started, if the environment says.
    fn launch_folder(&self) -> Option<PathBuf>;

    /// The session whose agent started this process from its shell, if the environment says.
    fn enclosing_session(&self) -> Option<String>;

    /// Whether the user's own restrictions on commands still hold for a line that is wrapped in another, in `cwd`.
    fn restrictions_survive_wrapping(&self, _cwd: &Path) -> bool {
        true
    }

    /// Reads the payload of `event`. Touches no file and starts no process.
    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection>;

    /// The hook's whole standard output, for exit status 0; empty for no opinion.
    ///
    /// `hook` is `None` when the payload was rejected. What `event` cannot carry is left out.
    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String;

    /// What the installed client can do. Runs the client, so keep it off the hook's path.
    ///
    /// An answer is kept for the adapter's life; a failure or a cancellation never is.
    fn capabilities(&self, cancellation: &Cancellation) -> Result<Capabilities, DiscoveryError>;

    /// What a client of this version can do, such as the one in [`Hook::client_version`].
    fn capabilities_of(&self, version: &str) -> Capabilities;

    /// Tells a session that something waits for it.
    fn wake(&self, pointer: &Pointer, cancellation: &Cancellation) -> Result<Receipt, WakeError>;

    /// What a spawn call can be made to do; `None` if changing its role or model could break it.
    fn routing(&self) -> Option<&'static Routing> {
        None
    }

    /// The tools besides the spawn call that start subagents.
    fn orchestrating_tools(&self) -> &'static [&'static str] {
        &[]
    }

    /// The command line that runs `role` with no writing, no web and no subagents. It bypasses no permission.
    fn headless(
        &self,
        role: Isolated,
        cancellation: &Cancellation,
    ) -> Result<Headless, Unconfinable>;

    /// A fresh adapter for the same runtime that sees `environment` in place of the machine.
    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a>;
}
