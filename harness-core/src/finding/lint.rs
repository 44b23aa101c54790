//! The name of every finding. A name says the problem; the fix goes in the finding's help.

use crate::keyword::keywords;

keywords! {
    /// How much a finding matters, in Cargo's words.
    pub enum Level {
        /// Not shown.
        Allow = "allow",
        /// Shown.
        Warn = "warn",
        /// Fails the build.
        Deny = "deny",
    }
}

keywords! {
    /// A kind of finding.
    pub enum Lint {
        /// A file cannot be read, is too large, or is not text.
        UnreadableFile = "unreadable-file",
        /// A file is not valid TOML, JSON or Rust.
        InvalidSyntax = "invalid-syntax",
        /// A value has the wrong type or is out of range.
        InvalidValue = "invalid-value",
        /// An id is not lower-case letters, digits and hyphens.
        InvalidId = "invalid-id",
        /// A required key is absent.
        MissingKey = "missing-key",
        /// A key, or a folder under `primitives/`, means nothing.
        UnknownKey = "unknown-key",
        /// No stance has this name.
        UnknownStance = "unknown-stance",
        /// The stance has no such variant.
        UnknownVariant = "unknown-variant",
        /// No role has this id.
        UnknownRole = "unknown-role",
        /// No skill has this id.
        UnknownSkill = "unknown-skill",
        /// No runtime has this name.
        UnknownRuntime = "unknown-runtime",
        /// No detector has this name.
        UnknownDetector = "unknown-detector",
        /// No tool has this name.
        UnknownTool = "unknown-tool",
        /// No context source has this id.
        UnknownContext = "unknown-context",
        /// No dependency, and no lock entry, supplies this pack.
        UnknownPack = "unknown-pack",
        /// `harness update` has not yet fetched a repository that `include` names.
        UnpinnedInclude = "unpinned-include",
        /// `harness.pins` is not as `harness update` wrote it.
        EditedPin = "edited-pin",
        /// `min_version` asks for a later release.
        OutdatedBinary = "outdated-binary",
        /// `disable` or `overrides` names nothing.
        DanglingReference = "dangling-reference",
        /// A skill links to a file that it does not have.
        DeadLink = "dead-link",
        /// Two primitives of one kind share an id.
        DuplicateId = "duplicate-id",
        /// A rule has neither a detector nor an opt-out.
        RuleWithoutDetector = "rule-without-detector",
        /// A rule has both a detector and an opt-out.
        DetectorWithOptOut = "detector-with-opt-out",
        /// An opt-out gives no reason.
        BlankOptOut = "blank-opt-out",
        /// A rule is enforced but has no detector.
        EnforceWithoutDetector = "enforce-without-detector",
        /// A detector disagrees with its own example.
        FailingExample = "failing-example",
        /// An enforced rule has no `fires` example.
        MissingExample = "missing-example",
        /// Always-loaded text is over the token cap.
        OverTokenCap = "over-token-cap",
        /// Always-loaded text is over the line cap.
        OverLineCap = "over-line-cap",
        /// The chosen stances or the roles break a constraint.
        BrokenConstraint = "broken-constraint",
        /// A text holds something shaped like a credential.
        SecretInText = "secret-in-text",
        /// Prose holds a credential that is plainly made up.
        ExampleSecret = "example-secret",
        /// A text holds the markers of a merge conflict.
        MergeConflict = "merge-conflict",
        /// An annotated Rust item is somewhere the build cannot follow.
        UnsupportedItem = "unsupported-item",
        /// A template does not parse or render.
        BrokenTemplate = "broken-template",
        /// Two outputs want the same place.
        OutputCollision = "output-collision",
        /// Output is past the point where a runtime cuts it.
        TruncatedOutput = "truncated-output",
        /// A text names somebody's home folder.
        HomePath = "home-path",
        /// A rule names a repository path that does not exist.
        MissingPath = "missing-path",
        /// A rule's `source` no longer has its text.
        StaleSource = "stale-source",
        /// A runtime would expand or drop part of a text.
        ExpandedText = "expanded-text",
        /// A `native` key lets an agent do something unasked, or undoes a role's limits.
        NativeGrant = "native-grant",
        /// An enforced rule's `runtimes` leave out a runtime that could enforce it.
        PartlyEnforced = "partly-enforced",
        /// A file under `primitives/` or `templates/` is not used.
        IgnoredFile = "ignored-file",
        /// Git ignores a generated file, so a clone lacks it.
        IgnoredOutput = "ignored-output",
        /// A runtime will not run the hook, because of something else in its settings.
        InertHook = "inert-hook",
        /// No skill allows a tool.
        ToolWithoutSkill = "tool-without-skill",
        /// No binary calls `harness::main!()` to run an enforced Rust detector, or a tool.
        MissingBinary = "missing-binary",
    }
}

impl Lint {
    /// Whether a project may set its level under `[lints]`.
    pub(crate) fn is_adjustable(self) -> bool {
        matches!(self, Lint::DeadLink | Lint::ExampleSecret | Lint::MergeConflict)
            || self.default_level() == Level::Warn
    }

    /// The level that a project gets unless it sets another.
    pub fn default_level(self) -> Level {
        match self {
            Lint::TruncatedOutput
            | Lint::HomePath
            | Lint::MissingPath
            | Lint::StaleSource
            | Lint::MissingExample
            | Lint::ExpandedText
            | Lint::NativeGrant
            | Lint::PartlyEnforced
            | Lint::IgnoredFile
            | Lint::IgnoredOutput
            | Lint::InertHook
            | Lint::ToolWithoutSkill
            | Lint::MissingBinary => Level::Warn,
            _ => Level::Deny,
        }
    }
}
