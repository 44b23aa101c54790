//! What a line's exit status proves about each of its commands.

use std::fmt;

/// Why a line can succeed although one of its commands failed, or never ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Doubt {
    /// A later command of its pipeline gives the status.
    Piped,
    /// Nothing waits for it.
    Background,
    /// It is followed by `;` or `||`, negated, substituted, or in a branch or loop that may not run.
    #[default]
    Ignored,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Doubt::Piped => {
                "its output is piped, which hides its exit status; run it alone, or after `set -o pipefail`"
            }
            Doubt::Background => {
                "it runs in the background, which hides its exit status; run it in the foreground"
            }
            Doubt::Ignored => {
                "the line can succeed even if it fails; run it alone, or join the commands with `&&`"
            }
        })
    }
}

/// A set of commands that are known to have succeeded: a node of [`Successes`]. The default is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Known(usize);

/// A tree of sets, in which each node adds one command to an earlier node.
///
/// What holds on either of two paths through a line is then their common ancestor.
#[derive(Debug, Clone, Default)]
pub(super) struct Successes(Vec<(Known, usize)>);

impl Successes {
    pub(super) fn add(&mut self, known: Known, command: usize) -> Known {
        self.0.push((known, command));
        Known(self.0.len())
    }

    /// The commands that `known` has and its ancestor `earlier` lacks.
    pub(super) fn since(&self, earlier: Known, known: Known) -> impl Iterator<Item = usize> {
        let node = move |known: Known| (known > earlier).then(|| self.0[known.0 - 1]);
        std::iter::successors(node(known), move |(parent, _)| node(*parent)).map(|(_, it)| it)
    }

    pub(super) fn contains(&self, known: Known, command: usize) -> bool {
        self.since(Known::default(), known).any(|it| it == command)
    }

    /// What both sets have. It is taken to be nothing if they parted long ago, which bounds the work.
    pub(super) fn common(&self, mut one: Known, mut other: Known) -> Known {
        const MOST_STEPS: usize = 128;
        for _ in 0..MOST_STEPS {
            if one == other {
                return one;
            }
            (one, other) = (one.min(other), self.0[one.max(other).0 - 1].0);
        }
        Known::default()
    }
}
