//! A mistake in the user's input: its name, place, cause and fix.
//!
//! Stages collect findings and carry on, so that one run reports them all.

mod lint;
mod suggest;
mod syntax;

use std::fmt;
use std::sync::Arc;

pub use lint::{Level, Lint};
pub(crate) use suggest::suggest_or;
pub use suggest::{quoted_list, suggest};
pub use syntax::syntax_help;

use crate::secret;
use crate::text::{one_line, shorten};

/// Only a quotation of some huge input is longer.
const LONGEST_MESSAGE: usize = 1_000;

/// Where something stands in a file. Lines and columns count from 1, in characters.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// Relative to the project, with forward slashes.
    pub path: Arc<str>,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
}

impl Span {
    /// The start of a file.
    pub fn file(path: impl Into<Arc<str>>) -> Span {
        Span::at(path, 1, 1)
    }

    /// A file as a whole, of which no line may be shown.
    pub(crate) fn unquoted(path: impl Into<Arc<str>>) -> Span {
        Span::at(path, 0, 0)
    }

    /// All of the file that holds `text`.
    pub(crate) fn whole(path: impl Into<Arc<str>>, text: &str) -> Span {
        let end_line = u32::try_from(text.matches('\n').count() + 1).unwrap_or(u32::MAX);
        Span { end_line, ..Span::file(path) }
    }

    /// One position.
    pub fn at(path: impl Into<Arc<str>>, line: usize, column: usize) -> Span {
        let [line, column] = [line, column].map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        Span { path: path.into(), line, column, end_line: line }
    }

    /// The line that holds byte `offset` of `text`, the string that this span covers.
    pub fn within(&self, text: &str, offset: usize) -> Span {
        // Counted from the end, as TOML drops the newline that opens a multi-line string.
        let lines_after = text.bytes().skip(offset).filter(|&byte| byte == b'\n').count();
        let line = self
            .end_line
            .saturating_sub(u32::try_from(lines_after).unwrap_or(u32::MAX))
            .max(self.line);
        let column = if line == self.line { self.column } else { 1 };
        Span { path: self.path.clone(), line, column, end_line: line }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => formatter.write_str(&self.path),
            line => write!(formatter, "{}:{line}:{}", self.path, self.column),
        }
    }
}

/// One mistake.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    /// Where it is.
    pub span: Span,
    /// Its name.
    pub lint: Lint,
    /// How much it matters here.
    pub level: Level,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Finding {
    /// A finding at its lint's default level. It may quote any input: secrets are masked, and length is bounded.
    pub fn new(
        lint: Lint,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        let fit_to_show = |text: String| shorten(&secret::mask(&text), LONGEST_MESSAGE);
        Finding {
            span: span.clone(),
            lint,
            level: lint.default_level(),
            message: fit_to_show(message.into()),
            help: fit_to_show(help.into()),
        }
    }

    /// Whether it fails the build.
    pub fn is_error(&self) -> bool {
        self.level == Level::Deny
    }
}

/// One line, whatever the user's text holds: Cargo would read a second line as an instruction.
impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { span, lint, message, help, .. } = self;
        formatter.write_str(&one_line(&format!("{span}: [{lint}] {message}; help: {help}")))
    }
}

impl std::error::Error for Finding {}

/// The collector that every stage reports to.
#[derive(Debug, Default, Clone)]
pub struct Findings(Vec<Finding>);

impl From<Finding> for Findings {
    fn from(finding: Finding) -> Findings {
        Findings(vec![finding])
    }
}

impl Findings {
    /// Records a mistake at its lint's default level.
    pub fn report(
        &mut self,
        lint: Lint,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.push(Finding::new(lint, span, message, help));
    }

    /// Records a finding.
    pub fn push(&mut self, finding: Finding) {
        self.0.push(finding);
    }

    /// Records the error, if there is one.
    pub fn take<T>(&mut self, result: Result<T, Finding>) -> Option<T> {
        result.map_err(|finding| self.push(finding)).ok()
    }

    /// Moves every finding of `other` here.
    pub fn append(&mut self, other: Findings) {
        self.0.extend(other.0);
    }

    /// Gives each finding at one of `spans` another help.
    pub(crate) fn replace_help(&mut self, spans: &[&Span], help: &str) {
        for finding in self.0.iter_mut().filter(|finding| spans.contains(&&finding.span)) {
            help.clone_into(&mut finding.help);
        }
    }

    /// Drops the findings of something missing, which a file that did not parse may declare.
    pub(crate) fn drop_unknown_names(&mut self) {
        use Lint::*;
        self.0.retain(|finding| {
            let missing = [UnknownStance, UnknownRole, UnknownSkill, UnknownDetector, UnknownTool];
            let others = [UnknownContext, DanglingReference, MissingBinary, ToolWithoutSkill];
            !missing.contains(&finding.lint) && !others.contains(&finding.lint)
        });
    }

    /// Whether any finding fails the build.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Finding::is_error)
    }

    /// Every finding.
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    /// Applies a project's levels, drops what it allows, and sorts by position.
    pub fn settle(&mut self, level_of: impl Fn(Lint) -> Level) {
        for finding in &mut self.0 {
            finding.level = level_of(finding.lint);
        }
        self.0.retain(|finding| finding.level != Level::Allow);
        // What an outdated binary takes for a mistake may be none.
        if self.0.iter().any(|finding| finding.lint == Lint::OutdatedBinary) {
            self.0.retain(|finding| finding.lint == Lint::OutdatedBinary);
        }
        self.0.sort();
        self.0.dedup();
    }
}
