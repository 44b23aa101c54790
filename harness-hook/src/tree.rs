//! The session's own changes in the checkout of an event. Nothing is read until a rule asks.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use harness_adapters::port::{Hook, Moment};
use harness_core::change::Change;
use harness_core::event::Event;
use harness_project::changes::{Disk, Ledger, Tracker};
use harness_project::state::StateError;

use crate::context::HookContext;
use crate::grade::Grade;
use crate::grading::Grading;

/// How long one look at the files may take. A hook has four seconds at the least.
pub(crate) const LOOK: Duration = Duration::from_millis(1500);

pub(crate) struct Tree {
    pub(crate) started: Instant,
    /// The first file that the call names, as the runtime spelt it.
    pub(crate) site: Option<PathBuf>,
    pub(crate) root: OnceCell<PathBuf>,
    ledger: OnceCell<Ledger>,
    prediction: OnceCell<Change>,
    predicted_call: OnceCell<Option<Event>>,
    own_change: OnceCell<Change>,
    /// The keys of the breaches that this call is warned or asked about.
    pub(crate) shown: RefCell<Vec<u64>>,
}

impl Tree {
    pub(crate) fn new(site: Option<PathBuf>) -> Tree {
        let (root, ledger, prediction, predicted_call, own_change, shown) = Default::default();
        Tree {
            started: Instant::now(),
            site,
            root,
            ledger,
            prediction,
            predicted_call,
            own_change,
            shown,
        }
    }

    /// The same checkout, to be judged under another project.
    pub(crate) fn afresh(&self) -> Tree {
        Tree::new(self.site.clone())
    }
}

/// Whether the event is a stop, a commit or a push, before which all must be in order.
pub(crate) fn is_due(hook: &Hook) -> bool {
    hook.moment == Moment::Stop || hook.call_or_event().is_some_and(Event::commits_or_pushes)
}

impl HookContext {
    /// Whether the event is a shell line that is proved to write nothing.
    pub(crate) fn only_reads(&self) -> bool {
        let grade = |script| {
            Grading::new(&self.user, &self.project.config).grade(script, self.place()).grade
        };
        self.event().and_then(Event::script).is_some_and(|script| grade(script) == Grade::ReadOnly)
    }

    pub(crate) fn tracker(&self) -> Result<Tracker, StateError> {
        Tracker::of(self.session.id())
    }

    /// The session's ledger when it was first asked for.
    pub(crate) fn ledger(&self) -> &Ledger {
        self.tree.ledger.get_or_init(|| self.tracker().map(|it| it.ledger()).unwrap_or_default())
    }

    /// All that the session has changed in this checkout.
    pub(crate) fn own_change(&self) -> &Change {
        self.tree.own_change.get_or_init(|| self.own_change_in(self.tree_root(), |_| true))
    }

    /// All that the session has changed, in any checkout.
    pub(crate) fn own_change_anywhere(&self) -> Change {
        let elsewhere = self.ledger().trees().filter(|root| *root != self.tree_root());
        let changes = Vec::from_iter(elsewhere.map(|root| self.own_change_in(root, |_| true)));
        changes.iter().chain([self.own_change()]).flat_map(Change::files).cloned().collect()
    }

    pub(crate) fn own_change_in(&self, root: &Path, is_wanted: impl Fn(&str) -> bool) -> Change {
        self.tracker().map(|it| it.change(self.ledger(), root, is_wanted)).unwrap_or_default()
    }

    /// Each file that the call names, as it is and as the call would leave it.
    pub(crate) fn prediction(&self) -> &Change {
        self.tree.prediction.get_or_init(|| {
            let disk = Disk { root: self.tree_root(), deadline: Instant::now() + LOOK / 2 };
            self.call().map(|call| call.predict(&disk)).unwrap_or_default()
        })
    }

    /// The event; if it is a call, known to change its files from what they held before the session's own changes.
    pub(crate) fn predicted_event(&self) -> Option<&Event> {
        let predicted = self.tree.predicted_call.get_or_init(|| {
            let (event, prediction) = (self.call().and(self.event())?, self.prediction());
            let named = HashSet::<&str>::from_iter(prediction.files().map(|it| it.path()));
            let earlier = (!named.is_empty())
                .then(|| self.own_change_in(self.tree_root(), |it| named.contains(it)))?;
            Some(event.clone().making(earlier.then(prediction)))
        });
        predicted.as_ref().or(self.event())
    }
}
