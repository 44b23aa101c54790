//! Why a line could not be read in full, and the limits that keep reading quick.

use std::fmt;

use crate::text::one_line;

/// The longest line that is read.
pub(super) const MAX_BYTES: usize = 4 << 20;
/// How deep groups, substitutions, wrappers and shell text may nest.
pub(super) const MAX_DEPTH: usize = 48;
/// The work allowed for one line, in bytes handled.
const MAX_WORK: usize = 48 << 20;
/// The unit of cost for small pieces of work, so that many tiny ones are bounded too.
pub(super) const STEP: usize = 256;
/// What listing a command costs, which allows a line about 10,000 of them.
pub(super) const COMMAND_COST: usize = 16 * STEP;

/// The reason that part of a line was not understood.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gap {
    /// The text ends, or something else stands, where this token is needed.
    Missing(&'static str),
    /// This token cannot stand where it does.
    Unexpected(String),
    /// The line is longer than the limit.
    TooLong,
    /// The line nests deeper than the limit.
    TooDeep,
    /// The line expands to more words and commands than the limit.
    TooComplex,
}

impl Gap {
    /// Whether reading stopped at a limit, so that nothing is known of the rest.
    #[doc(hidden)]
    pub fn is_limit(&self) -> bool {
        matches!(self, Gap::TooLong | Gap::TooDeep | Gap::TooComplex)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::Missing("`") => write!(formatter, "a closing backtick is missing"),
            Gap::Missing(token) => write!(formatter, "a `{}` is missing", one_line(token)),
            Gap::Unexpected(token) if token.is_empty() => write!(formatter, "it ends too early"),
            Gap::Unexpected(token) => write!(formatter, "`{}` is unexpected", token.escape_debug()),
            Gap::TooLong => write!(formatter, "it is longer than {} MiB", MAX_BYTES >> 20),
            Gap::TooDeep => write!(formatter, "it nests more than {MAX_DEPTH} levels deep"),
            Gap::TooComplex => write!(formatter, "it expands to too many words and commands"),
        }
    }
}

/// The work and depth that one line has used, shared by the parser and the analysis.
#[derive(Debug, Default)]
pub(super) struct Budget {
    work: usize,
    depth: usize,
    /// The limit that the line has exceeded.
    pub(super) gap: Option<Gap>,
}

impl Budget {
    /// Keeps the first gap, since later ones tend to follow from it.
    pub(super) fn report(&mut self, gap: Gap) {
        self.gap.get_or_insert(gap);
    }

    /// Counts `work`, and says whether it may be done.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            self.report(Gap::TooComplex);
        }
        self.work <= MAX_WORK
    }

    /// Goes one level deeper if that is allowed. The caller must then call [`Budget::ascend`].
    pub(super) fn descend(&mut self) -> bool {
        if self.depth >= MAX_DEPTH {
            self.report(Gap::TooDeep);
            return false;
        }
        let allowed = self.spend(STEP / 4);
        self.depth += usize::from(allowed);
        allowed
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }
}
