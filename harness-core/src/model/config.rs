//! What `harness.toml` says.

use std::time::Duration;

use super::{Experiment, GitInclude, Limits, Selection};
use crate::document::Spanned;
use crate::event::McpTool;
use crate::finding::{Level, Lint};
use crate::keyword::keywords;

/// A project's settings. The user's own file has the same keys.
#[derive(Debug, Clone)]
pub struct Config {
    /// The runtimes to project into; `None` means those whose templates are marked as default.
    pub runtimes: Option<Vec<Spanned>>,
    /// Whether the stock primitives are in force.
    pub catalog: bool,
    /// Keys of the stock primitives that are in force though the rest are not.
    pub picked: Vec<Spanned>,
    /// Keys of primitives that are switched off.
    pub disable: Vec<Spanned>,
    /// The folder that gets the runtimes' files, relative to the project; empty for the project itself.
    pub out: String,
    /// The folder of the crate with the Rust primitives, relative to the project; empty for the project itself.
    pub crate_folder: String,
    /// Package names of the packs in force.
    pub packs: Vec<Spanned>,
    /// Folders of shared primitives, relative to the project.
    pub include: Vec<Spanned>,
    /// Repositories of shared primitives.
    pub git_includes: Vec<GitInclude>,
    /// Whether this crate is itself a pack.
    pub is_pack: bool,
    /// The surface of tools and callers that name none.
    pub default_surface: Option<String>,
    /// The time and cost limits of an engine run.
    pub limits: Limits,
    /// The chosen variants.
    pub stances: Selection,
    /// Limits on always-loaded text.
    pub caps: Caps,
    /// Levels for warnings.
    pub lints: Vec<(Lint, Level)>,
    /// What a runtime does when `harness` is not installed.
    pub on_missing: OnMissing,
    /// The command that installs `harness` for this project.
    pub install: Option<String>,
    /// Whether `.harness/install` is written even when no install command is known.
    pub has_install_file: bool,
    /// Whether a write that no rule can read is denied.
    pub is_strict: bool,
    /// Whether the output of tests and builds is cut down to what matters.
    pub filters_output: bool,
    /// What must pass before the agent stops.
    pub gate: Option<Gate>,
    /// Grades for commands, beyond the stock knowledge.
    pub commands: Vec<CommandGrade>,
    /// What MCP tools do, beyond the stock knowledge.
    pub mcp_tools: Vec<McpTool>,
    /// In the user's file: the loosest variants that a project or session may choose.
    pub floors: Selection,
    /// The experiments that run.
    pub experiments: Vec<Experiment>,
    /// In the user's file: where `harness usage --export` sends its counts.
    pub export_endpoint: Option<Spanned>,
    /// In the user's file: what agents are told about them, as keys and values.
    pub identity: Vec<(&'static str, String)>,
}

impl Config {
    /// The name of the file.
    pub const FILE: &'static str = "harness.toml";

    /// Whether an experiment varies this stance. If so, the hook injects its text and the files
    /// omit it.
    pub fn varies_stance(&self, axis: &str) -> bool {
        self.experiments.iter().any(|experiment| experiment.stance() == Some(axis))
    }

    /// Whether an experiment varies this rule. If so, the hook injects its text and the files omit
    /// it.
    pub fn varies_rule(&self, id: &str) -> bool {
        self.experiments.iter().any(|experiment| experiment.rule() == Some(id))
    }

    /// The level of `lint` in this project.
    pub fn level(&self, lint: Lint) -> Level {
        self.lints
            .iter()
            .find(|(named, _)| *named == lint)
            .map_or(lint.default_level(), |(_, level)| *level)
    }
}

impl Default for Config {
    fn default() -> Self {
        Config {
            runtimes: None,
            catalog: true,
            picked: Vec::new(),
            disable: Vec::new(),
            out: String::new(),
            crate_folder: String::new(),
            packs: Vec::new(),
            include: Vec::new(),
            git_includes: Vec::new(),
            is_pack: false,
            default_surface: None,
            limits: Limits::default(),
            stances: Selection::new(),
            caps: Caps { tokens: 4202, lines: 200 },
            lints: Vec::new(),
            on_missing: OnMissing::Deny,
            install: None,
            has_install_file: true,
            is_strict: false,
            filters_output: false,
            gate: None,
            commands: Vec::new(),
            mcp_tools: Vec::new(),
            floors: Selection::new(),
            experiments: Vec::new(),
            export_endpoint: None,
            identity: Vec::new(),
        }
    }
}

/// A check that must pass before the agent stops.
#[derive(Debug, Clone)]
pub struct Gate {
    /// Shell text, run at the project's root.
    pub command: String,
    /// How long it may take.
    pub timeout: Duration,
}

impl Gate {
    /// The default timeout, and the longest that fits within a runtime's own.
    pub const LONGEST: Duration = Duration::from_secs(240);
}

/// The grade of one command, or of a narrow case of it.
#[derive(Debug, Clone)]
pub struct CommandGrade {
    /// The program and its leading operands.
    pub shell: String,
    /// Flags of which it must have one, if any are listed.
    pub flags: Vec<String>,
    /// Globs that each further operand must match, if any are listed.
    pub paths: Vec<String>,
    /// From 0 to 3.
    pub grade: u8,
    /// Why.
    pub reason: String,
}

/// Limits on always-loaded text.
#[derive(Debug, Clone, Copy)]
pub struct Caps {
    /// Characters divided by four.
    pub tokens: usize,
    /// Lines.
    pub lines: usize,
}

keywords! {
    /// What a runtime does with a tool call when `harness` is not installed.
    pub enum OnMissing {
        /// Blocks it.
        Deny = "deny",
        /// Runs it, and tells the user.
        Warn = "warn",
    }
}
