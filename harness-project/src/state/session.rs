//! What the hook remembers of one session.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use harness_core::detect::Memory;
use harness_core::install::write_atomically;
use harness_core::source::entries_in;
use harness_core::text::digest;
use serde::{Deserialize, Serialize};

use super::StateError;
use super::awaited::Awaited;

/// How long an unused session's files are kept, in case it is resumed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A session's record.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The state of each matcher that looks at order or count, by a digest of its guard.
    pub memories: BTreeMap<String, Memory>,
    /// The latest calls, with the stateful guards that each violated, so that a duplicate event counts once.
    pub calls: VecDeque<(String, Vec<String>)>,
    /// Context that the runtime would have dropped, which waits for the next tool's result.
    pub postponed: Vec<String>,
    /// The latest actions in the queue that the session asked for, oldest first.
    pub awaited: Vec<Awaited>,
    /// The names of the once-per-session messages that have been sent.
    pub said: BTreeSet<String>,
    /// Variants that the user chose for this session alone.
    pub stances: BTreeMap<String, String>,
    /// The variants that the model was told of, in place of those in its instructions.
    pub told: BTreeMap<String, String>,
    /// The workers whose definitions were installed when the client started.
    pub workers: BTreeSet<String>,
    /// Markers, with their times, that keep a second hook for the same event from repeating the first.
    pub claims: BTreeMap<String, u64>,
    /// How many stops in a row were blocked.
    pub blocked_stops: u32,
    /// Whether the client's version is one that the adapter was not tested on.
    pub is_client_untested: bool,
    /// The repository's other projects that watch their files, as far as the session has met them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub neighbours: BTreeSet<PathBuf>,
}

/// One session's state file. Hooks run concurrently, so it changes only under a lock.
#[derive(Debug)]
pub struct Session {
    id: String,
    /// The lock, after [`Session::keep_locked`].
    lock: OnceCell<File>,
}

impl Session {
    /// The session to which the runtime gave this id.
    pub fn new(id: &str) -> Session {
        Session { id: id.to_owned(), lock: OnceCell::new() }
    }

    /// The same session as the project at `root` remembers it, which is not the session's own.
    pub fn in_neighbour(id: &str, root: &Path) -> Session {
        Session::new(&format!("{id}\0in {}", root.display()))
    }

    /// The name under which its state is kept.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Keeps other hooks from changing the record until this is dropped.
    pub fn keep_locked(&self) -> Result<(), StateError> {
        if let Some(lock) = self.lock()? {
            self.lock.get_or_init(|| lock);
        }
        Ok(())
    }

    /// The current state. A damaged file reads as empty, so that it cannot stop the session.
    pub fn read(&self) -> SessionState {
        self.path().ok().and_then(|path| super::read(&path).ok()?).unwrap_or_default()
    }

    /// Updates the state under the lock.
    pub fn update<T>(&self, change: impl FnOnce(&mut SessionState) -> T) -> Result<T, StateError> {
        let path = self.path()?;
        let is_new = !path.exists();
        let _lock = self.lock()?;
        let mut record = self.read();
        let outcome = change(&mut record);
        super::write(&path, &record)?;
        if is_new {
            path.parent().into_iter().for_each(forget_old_sessions);
        }
        Ok(outcome)
    }

    /// Marks the message `name` as sent, and returns whether this is the first time in the session.
    pub fn is_first(&self, name: &str) -> bool {
        !self.read().said.contains(name)
            && self.update(|record| record.said.insert(name.to_owned())).unwrap_or(true)
    }

    /// Waits for the lock; `None` if this value already holds it.
    fn lock(&self) -> Result<Option<File>, StateError> {
        let path = self.path()?.with_extension("lock");
        self.lock.get().is_none().then(|| super::lock(&path)).transpose()
    }

    pub(super) fn path(&self) -> Result<PathBuf, StateError> {
        Ok(super::folder()?.join("sessions").join(digest(self.id.as_bytes()) + ".json"))
    }
}

/// Chooses variants for the session with this id, from its next prompt or tool call on.
pub fn choose_stances(session: &str, stances: BTreeMap<String, String>) -> Result<(), StateError> {
    Session::new(session).update(|record| record.stances.extend(stances))
}

/// Chooses variants for the next session that starts in the project at `root`.
pub fn choose_next_stances(
    root: &Path,
    stances: BTreeMap<String, String>,
) -> Result<(), StateError> {
    next_session(root).update(|record| record.stances.extend(stances))
}

/// Takes what was chosen for the project's next session; only one session gets it.
pub fn claim_next_stances(root: &Path) -> Result<BTreeMap<String, String>, StateError> {
    let next = next_session(root);
    if next.read().stances.is_empty() {
        Ok(BTreeMap::new())
    } else {
        next.update(|record| std::mem::take(&mut record.stances))
    }
}

/// Saves a text that is too long for a reply to a file, which expires as session state does.
pub fn keep_text(text: &str) -> Result<PathBuf, StateError> {
    let path = super::folder()?.join("sessions").join(digest(text.as_bytes()) + ".md");
    super::create_parent(&path)?;
    write_atomically(&path, text.as_bytes(), None).map_err(StateError::at(&path))?;
    Ok(path)
}

/// A placeholder for the project's next session. Real ids are printable, so the NUL avoids a clash.
fn next_session(root: &Path) -> Session {
    Session::new(&format!("\0next in {}", crate::paths::canonical(root).display()))
}

pub(super) fn forget_old_sessions(folder: &Path) {
    for entry in entries_in(folder).filter(|it| super::is_older_than(KEPT_FOR, it)) {
        let _ = fs::remove_file(entry.path());
    }
}
