//! Whether a file's content is the session's own work, by the journal of its calls.
//!
//! A call that names a file links the content that it found to the content that it left. Content is
//! the session's if those links lead back, with no gap, to no file or to content that git keeps. For
//! a call that names no file only its times are known, so it can claim only a file that it created.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use harness_project::state::writes::{Mark, Stamp, Version, path_key};

/// One content at one path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    path: u64,
    content: u64,
}

/// How the session first came by a [`Node`].
enum Origin {
    /// It was there when a call looked.
    Found(Stamp),
    /// A call made it out of these, or out of nothing.
    Made(Vec<Node>),
}

/// A call that may have written files which it does not name.
struct Window {
    /// The end is left out: a file with that very time was written after the call.
    times: Range<u64>,
    signature: u64,
    creates: bool,
}

#[derive(Default)]
pub(crate) struct Authorship {
    origins: HashMap<Node, Origin>,
    /// Where each time of birth and content was first seen. A file that moves keeps both.
    births: HashMap<(u64, u64), Node>,
    windows: Vec<Window>,
}

impl Authorship {
    pub(crate) fn of(marks: &[Mark]) -> Authorship {
        let mut authorship = Authorship::default();
        for (start, end) in calls(marks) {
            for (path, version) in start.present() {
                authorship.note(path, version, None, authorship.moved(version));
            }
            // A call with no end was refused, or still runs.
            let Some(end) = end else { continue };
            for (path, version) in end.present() {
                let found = start.files.iter().find(|(named, _)| *named == path);
                let sources = found.map(|(_, found)| {
                    Vec::from_iter(found.map(|it| Node { path, content: it.content }))
                });
                // A file that moves aside while another takes its name is a backup, as of `sed -i.bak`.
                let is_backup = |old: &Node| {
                    sources.as_ref().is_some_and(Vec::is_empty)
                        && end.present().any(|(path, _)| path == old.path)
                };
                let moved = authorship.moved(version).filter(|old| !is_backup(old));
                authorship.note(path, version, sources, moved);
            }
            let Mark { signature, creates, .. } = *start;
            authorship.windows.push(Window { times: start.time..end.time, signature, creates });
        }
        authorship
    }

    /// Whether the session alone made `version` out of one of the `kept` contents, or out of nothing.
    ///
    /// `is_new` says that no commit has the path. Otherwise a young file may be a rewritten old one.
    pub(crate) fn wrote(&self, path: &Path, version: Version, kept: &[u64], is_new: bool) -> bool {
        let node = Node { path: path_key(path), content: version.content };
        match self.origins.contains_key(&node).then_some(node).or_else(|| self.moved(version)) {
            Some(node) => self.leads_back(node, kept, is_new),
            None => kept.contains(&version.content) || is_new && self.created(version.stamp),
        }
    }

    /// As [`Authorship::wrote`], for content that the file no longer has.
    pub(super) fn once_wrote(&self, path: &Path, content: u64, kept: &[u64], is_new: bool) -> bool {
        self.leads_back(Node { path: path_key(path), content }, kept, is_new)
    }

    /// Whether the file was born during one of the session's calls.
    pub(crate) fn saw_born(&self, stamp: Stamp) -> bool {
        self.creators(stamp).next().is_some()
    }

    /// Whether the file last changed during one of the session's calls.
    pub(crate) fn saw_changed(&self, stamp: Stamp) -> bool {
        self.windows.iter().any(|window| window.times.contains(&stamp.changed))
    }

    /// Keeps the first origin of each node, so that writing a person's text back does not claim it.
    fn note(
        &mut self,
        path: u64,
        version: Version,
        sources: Option<Vec<Node>>,
        moved: Option<Node>,
    ) {
        let node = Node { path, content: version.content };
        let origin = match (sources, moved) {
            (None, None) => Origin::Found(version.stamp),
            (sources, moved) => Origin::Made(sources.into_iter().flatten().chain(moved).collect()),
        };
        self.origins.entry(node).or_insert(origin);
        if let Some(born) = version.stamp.born {
            self.births.entry((born, version.content)).or_insert(node);
        }
    }

    /// Where the same file was seen before.
    fn moved(&self, version: Version) -> Option<Node> {
        self.births.get(&(version.stamp.born?, version.content)).copied()
    }

    fn leads_back(&self, node: Node, kept: &[u64], is_new: bool) -> bool {
        let (mut pending, mut seen) = (vec![node], HashSet::new());
        while let Some(node) = pending.pop() {
            match self.origins.get(&node) {
                _ if kept.contains(&node.content) || !seen.insert(node) => {}
                Some(Origin::Made(sources)) => pending.extend(sources),
                Some(Origin::Found(stamp)) if is_new && self.created(*stamp) => {}
                _ => return false,
            }
        }
        true
    }

    /// Whether a call created the file, and it or a repeat of it wrote the file last. Before any
    /// other call that touched it, a person may have.
    fn created(&self, stamp: Stamp) -> bool {
        self.creators(stamp).any(|creator| {
            let mut repeats = self.windows.iter().filter(|it| it.signature == creator.signature);
            repeats
                .any(|it| it.times.contains(&stamp.modified) || it.times.contains(&stamp.changed))
        })
    }

    fn creators(&self, stamp: Stamp) -> impl Iterator<Item = &Window> {
        let holds = move |window: &Window| stamp.born.is_some_and(|it| window.times.contains(&it));
        self.windows.iter().filter(move |window| window.creates && holds(window))
    }
}

/// Each call's start with its end, in the order of the starts.
///
/// An end belongs to the latest start with its id, or else with its signature: some runtimes give
/// no id, or one for each event. An end that comes twice counts once.
fn calls(marks: &[Mark]) -> Vec<(&Mark, Option<&Mark>)> {
    let (mut calls, mut latest) = (Vec::new(), HashMap::new());
    for mark in marks {
        let (id, signature) = (mark.id, Some(mark.signature));
        let keys = [(id, signature), (id, None), (None, signature)];
        let mut keys = keys.into_iter().filter(|key| *key != (None, None));
        if !mark.is_end {
            latest.extend(keys.map(|key| (key, calls.len())));
            calls.push((mark, None));
        } else if let Some(call) = keys.find_map(|key| latest.get(&key)) {
            calls[*call].1.get_or_insert(mark);
        }
    }
    calls
}
