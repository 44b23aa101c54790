//! Every command, in groups by what a person is doing.

use clap::Parser;
use harness_adapters::port::Adapter;
use harness_hook::{Installation, coordinator};

use super::report::{Outcome, Status};
#[cfg(not(feature = "tools"))]
use super::toolbox;
#[cfg(feature = "tools")]
use super::{accounts, engines, mcp, serve, tools};
use super::{
    approvals, audit, backtest, bmad, catalog, check, completions, config, diff, doctor, enforce,
    experiments, explain, filter_output, generate, grade, import, init, lint, new, policy, qualify,
    role, rollback, schema, stances, sync, task, trust, uninstall, update, usage, validity, why,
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
    Init(init::Flags),
    /// Draft rules from AGENTS.md and its like, which stay as they are
    Enforce(enforce::Flags),
    /// Turn the project's agent files into primitives
    Import(import::Flags),
    /// Start a rule, a skill or another primitive
    New(new::Flags),
    /// Fetch the git repositories that `include` names, and pin them
    Update(update::Flags),
    /// Write every runtime's files
    Generate(generate::Flags),
    /// Check the primitives, and measure the always-loaded text
    Lint(lint::Flags),
    /// List every primitive with its source and digest
    Catalog(catalog::Flags),
    /// Show where a rule or another primitive comes from, where it lands and what it costs
    Why(why::Flags),
    /// Print the JSON Schema of a TOML file, or set an editor up with them all
    Schema(schema::Flags),

    /// Judge the working tree, the index or a branch by the rules, as in pre-commit and CI
    Check(check::Flags),
    /// Show each stance's variant, who chose it and what enforces it
    Stances(stances::Flags),
    /// Show why the hook blocked or questioned the latest calls
    Explain(explain::Flags),
    /// Say how hard a shell command is to undo; runs nothing
    Grade(grade::Flags),
    /// Let this project run its own code in hooks, and loosen your guards
    Trust(trust::Flags),
    /// Run a role by itself
    #[command(subcommand)]
    Role(role::Command),
    /// Carry an unfinished task to the next session
    #[command(subcommand)]
    Task(task::Command),
    /// Send the BMad Method's subagents to this project's roles
    #[command(subcommand)]
    Bmad(bmad::Command),
    /// Answer a runtime's hook: its payload on stdin, its reply on stdout
    Hook {
        /// The runtime that calls
        #[arg(value_parser = super::adapter)]
        runtime: &'static dyn Adapter,
        /// The runtime's own name for the event
        event: String,
    },
    /// Save or cut down the output of a filtered line
    #[command(name = harness_hook::policies::output_filter::SUBCOMMAND, hide = true)]
    FilterOutput(filter_output::Flags),

    /// Show what sessions cost, and which rules they kept
    Usage(usage::Flags),
    /// Show what a rule would have flagged or blocked in past sessions or commits
    Backtest(backtest::Flags),
    /// Score detectors against a labelled corpus
    Validity(validity::Flags),
    /// Compare the arms of each experiment
    Experiments(experiments::Flags),

    /// List the calls and proposals that wait for a person
    Approvals(approvals::ListFlags),
    /// Let one held call or proposal run, once
    Approve(approvals::ApproveFlags),
    /// Refuse one held call or proposal
    Reject(approvals::RejectFlags),
    /// Record what became of an action whose outcome is unknown
    Settle(approvals::SettleFlags),
    /// Show or change who must approve each tool
    Policy(policy::Flags),
    /// Verify or read the chain of proposals, decisions and changes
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
    #[cfg(feature = "tools")]
    Serve(serve::Flags),
    /// Handle an input, such as a ticket, by rules or by a model; writes are only proposed
    #[cfg(feature = "tools")]
    Run(engines::run::RunFlags),
    /// List past runs, or show one with its trace
    #[cfg(feature = "tools")]
    Runs(engines::run::ListFlags),
    /// Run a past input again on current data, and compare
    #[cfg(feature = "tools")]
    Replay(engines::run::ReplayFlags),
    /// Hold an engine to the project's cases, on frozen data
    #[cfg(feature = "tools")]
    Eval(engines::eval::Flags),

    /// Install the hook and your own rules for every project on this machine
    Sync(sync::Flags),
    /// Show how your runtimes' folders differ from what `sync` would write
    Diff,
    /// Undo the last `sync`
    Rollback,
    /// Undo `sync`, or with `--project` undo `generate`; your own files come back
    Uninstall(uninstall::Flags),
    /// Read or change your own harness.toml
    #[command(subcommand)]
    Config(config::Command),
    /// Try the registered hooks, and find what is broken
    Doctor(doctor::Flags),
    /// Try the installed clients against a scripted model; needs no account
    Qualify(qualify::Flags),
    /// Print a shell's completion script
    Completions(completions::Flags),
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
        }
    }
}
