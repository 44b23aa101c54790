//! What a function's parameters say about the events that concern it.

use std::fmt;

use crate::keyword::{Keyword, keywords};

keywords! {
    /// The type of a function's first parameter.
    pub enum Subject {
        /// Each call, result, prompt and reply.
        Event = "Event",
        /// Each command of a shell call.
        Command = "Command",
        /// Each file that changes.
        File = "FileChange",
        /// All that has changed, when a stop, a commit or a push is due.
        Change = "Change",
    }
}

/// The parameters of a rule's function.
///
/// It displays as the end of the function's name, so a binary never answers for a function whose parameters have changed.
///
/// ```
/// use harness_core::function::{Signature, Subject};
///
/// let signature = Signature::of_types(&["FileChange", "Session"]).unwrap();
/// assert_eq!(Signature::of_name(&format!("app:rules/a{signature}")), signature);
/// assert_eq!(Signature::of_name("app:rules/a").subject, Subject::Event);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signature {
    /// What it judges.
    pub subject: Subject,
    /// Whether it also takes the [`Session`](super::Session).
    pub takes_session: bool,
    /// Whether it also takes the [`History`](super::History).
    pub takes_history: bool,
}

impl Signature {
    const PLAIN: Signature =
        Signature { subject: Subject::Event, takes_session: false, takes_history: false };

    /// The signature whose parameters have types of these names; `None` if no rule's function has it.
    pub fn of_types(types: &[&str]) -> Option<Signature> {
        let (first, rest) = types.split_first()?;
        let (takes_session, takes_history) = match rest {
            [] => (false, false),
            ["Session"] => (true, false),
            ["History"] => (false, true),
            ["Session", "History"] => (true, true),
            _ => return None,
        };
        // Any other name may be an alias of `Event`, which the compiler checks.
        let subject = Subject::from_word(first).unwrap_or(Subject::Event);
        Some(Signature { subject, takes_session, takes_history })
    }

    /// The signature of the function that the lock file calls `name`.
    pub fn of_name(name: &str) -> Signature {
        let types = name.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let types = types.map(|(_, types)| Vec::from_iter(types.split(", ")));
        types.and_then(|types| Signature::of_types(&types)).unwrap_or(Signature::PLAIN)
    }

    /// Whether it judges files, so that a diff can show its rule broken.
    pub fn is_about_files(self) -> bool {
        matches!(self.subject, Subject::File | Subject::Change)
    }

    /// Whether earlier events matter to it.
    pub fn is_stateful(self) -> bool {
        self.takes_history || self.subject == Subject::Change
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Signature::PLAIN {
            return Ok(());
        }
        let session = if self.takes_session { ", Session" } else { "" };
        let history = if self.takes_history { ", History" } else { "" };
        write!(formatter, "({}{session}{history})", self.subject)
    }
}
