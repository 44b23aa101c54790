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
pub mod walk;
pub(crate) mod wire;

use std::path::{Path, PathBuf};

use harness_core::event::{Call, Status};

pub(crate) use capabilities::Evidence;
pub use capabilities::{Capabilities, Capability, DiscoveryError, Installation, Support};
pub use delegation::{Headless, Isolated, Offer, Routing, Unconfinable};
pub use environment::{Cancellation, Environment, Exit, Host, RunError};
pub use hook::{Hook, Moment, Start, Subagent};
pub use rejection::Rejection;
pub use reply::{CallOutcome, Reply, Rewrite};
pub use wake::{Delivery, Pointer, Receipt, Unavailable, WakeError};

/// The largest payload that an adapter reads, in bytes.
pub const MAX_PAYLOAD: usize = 32 * 1024 * 1024;

/// The most keys and values in a payload, which bounds the memory that it takes once parsed.
pub const MAX_VALUES: usize = 100_000;

/// The most characters that are kept of a tool's result.
pub const MAX_RESULT: usize = 2_000_000;

/// One runtime's hook contract, translated.
///
/// ```
/// use harness_adapters::runtimes;
/// use harness_adapters::port::{CallOutcome, Reply};
///
/// let adapter = runtimes::by_name("codex").unwrap();
/// let payload = br#"{"session_id":"s","tool_name":"Bash","tool_input":{"command":"git push"}}"#;
/// let hook = adapter.normalize("PreToolUse", payload)?;
/// assert_eq!(hook.event.as_ref().unwrap().shell_line(), Some("git push"));
///
/// // This runtime cannot ask, so the question becomes a denial.
/// let reply = Reply { decision: CallOutcome::Ask("others will see this".into()), ..Reply::default() };
/// let stdout = adapter.render("PreToolUse", Some(&hook), &reply);
/// assert!(stdout.contains(r#""permissionDecision":"deny""#));
/// # Ok::<(), harness_adapters::port::Rejection>(())
/// ```
pub trait Adapter: Sync {
    /// The client that this adapter speaks for.
    fn installation(&self) -> &Installation<'_>;

    /// The runtime's id, as in `harness.toml`.
    fn name(&self) -> &'static str {
        self.installation().evidence.runtime
    }

    /// When the event of this native name fires; `None` if the runtime has no such event.
    fn moment(&self, event: &str) -> Option<Moment>;

    /// Where the session started, if the environment says.
    fn launch_folder(&self) -> Option<PathBuf>;

    /// The session whose agent started this process from its shell, if the environment says.
    fn enclosing_session(&self) -> Option<String> {
        None
    }

    /// The project file with this runtime's own hooks, if it also runs another runtime's hooks.
    fn own_registration(&self) -> Option<&'static str> {
        None
    }

    /// Whether context given at `moment` reaches the model. If not, it is given again after the next tool.
    fn passes_context(&self, _moment: Moment) -> bool {
        true
    }

    /// Whether a shell call's line can be wrapped in another command: it is POSIX, runs in the
    /// foreground, and would still be permitted.
    fn is_plain_shell(&self, _call: &Call) -> bool {
        false
    }

    /// Whether the user's own restrictions on commands still hold for a line that is wrapped in another, in `cwd`.
    fn restrictions_survive_wrapping(&self, _cwd: &Path) -> bool {
        true
    }

    /// Reads the payload of `event`. Touches no file and starts no process.
    fn normalize(&self, event: &str, payload: &[u8]) -> Result<Hook, Rejection>;

    /// Rejects a call if, given the files on disk, the client would resolve its paths to other files.
    fn check_files(&self, _hook: &Hook) -> Result<(), Rejection> {
        Ok(())
    }

    /// Reads the final reply from the transcript, for a runtime whose stop payload lacks it or
    /// mixes it with other text.
    fn final_reply(&self, _stop: &Hook) -> Option<String> {
        None
    }

    /// How the finished call ended. Where the payload does not say, this may read the transcript.
    fn status(&self, hook: &Hook) -> Status {
        hook.status
    }

    /// The hook's whole standard output, for exit status 0.
    ///
    /// `hook` is `None` when the payload was rejected. What `event` cannot carry is left out.
    fn render(&self, event: &str, hook: Option<&Hook>, reply: &Reply) -> String;

    /// What the installed client can do. Runs the client, so keep it off the hook's path.
    ///
    /// A successful answer is cached for the adapter's lifetime; a failure or a cancellation is not.
    fn capabilities(&self, cancellation: &Cancellation) -> Result<Capabilities, DiscoveryError> {
        self.installation().discover(cancellation)
    }

    /// Whether [`Adapter::capabilities`] is quick enough for a session's start to wait for it.
    fn tells_version_quickly(&self) -> bool {
        false
    }

    /// What a client of this version can do, such as the one in [`Hook::client_version`].
    fn capabilities_of(&self, version: &str) -> Capabilities {
        self.installation().evidence.of(version)
    }

    /// Tells a session that something waits for it.
    fn wake(&self, _: &Pointer, _: &Cancellation) -> Result<Receipt, WakeError> {
        Err(WakeError::Unavailable(Unavailable::NoTransport))
    }

    /// What a spawn call can be made to do; `None` if changing its role or model could break it.
    fn routing(&self) -> Option<&'static Routing> {
        None
    }

    /// The tools besides the spawn call that start subagents.
    fn orchestrating_tools(&self) -> &'static [&'static str] {
        &[]
    }

    /// The command line that runs `role` with no writing, no web and no subagents. It bypasses no permission.
    fn headless(&self, _role: Isolated, _: &Cancellation) -> Result<Headless, Unconfinable> {
        Err(Unconfinable(format!("no way is known to hold `{}` to reading", self.name())))
    }

    /// A fresh adapter for the same runtime that sees `environment` in place of the machine.
    fn within<'a>(&self, environment: &'a dyn Environment) -> Box<dyn Adapter + 'a>;
}
