//! The macros, documented here so that their examples run against this crate.

/// Declares a constraint between stances, on a unit struct. The doc comment is its reason.
///
/// ```
/// /// Reviewers cannot keep up with a commit for every step.
/// #[harness::constraint(when = { commits = "as-you-go" }, excludes = { testing = "off" })]
/// struct SmallCommitsNeedTests;
/// ```
pub use harness_macros::constraint;
/// Declares where a [`tool`]'s data comes from, on a unit struct. The doc comment is its description.
///
/// ```
/// /// The public help articles.
/// #[harness::context(kind = "knowledge", tables = ["article"], pii = "none")]
/// struct KnowledgeBase;
/// ```
pub use harness_macros::context;
/// Declares a crate's tables, on the function that seeds them or on a unit struct. Needs `tools`.
///
/// Only ever add to `migrations`. Each runs once on a database, and so does the seed.
///
/// ```
/// use harness::tools::{Error, Seed};
///
/// #[harness::database(migrations = ["CREATE TABLE ticket (id TEXT PRIMARY KEY, opened_at BIGINT)"])]
/// fn seed(seed: &Seed) -> Result<(), Error> {
///     seed.execute("INSERT INTO ticket VALUES ('T-1', $1)", [seed.now()])?;
///     Ok(())
/// }
/// ```
///
/// With nothing to seed:
///
/// ```
/// #[harness::database(migrations = ["CREATE TABLE article (title TEXT)"])]
/// struct Tables;
/// ```
pub use harness_macros::database;
/// Declares a detector that TOML rules can name, as in `detector = "edits_lockfile"`.
///
/// Takes `fires`, `quiet` and `opportunity`, as [`rule`] does, and `when`.
///
/// ```
/// #[harness::detector(fires = [{ path = "Cargo.lock", content = "" }], quiet = ["cargo update"])]
/// fn edits_lockfile(event: &harness::Event) -> bool {
///     event.written_paths().any(|path| path.ends_with("Cargo.lock"))
/// }
///
/// assert!(edits_lockfile(&harness::Event::shell("echo x >> Cargo.lock")));
/// ```
pub use harness_macros::detector;
/// Gives a skill its rules, on a `fn(&Subject, &Inquiry) -> Result<Diagnosis, Error>`. Needs `tools`.
///
/// `skill` is the skill's id. The build checks each tool and cause that the function names as a
/// literal. See [`engine`](crate::engine) for an example.
pub use harness_macros::diagnoser;
/// Gives a surface its input, on an `impl Intake`. Needs `tools`.
///
/// Its keys are `surface`, `priorities`, and the tools `resolve` and `escalate`; all are optional.
/// See [`engine`](crate::engine) for an example.
pub use harness_macros::intake;
/// The `main` of the binary that holds this crate's and its packs' Rust primitives.
///
/// The `harness` on `PATH` has that binary run them, once the user has run `harness trust`. With the `runtime`
/// feature it is the whole command line too.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     harness::main!()
/// }
/// ```
pub use harness_macros::main;
/// Registers an MCP server with every runtime, on a unit struct.
///
/// ```
/// #[harness::mcp(command = "wiki-mcp", args = ["--stdio"], pass_env = ["WIKI_TOKEN"])]
/// struct Wiki;
/// ```
pub use harness_macros::mcp;
/// Adds a policy to the hook: a function with its own decision on each tool call.
///
/// Use it where a rule's yes or no is not enough: to choose the answer, word it, or look at the
/// session. It speaks after the stock policies, cannot overrule them, and tells the model nothing in advance.
///
/// ```
/// use harness::{Decision, Event, Session};
///
/// /// Subagents stay out of the release scripts; the main agent asks first.
/// #[harness::policy]
/// fn release_scripts(event: &Event, session: &Session) -> Decision {
///     match (event.written_paths().find(|path| path.starts_with("release/")), session.is_subagent()) {
///         (None, _) => Decision::Silent,
///         (Some(path), true) => Decision::Deny(format!("leave `{path}` to the main agent")),
///         (Some(path), false) => Decision::Ask(format!("`{path}` runs with release credentials")),
///     }
/// }
///
/// let edit = Event::write("release/sign.sh", "");
/// assert!(matches!(release_scripts(&edit, &Session::default()), Decision::Ask(_)));
/// ```
pub use harness_macros::policy;
/// Declares the shape of replies, on a unit struct. The doc comment is its text.
///
/// ```
/// /// Answer in at most five lines.
/// #[harness::presentation(description = "Short answers.", when = { voice = "concise" })]
/// struct Brief;
/// ```
pub use harness_macros::presentation;
/// Declares stances for `harness init --preset`, on a unit struct. The doc comment is its description.
///
/// ```
/// /// For prototypes.
/// #[harness::preset(stances = { testing = "pragmatic" })]
/// struct Prototype;
/// ```
pub use harness_macros::preset;
/// Declares a subagent, on a unit struct. The doc comment is its instructions.
///
/// ```
/// /// List each defect with its file and line.
/// #[harness::role(description = "Reads a diff and lists defects.", class = "strong", authority = "read-only")]
/// struct Auditor;
/// ```
pub use harness_macros::role;
/// Declares a rule. The doc comment is its text.
///
/// On a function, the function is the detector. Its first parameter says what it judges:
///
/// | Parameter | It is called |
/// |---|---|
/// | [`&FileChange`](crate::FileChange) | for each file that changes, whatever wrote it |
/// | [`&Change`](crate::Change) | with all that has changed, before a stop, a commit or a push |
/// | [`&Command`](crate::Command) | for each command of a shell call |
/// | [`&Event`](crate::Event) | for each call, result, prompt and reply |
///
/// [`&Session`](crate::Session) and then [`&History`](crate::History) may follow. It returns `true` for a violation, or
/// an `Option`, a `Vec` or an iterator of [`Violation`](crate::Violation). Each `fires` and `quiet` example becomes a
/// test; a string is a shell line, a table is any other event, and a list is a session.
///
/// ```
/// use harness::{Command, FileChange, Session, Violation};
///
/// /// Leave no `todo!()` behind.
/// #[harness::rule(enforce = "deny", paths = ["*.rs"], fires = [{ path = "a.rs", after = "todo!()" }])]
/// fn no_todo(file: &FileChange) -> impl Iterator<Item = Violation> {
///     let lines = file.new_lines().filter(|(_, line)| line.contains("todo!("));
///     lines.map(|(number, _)| Violation::new("finish this").at_line(number))
/// }
///
/// /// Never commit on `main`.
/// #[harness::rule(enforce = "ask", fires = [{ shell = "git commit", branch = "main" }])]
/// fn work_on_a_branch(command: &Command, session: &Session) -> bool {
///     command.program() == "git" && command.operands().next() == Some("commit") && session.branch() == Some("main")
/// }
///
/// assert_eq!(no_todo(&FileChange::modified("a.rs", "todo!()", "todo!()\nrun()")).count(), 0);
/// ```
///
/// On a unit struct, it takes a `detector` as TOML does, or says why none can exist.
///
/// ```
/// /// Lead with the conclusion.
/// #[harness::rule(opt_out = "tone cannot be read off a transcript")]
/// struct ConclusionFirst;
/// ```
pub use harness_macros::rule;
/// Declares a skill, on a unit struct. The doc comment is its text.
///
/// Its supporting files go in `primitives/skills/<id>/`.
///
/// ```
/// /// 1. Bump the version.
/// /// 2. Tag the commit.
/// #[harness::skill(description = "Use when asked to cut a release.")]
/// struct Release;
/// ```
pub use harness_macros::skill;
/// Declares a stance, on an enum. Each variant's doc comment is its text.
///
/// The default is the one that `default = "…"` names, or else the `#[default]` one, or else the first.
/// A variant's other keys, such as a cost table, go in `variants = { frugal = { max_parallel = 2 } }`.
///
/// ```
/// /// How much `unsafe` is welcome.
/// #[harness::stance]
/// enum UnsafeCode {
///     /// Never write `unsafe`.
///     Forbidden,
///     /// Write `unsafe` only with a comment that says why it is sound.
///     Justified,
/// }
/// ```
pub use harness_macros::stance;
/// Declares a tool that agents call over MCP. The doc comment is its description. Needs `tools`.
///
/// A read is a function from its input to anything that serialises. A write is an `impl` on its
/// input, whose `execute` runs only once a person has approved its `preview`.
///
/// ```
/// use harness::tools::{Context, Error, Execution, Preview};
///
/// /// Lists the open tickets.
/// #[harness::tool]
/// fn ticket_list(_: (), context: &Context) -> Result<Vec<String>, Error> {
///     context.query("SELECT id FROM ticket WHERE is_open", ())
/// }
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct TicketClose {
///     id: String,
/// }
///
/// /// Closes a ticket.
/// #[harness::tool(approval = "confirm", risk = "low")]
/// impl TicketClose {
///     fn preview(&self, context: &Context) -> Result<Preview, Error> {
///         let is_open = context.query_one("SELECT is_open FROM ticket WHERE id = $1", [&self.id])?;
///         Ok(Preview::new(format!("Close {}", self.id))
///             .change("is_open", is_open, false)
///             .conflict_if(is_open != Some(true), "no such ticket is open"))
///     }
///
///     fn execute(&self, execution: &Execution) -> Result<u64, Error> {
///         execution.execute("UPDATE ticket SET is_open = FALSE WHERE id = $1", [&self.id])
///     }
/// }
/// ```
pub use harness_macros::tool;
/// Declares a workflow, on a unit struct. The doc comment is its text.
///
/// ```
/// /// Reproduce this bug as a failing test, then fix it: {{arguments}}
/// #[harness::workflow(description = "Fixes a bug, test first.", argument_hint = "<the bug>")]
/// struct Fix;
/// ```
pub use harness_macros::workflow;
