//! Works out each file as a call would leave it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, Edit, Event, Kind, Step, Write, path};
use crate::change::{Change, Content, FileChange};

/// The files that a call starts from. Paths are spelt as an event's are.
pub trait Files {
    /// What is at `path`; unknown for a folder.
    fn read(&self, path: &str) -> Content;

    /// Whether `path` is a folder.
    fn is_folder(&self, path: &str) -> bool {
        !self.in_folder(path).is_empty()
    }

    /// The files in the folder at `path`, at any depth, but for those that git ignores.
    fn in_folder(&self, path: &str) -> Vec<String>;

    /// The files and folders that a shell would put in place of `glob`.
    fn expand(&self, glob: &str) -> Vec<String>;
}

/// Files of which nothing is known, as in a transcript.
struct Unseen;

impl Files for Unseen {
    fn read(&self, _: &str) -> Content {
        Content::Unknown
    }

    fn in_folder(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn expand(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}

#[doc(hidden)]
impl Event {
    /// The files that it changes. A call with no prediction gives what its own text shows.
    pub fn change(&self) -> Option<&Change> {
        match self.kind() {
            Kind::Call(Call { predicted: Some(change), .. }) => Some(change),
            Kind::Call(call) => Some(call.shown.get_or_init(|| call.predict(&Unseen))),
            Kind::Effect(effect) => Some(&effect.change),
            _ => None,
        }
    }

    /// The same call, known to make `change`.
    #[must_use]
    pub fn making(mut self, change: Change) -> Event {
        if let Kind::Call(call) = &mut self.kind {
            call.predicted = Some(change);
        }
        self
    }
}

impl Call {
    /// Each file that the call names, as it is in `files` and as the call would leave it.
    pub fn predict(&self, files: &impl Files) -> Change {
        let mut prediction = Prediction { files, drafts: BTreeMap::new() };
        self.steps.iter().for_each(|step| prediction.take(step));
        let stepped = Vec::from_iter(prediction.drafts.keys().cloned());
        for Write { path, content } in &self.writes {
            let path = path.as_deref().unwrap_or_default();
            let has_step = stepped.binary_search_by(|it| it.as_str().cmp(path)).is_ok()
                || self.steps.iter().any(|step| step.path == path);
            if !has_step || prediction.drafts.get(path).is_some_and(|draft| draft.is_hidden) {
                let draft = prediction.draft(path);
                draft.after = Content::Unknown;
                draft.show(content.clone().map(|text| [String::new(), text]));
            }
        }
        let files = prediction.drafts.into_iter().map(|(path, draft)| {
            let Draft { before, after, fragments, is_hidden } = draft;
            let is_whole = before.as_text().is_some() && after.as_text().is_some();
            FileChange::predicted(path, before, after, fragments.filter(|_| !is_whole), is_hidden)
        });
        files.collect()
    }
}

struct Prediction<'a, F> {
    files: &'a F,
    drafts: BTreeMap<String, Draft>,
}

struct Draft {
    before: Content,
    after: Content,
    /// What the steps take away and put there, for when the whole file turns out to be unknown.
    fragments: Option<[String; 2]>,
    /// Whether its text was last replaced in a way that the call shows only in part.
    is_hidden: bool,
}

impl<F: Files> Prediction<'_, F> {
    fn take(&mut self, Step { path, edit }: &Step) {
        match edit {
            Edit::Delete => {
                for (_, file) in self.files_named(path) {
                    let draft = self.draft(&file);
                    (draft.after, draft.fragments, draft.is_hidden) =
                        (Content::Absent, None, false);
                }
            }
            Edit::CopyOf(source) => self.copy(source, path),
            _ => {
                for file in self.expanded(path) {
                    self.draft(&file).edit(edit);
                }
            }
        }
    }

    fn copy(&mut self, source: &str, target: &str) {
        let is_into_folder = self.files.is_folder(target) || is_glob(source);
        for (named, file) in self.files_named(source) {
            let start = if is_into_folder { named.rfind('/').unwrap_or(0) } else { named.len() };
            let rest = file[start..].trim_start_matches('/');
            let copy = [target, rest].join("/").trim_matches('/').to_owned();
            // What a copy outside the project holds is no rule's concern, and may be private.
            let (copy, content) = if path::is_outside(target) {
                (target.to_owned(), Content::Unknown)
            } else {
                let drafted = self.drafts.get(&file);
                (copy, drafted.map_or_else(|| self.files.read(&file), |it| it.after.clone()))
            };
            // The line may make the source first, by a program that does not name it.
            self.draft(&copy).after =
                if content == Content::Absent { Content::Unknown } else { content };
        }
    }

    /// Each file that `path` stands for, with the file or folder that holds it and that `path` names.
    fn files_named(&self, path: &str) -> Vec<(String, String)> {
        let inside = |named: String| {
            let mut files = BTreeSet::from_iter(self.files.in_folder(&named));
            let folder = format!("{named}/");
            let drafted = self.drafts.range(folder.clone()..).map(|(path, _)| path);
            files.extend(drafted.take_while(|path| path.starts_with(&folder)).cloned());
            if files.is_empty() {
                files.insert(named.clone());
            }
            files.into_iter().map(move |file| (named.clone(), file))
        };
        self.expanded(path).into_iter().flat_map(inside).collect()
    }

    /// As in a shell, a glob that matches nothing stands for itself.
    fn expanded(&self, path: &str) -> Vec<String> {
        let is_pattern = is_glob(path) && self.files.read(path) == Content::Absent;
        let found = is_pattern.then(|| self.files.expand(path)).filter(|it| !it.is_empty());
        found.unwrap_or_else(|| vec![path.to_owned()])
    }

    fn draft(&mut self, path: &str) -> &mut Draft {
        self.drafts.entry(path.to_owned()).or_insert_with(|| {
            let before = if path.is_empty() { Content::Unknown } else { self.files.read(path) };
            Draft { after: before.clone(), before, fragments: None, is_hidden: false }
        })
    }
}

impl Draft {
    fn edit(&mut self, edit: &Edit) {
        let text =
            self.after.as_text().map(|text| &**text).or(matches!(edit, Edit::Set(_)).then_some(""));
        let after = text.and_then(|text| edit.apply(text));
        self.after = after.map_or(Content::Unknown, |text| Content::of(text.as_bytes()));
        self.is_hidden =
            self.after == Content::Unknown && (self.is_hidden || *edit == Edit::Hidden);
        self.show((*edit != Edit::Hidden).then(|| edit.shown()));
    }

    fn show(&mut self, shown: Option<[String; 2]>) {
        match (&mut self.fragments, shown) {
            (Some(fragments), Some(shown)) => {
                fragments.iter_mut().zip(shown).for_each(|(text, more)| text.extend(["\n", &more]));
            }
            (fragments @ None, shown) => *fragments = shown,
            (Some(_), None) => {}
        }
    }
}

fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '['])
}
