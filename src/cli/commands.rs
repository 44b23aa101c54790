//! Every command, in groups by what a person is doing.

use clap::Parser;
use harness_adapters::port::Adapter;
use harness_adapters::runtimes;
use harness_hook::{Installation, coordinator};

use super::report::{Outcome, Status};
#[cfg(not(feature = "tools"))]
use super::toolbox;
use super::values::with_values;
#[cfg(feature = "tools")]
use super::{accounts, engines, mcp, serve, tools};
use super::{
    approvals, audit, backtest, bmad, catalog, check, completions, config, diff, doctor, enforce,
    experiments, explain, filter_output, generate, grade, import, init, lint, manual, new, policy,
    qualify, role, rollback, schema, stances, sync, task, trust, uninstall, update, usage,
    validity, why,
};

/// Each heading of `harness --help`, and the first of the commands that stand under it.
pub(super) const HEADINGS: [(&str, &str); 6] = [
    ("Author", "init"),
    ("Enforce", "check"),
    ("Measure", "usage"),
    ("Approve", "approvals"),
    ("Tools", if cfg!(feature = "tools") { "tools" } else { "mcp" }),
    ("Install", "sync"),
];

/// A compiler for what teams tell their coding agents
#[derive(Parser)]
#[command(name = "harness", version, defer = true)]
pub(super) enum Command {
    /// Set up a project here
    ///
    /// Writes `harness.toml`. In a Cargo project it also makes a small crate for rules written in
    /// Rust. It overwrites nothing of yours.
    #[command(verbatim_doc_comment)]
    Init(init::Flags),
    /// Draft rules from AGENTS.md and similar files, which stay as they are
    ///
    /// Writes a rule under `primitives/rules/` for each statement that it can enforce, registers
    /// the hook, and shows what each rule would have flagged in recent commits and sessions. It
    /// asks no questions.
    ///
    /// Exits with 2 if a file of yours keeps the hook from being registered.
    #[command(verbatim_doc_comment)]
    Enforce(enforce::Flags),
    /// Turn the project's agent files into primitives
    ///
    /// Reads the instructions, skills, subagents and other files that the project has for its
    /// agents, and writes `harness.toml` and `primitives/`. Run `harness generate` next.
    ///
    /// Exits with 2 if it reports a conflict.
    #[command(verbatim_doc_comment)]
    Import(import::Flags),
    /// Start a rule, a skill or another primitive
    ///
    /// Writes a file under `primitives/` for you to edit. It overwrites nothing.
    #[command(verbatim_doc_comment)]
    New(new::Flags),
    /// Fetch the git repositories that `include` names, and pin them
    ///
    /// Stores a copy of each in `harness.pins`, and shows what changed. It generates nothing, so
    /// that you can review first. Where no project has a git include, it updates your own
    /// configuration.
    ///
    /// Exits with 1 if the new pins would fail the build, and with 2 if a source cannot be
    /// fetched. Nothing is changed then.
    #[command(verbatim_doc_comment)]
    Update(update::Flags),
    /// Write every runtime's files
    ///
    /// Checks the primitives, then writes the files that each runtime reads, and `harness.lock`.
    /// In a Cargo project, `cargo build` does the same.
    ///
    /// Exits with 1, and writes nothing, if a primitive has an error. Exits with 2 if a
    /// hand-written or edited file is in the way; that file is kept, and the rest is written.
    #[command(verbatim_doc_comment)]
    Generate(generate::Flags),
    /// Check the primitives, and measure the always-loaded text
    ///
    /// Shows every finding with its line and its fix, and compares the text that agents load in
    /// every session with the caps. It writes nothing.
    ///
    /// Exits with 1 if any finding is an error. Warnings do not change the exit status.
    #[command(verbatim_doc_comment)]
    Lint(lint::Flags),
    /// List every primitive with its source and digest
    ///
    /// Exits with 1 if a primitive has an error.
    #[command(verbatim_doc_comment)]
    Catalog(catalog::Flags),
    /// Show where a rule or another primitive comes from, where it lands and what it costs
    ///
    /// This is about a primitive. To learn why the hook stopped a call, use `harness explain`.
    #[command(verbatim_doc_comment)]
    Why(why::Flags),
    /// Print the JSON Schema of a kind of TOML file, or set up an editor with them all
    Schema(schema::Flags),

    /// Judge the working tree, the index or a branch by the rules, as in pre-commit and CI
    ///
    /// By default it compares the working tree, untracked files included, with `HEAD`. Rules that
    /// a diff cannot show are listed as unchecked.
    ///
    /// Exits with 1 if a `deny` or `ask` rule is broken; a `warn` rule does not change the exit
    /// status. Exits with 2 if there is no full answer: the command or function of a rule is not
    /// trusted or gave no verdict, the rules have a mistake, or git cannot show the change.
    #[command(verbatim_doc_comment)]
    Check(check::Flags),
    /// Show each stance's variant, who chose it and what enforces it
    ///
    /// A stance is a setting for how agents work, such as `autonomy`. A variant is one of its
    /// values.
    #[command(verbatim_doc_comment)]
    Stances(stances::Flags),
    /// Show why the hook blocked or questioned the latest calls
    ///
    /// Reads the decision log. To learn where a rule comes from, use `harness why`.
    #[command(verbatim_doc_comment)]
    Explain(explain::Flags),
    /// Say how hard a shell command is to undo; runs nothing
    ///
    /// Grade 0 only reads. Grade 1 writes locally, or is unknown. Grade 2 changes something
    /// shared, but can be undone. Grade 3 cannot be undone. The grade does not change the exit
    /// status.
    #[command(verbatim_doc_comment)]
    Grade(grade::Flags),
    /// Let this project run its own code in hooks, and loosen your guards
    ///
    /// Lists the commands that the hook would run, and the guards that the project would loosen.
    /// At a terminal it then asks. The trust covers the project's Rust code and its worktrees.
    /// The hook does not let an agent run this.
    #[command(verbatim_doc_comment)]
    Trust(trust::Flags),
    /// Run a role in a client of its own
    #[command(subcommand)]
    Role(role::Command),
    /// Carry an unfinished task to the next session
    #[command(subcommand)]
    Task(task::Command),
    /// Send the BMad Method's subagents to this project's roles
    #[command(subcommand)]
    Bmad(bmad::Command),
    /// Answer a runtime's hook: its payload on stdin, its reply on stdout
    ///
    /// Runtimes call this, once `harness generate` or `harness sync` has registered it. The reply
    /// and the exit status follow the protocol of the runtime that calls.
    #[command(verbatim_doc_comment)]
    Hook {
        #[arg(value_parser = super::adapter)]
        #[arg(help = with_values("The runtime that calls", runtimes::ALL.iter().map(|it| it.name())))]
        runtime: &'static dyn Adapter,
        /// The runtime's own name for the event, such as `PreToolUse`
        event: String,
    },
    /// Save or cut down the output of a filtered line
    #[command(name = harness_hook::policies::output_filter::SUBCOMMAND, hide = true)]
    FilterOutput(filter_output::Flags),

    /// Show what sessions cost, and which rules they kept
    ///
    /// Reads the runtimes' transcripts on this machine. By default it shows tokens and dollars
    /// for each of the last 30 days in this repository. Outside a repository it covers all of
    /// them. Days are those of `TZ`, or else of the machine.
    #[command(verbatim_doc_comment)]
    Usage(usage::Flags),
    /// Show what a rule would have flagged or blocked in past sessions or commits
    ///
    /// By default it covers the sessions of the last 30 days in this repository.
    ///
    /// Hits do not change the exit status. Exits with 2 if the rule's command or function cannot
    /// run.
    #[command(verbatim_doc_comment)]
    Backtest(backtest::Flags),
    /// Score detectors against a labelled corpus
    ///
    /// Shows each detector's precision and recall, and lists every false hit and miss.
    ///
    /// Exits with 1 if a labelled id scores under the floor or has no detector, and with 2 if the
    /// corpus is faulty.
    #[command(verbatim_doc_comment)]
    Validity(validity::Flags),
    /// Compare the arms of each experiment
    ///
    /// An experiment in `harness.toml` gives each session one of two arms, such as a rule on or
    /// off. This compares their compliance and cost, from this repository's transcripts.
    #[command(verbatim_doc_comment)]
    Experiments(experiments::Flags),

    /// List the calls and proposals that wait for a person
    ///
    /// A held call is one that the hook stopped to ask about. A proposal is a write that an agent
    /// asked one of the project's tools to make.
    #[command(verbatim_doc_comment)]
    Approvals(approvals::ListFlags),
    /// Let one held call or proposal run, once
    ///
    /// Shows it, and at a terminal asks first. A proposal runs as soon as it has enough
    /// approvals. A held call runs when the agent makes it again. Approve a proposal in its
    /// project's folder, and a held call from anywhere.
    ///
    /// Exits with 1 if the tool failed or its outcome is unknown. Exits with 2 if the proposal is
    /// stale, has lapsed, is already decided or waits for an earlier step.
    #[command(verbatim_doc_comment)]
    Approve(approvals::ApproveFlags),
    /// Refuse one held call or proposal
    Reject(approvals::RejectFlags),
    /// Record what became of an action whose outcome is unknown
    ///
    /// Such an action began a change in another system, and never runs again. Look there for the
    /// result first.
    #[command(verbatim_doc_comment)]
    Settle(approvals::SettleFlags),
    /// Show or change who must approve each tool
    Policy(policy::Flags),
    /// Verify or read the audit chain of proposals, decisions and changes
    Audit(audit::Flags),
    /// Manage the people who approve, and their agents' tokens
    #[cfg(feature = "tools")]
    #[command(subcommand)]
    Accounts(accounts::Command),

    /// List the project's tools, with the policy in force
    #[cfg(feature = "tools")]
    Tools(tools::Flags),
    /// Serve the project's tools to agents, on stdio or HTTP
    #[cfg(feature = "tools")]
    Mcp(mcp::Flags),
    /// Serve the project's tools, through the project's own binary
    #[cfg(not(feature = "tools"))]
    #[command(aliases = ["tools", "run", "runs", "replay", "eval", "serve"])]
    Mcp {
        #[arg(allow_hyphen_values = true, hide = true)]
        _flags: Vec<String>,
    },
    /// Serve the console to browsers, and MCP to agents
    ///
    /// The console is a web application for approvals, runs and reports. To sign in, first make
    /// an account with `harness accounts add`. It serves until it is stopped, and has no TLS.
    #[command(verbatim_doc_comment)]
    #[cfg(feature = "tools")]
    Serve(serve::Flags),
    /// Handle an input, such as a ticket, by rules or by a model; writes are only proposed
    ///
    /// Exits with 1 if the run fails, and with 2 if it cannot start, as when `--engine ai` finds
    /// no model configured.
    #[command(verbatim_doc_comment)]
    #[cfg(feature = "tools")]
    Run(engines::run::RunFlags),
    /// List past runs, or show one with its trace
    #[cfg(feature = "tools")]
    Runs(engines::run::ListFlags),
    /// Run a past input again on current data, and compare
    ///
    /// What a replay proposes can never be approved. Exits with 1 if the replay fails.
    #[command(verbatim_doc_comment)]
    #[cfg(feature = "tools")]
    Replay(engines::run::ReplayFlags),
    /// Test an engine on the project's cases, with frozen data
    ///
    /// The cases are the TOML files in `evals/`. Exits with 1 if any fails.
    #[command(verbatim_doc_comment)]
    #[cfg(feature = "tools")]
    Eval(engines::eval::Flags),

    /// Install the hook and your own rules for every project on this machine
    ///
    /// Reads your own configuration, in `$XDG_CONFIG_HOME/harness` or `~/.config/harness`, and
    /// writes each runtime's folder in your home.
    ///
    /// Exits with 1, and writes nothing, if your configuration or a settings file has an error.
    /// Exits with 2 if a file of yours is in the way; that file is kept, and the rest is written.
    #[command(verbatim_doc_comment)]
    Sync(sync::Flags),
    /// Show how your runtimes' folders differ from what `sync` would write
    ///
    /// Exits with 1 if they differ.
    #[command(verbatim_doc_comment)]
    Diff,
    /// Undo the last `sync`
    ///
    /// Goes back one step, to before the last `sync` that changed anything. Your own
    /// configuration stays.
    #[command(verbatim_doc_comment)]
    Rollback,
    /// Undo `sync`, or with `--project` undo `generate`; your own files come back
    ///
    /// Your configuration, the usage ledger and the logs stay.
    #[command(verbatim_doc_comment)]
    Uninstall(uninstall::Flags),
    /// Read or change your own harness.toml
    #[command(subcommand)]
    Config(config::Command),
    /// Try the registered hooks, and find what is broken
    ///
    /// Examines the project and your own install, and prints a fix for each problem.
    ///
    /// Exits with 1 if anything is broken. Warnings do not change the exit status.
    #[command(verbatim_doc_comment)]
    Doctor(doctor::Flags),
    /// Try the installed clients against a scripted model; needs no account
    ///
    /// Shows which capabilities of the hook work on each client.
    ///
    /// Exits with 1 only if a client ran and failed a test.
    #[command(verbatim_doc_comment)]
    Qualify(qualify::Flags),
    /// Print a shell's completion script
    Completions(completions::Flags),
    /// List the pages of the manual, or print one
    ///
    /// The pages are part of this program, so they need no network and no checkout.
    #[command(verbatim_doc_comment)]
    Manual(manual::Flags),
}

impl Command {
    pub(super) fn run(self, installation: Installation) -> Outcome {
        match self {
            Command::Init(flags) => init::run(&flags),
            Command::Enforce(flags) => enforce::run(&flags),
            Command::Import(flags) => import::run(&flags),
            Command::New(flags) => new::run(&flags),
            Command::Update(flags) => update::run(&flags),
            Command::Generate(flags) => generate::run(&flags),
            Command::Lint(flags) => lint::run(&flags),
            Command::Catalog(flags) => catalog::run(&flags),
            Command::Why(flags) => why::run(&flags),
            Command::Schema(flags) => schema::run(&flags),
            Command::Check(flags) => check::run(&flags, installation),
            Command::Stances(flags) => stances::run(&flags),
            Command::Explain(flags) => explain::run(&flags),
            Command::Grade(flags) => grade::run(&flags),
            Command::Trust(flags) => trust::run(&flags, installation),
            Command::Role(command) => role::run(&command),
            Command::Task(command) => task::run(command),
            Command::Bmad(command) => bmad::run(&command),
            Command::Hook { runtime, event } => {
                Ok(Status::Other(coordinator::run(runtime, &event, installation)))
            }
            Command::FilterOutput(flags) => filter_output::run(&flags),
            Command::Usage(flags) => usage::run(&flags, installation),
            Command::Backtest(flags) => backtest::run(&flags, installation),
            Command::Validity(flags) => validity::run(&flags, installation),
            Command::Experiments(flags) => experiments::run(&flags, installation),
            Command::Approvals(flags) => approvals::list(&flags, installation),
            Command::Approve(flags) => approvals::approve(&flags, installation),
            Command::Reject(flags) => approvals::reject(&flags, installation),
            Command::Settle(flags) => approvals::settle(&flags, installation),
            Command::Policy(flags) => policy::run(&flags, installation),
            Command::Audit(flags) => audit::run(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Accounts(command) => accounts::run(&command, installation),
            #[cfg(feature = "tools")]
            Command::Tools(flags) => tools::run(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Mcp(flags) => mcp::run(&flags, installation),
            #[cfg(not(feature = "tools"))]
            Command::Mcp { .. } => toolbox::forward(installation),
            #[cfg(feature = "tools")]
            Command::Serve(flags) => serve::run(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Run(flags) => engines::run::run(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Runs(flags) => engines::run::list(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Replay(flags) => engines::run::replay(&flags, installation),
            #[cfg(feature = "tools")]
            Command::Eval(flags) => engines::eval::run(&flags, installation),
            Command::Sync(flags) => sync::run(&flags),
            Command::Diff => diff::run(),
            Command::Rollback => rollback::run(),
            Command::Uninstall(flags) => uninstall::run(&flags),
            Command::Config(command) => config::run(&command),
            Command::Doctor(flags) => doctor::run(&flags, installation),
            Command::Qualify(flags) => qualify::run(&flags, installation),
            Command::Completions(flags) => Ok(completions::run(&flags)),
            Command::Manual(flags) => manual::run(&flags),
        }
    }
}
