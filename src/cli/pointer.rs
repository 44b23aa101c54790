//! Which page of the manual explains each command and each finding.

use std::fmt;

use harness_core::finding::Lint;

use super::pages::Page;

/// The last line of an error or of a command's help. A user with no checkout needs the command, so it
/// names that as well as the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pointer(Page);

impl Pointer {
    /// `None` if no command has this name.
    pub(super) fn for_command(name: &str) -> Option<Pointer> {
        Some(Pointer(match name {
            "init" => Page::Rules,
            "enforce" => Page::Enforce,
            "import" => Page::Import,
            "new" | "why" | "schema" | "completions" => Page::EditorsAndCi,
            "catalog" => Page::Primitives,
            "update" => Page::Sharing,
            "generate" => Page::GeneratedFiles,
            "lint" => Page::Lint,
            "check" => Page::Check,
            "stances" => Page::Configuration,
            "explain" | "hook" => Page::Hook,
            "grade" => Page::Grading,
            "trust" => Page::Security,
            "role" => Page::Delegation,
            "task" | "bmad" => Page::Tasks,
            "usage" => Page::Usage,
            "backtest" | "validity" => Page::Validity,
            "experiments" => Page::Experiments,
            "approvals" | "approve" | "reject" | "settle" | "policy" | "audit" | "accounts" => {
                Page::Approvals
            }
            "tools" => Page::Tools,
            "mcp" => Page::Mcp,
            "serve" => Page::Console,
            "run" | "runs" | "replay" => Page::Engines,
            "eval" => Page::Evals,
            "sync" | "diff" | "rollback" | "uninstall" | "config" => Page::Sync,
            "doctor" => Page::Doctor,
            "qualify" => Page::Compatibility,
            "manual" => Page::Cli,
            _ => return None,
        }))
    }

    /// The page on the finding's subject. The page on lint lists them all, so it serves for the rest.
    pub(super) fn for_lint(lint: Lint) -> Pointer {
        Pointer(match lint {
            Lint::RuleWithoutDetector
            | Lint::DetectorWithOptOut
            | Lint::BlankOptOut
            | Lint::DuplicateId
            | Lint::BrokenConstraint
            | Lint::ExpandedText
            | Lint::NativeGrant
            | Lint::PartlyEnforced => Page::Primitives,
            Lint::EnforceWithoutDetector
            | Lint::UnknownDetector
            | Lint::FailingExample
            | Lint::MissingExample => Page::Detectors,
            Lint::BrokenTemplate | Lint::InertHook => Page::GeneratedFiles,
            Lint::UnknownRuntime | Lint::OutdatedBinary => Page::Configuration,
            Lint::UnpinnedInclude | Lint::EditedPin => Page::Sharing,
            Lint::UnknownPack | Lint::UnsupportedItem | Lint::MissingBinary => Page::Rust,
            Lint::UnknownTool | Lint::UnknownContext | Lint::ToolWithoutSkill => Page::Tools,
            Lint::StaleSource => Page::Enforce,
            _ => Page::Lint,
        })
    }

    pub(super) fn page(self) -> Page {
        self.0
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "see {} (harness manual {})", self.0.path(), self.0.name())
    }
}
