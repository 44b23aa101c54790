//! Plays an example as the hook would meet it: each call with its predicted result, and then its effect.

use std::collections::BTreeMap;
use std::path::Path;

use crate::change::{Change, Content, FileChange};
use crate::detect::view::Surroundings;
use crate::event::path::within_project;
use crate::event::{Action, Call, Event, Files, FinishedCall, Status};
use crate::keyword::keywords;

/// One event of an example, and all else that the example says of it.
#[derive(Debug, Clone)]
pub(super) struct Step {
    pub(super) event: Event,
    /// How many times in a row it happens.
    pub(super) times: usize,
    pub(super) scene: Scene,
    pub(super) cwd: String,
    pub(super) status: Status,
    pub(super) output: String,
    /// What the written file holds, unless an earlier step has said.
    pub(super) before: Option<Content>,
    pub(super) author: Author,
}

/// What holds from a step on, until a later one says otherwise.
#[derive(Debug, Clone, Default)]
pub(super) struct Scene {
    pub(super) branch: Option<String>,
    pub(super) is_dirty: Option<bool>,
    pub(super) installed: Option<Vec<String>>,
}

keywords! {
    /// What makes an example's change.
    pub(super) enum Author {
        Tool = "tool",
        Script = "script",
        Generator = "generator",
    }
}

#[derive(Default)]
pub(super) struct Session {
    files: BTreeMap<String, Content>,
    change: Change,
    scene: Scene,
}

/// Is shown each event, and says whether it has seen enough.
pub(super) type Watcher<'a> = dyn FnMut(&Event, &Surroundings) -> bool + 'a;

impl Session {
    /// Returns whether `watcher` has seen enough.
    pub(super) fn play(&mut self, step: &Step, watcher: &mut Watcher) -> bool {
        let Scene { branch, is_dirty, installed } = step.scene.clone();
        self.scene = Scene {
            branch: branch.or(self.scene.branch.take()),
            is_dirty: is_dirty.or(self.scene.is_dirty),
            installed: installed.or(self.scene.installed.take()),
        };
        let Some(call) = step.event.as_call() else {
            return self.show(&step.event, &step.cwd, watcher);
        };
        for (path, before) in step.event.written_paths().zip(&step.before) {
            self.files.entry(path.to_owned()).or_insert_with(|| before.clone());
        }
        let predicted = call.predict(self);
        let event = match step.author {
            Author::Tool => step.event.clone().making(self.change.then(&predicted)),
            _ => {
                Event::call(Call::new(String::new(), Default::default(), Action::Other, Vec::new()))
            }
        };
        if self.show(&event, &step.cwd, watcher) {
            return true;
        }
        let done =
            predicted.files().map(|file| file.clone().by_hand(step.author == Author::Script));
        let change = self.change.then(&done.collect());
        let after = |file: &FileChange| (file.path().to_owned(), file.after().clone());
        self.files.extend(change.files().map(after));
        self.change = change.clone().widened();
        let call =
            FinishedCall { output: step.output.clone(), ..FinishedCall::new(event, step.status) };
        self.show(&Event::effect(change, Some(call)), &step.cwd, watcher)
    }

    pub(super) fn show(&self, event: &Event, cwd: &str, watcher: &mut Watcher) -> bool {
        let Scene { branch, is_dirty, installed } = &self.scene;
        let surroundings = Surroundings {
            locate: &|path| within_project(path, Path::new(""), Path::new(cwd)),
            branch: &|_| branch.clone(),
            is_dirty: &|| *is_dirty,
            is_installed: &|program| Some(installed.as_ref()?.iter().any(|it| it == program)),
            session_change: &|| Some(self.change.clone()),
            ..Surroundings::UNKNOWN
        };
        watcher(event, &surroundings)
    }
}

impl Files for Session {
    fn read(&self, path: &str) -> Content {
        self.files.get(path).cloned().unwrap_or(Content::Unknown)
    }

    fn in_folder(&self, path: &str) -> Vec<String> {
        let inside = self
            .files
            .keys()
            .filter(|it| it.strip_prefix(path).is_some_and(|it| it.starts_with('/')));
        inside.cloned().collect()
    }

    fn expand(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
