//! The matcher keys that describe one write, or one file's change.

use super::kinds::{EventKind, hides_commands};
use super::pattern::{Globs, Regexes, each, is_literal};
use super::trigger::{Trigger, extension_word, folder_word};
use super::verdict::Verdict;
use super::view::EventView;
use crate::change::{Change, ChangeKind, Content, FileChange, FileInChange, Side};
use crate::document::{Node, Table};
use crate::event::Event;
use crate::event::path::{covers, matches_glob};

#[derive(Debug, Clone)]
pub(super) struct WritePattern {
    path: Option<Globs>,
    /// `content`, for a match that the change brings in.
    gained: Option<Regexes>,
    /// `content` under `not`, for the text that the call writes.
    written: Option<Regexes>,
    removed: Option<Regexes>,
    was: Option<Regexes>,
    file: Option<Regexes>,
    kinds: Option<Vec<ChangeKind>>,
    lines_over: Option<usize>,
}

/// A path that a call names, with the text that it puts there.
struct Named<'a> {
    path: Option<&'a str>,
    text: Option<&'a str>,
    may_be_folder: bool,
}

impl WritePattern {
    pub(super) const KEYS: [&'static str; 7] =
        ["path", "content", "removed", "was", "file", "change", "lines_over"];

    pub(super) fn read(table: &mut Table, is_negated: bool) -> WritePattern {
        let [gained, written] = match is_negated {
            true => [None, table.optional("content", Regexes::read)],
            false => [table.optional("content", Regexes::read_by_line), None],
        };
        WritePattern {
            path: table.optional("path", Globs::read_paths),
            gained,
            written,
            removed: table.optional("removed", Regexes::read_by_line),
            was: table.optional("was", Regexes::read_by_line),
            file: table.optional("file", Regexes::read_by_line),
            kinds: table.optional("change", |node| each(node, Node::keyword)),
            lines_over: table.optional("lines_over", Node::count),
        }
    }

    /// Whether it is about what a file comes to hold, whatever wrote that.
    pub(super) fn is_about_result(&self) -> bool {
        [&self.gained, &self.removed, &self.file].iter().any(|it| it.is_some())
            || self.kinds.is_some()
            || self.lines_over.is_some()
    }

    /// Whether it can be judged only of a file before and after.
    pub(super) fn compares(&self) -> bool {
        self.is_about_result() || self.was.is_some()
    }

    /// Whether no call's text can satisfy it. Writing a file looks the same whether or not one was there.
    pub(super) fn needs_the_file_before(&self) -> bool {
        self.was.is_some()
            || self.lines_over.is_some()
            || self.kinds.as_deref() == Some(&[ChangeKind::Add])
    }

    pub(super) fn reads_content(&self) -> bool {
        [&self.gained, &self.written, &self.removed, &self.file].iter().any(|it| it.is_some())
            || self.lines_over.is_some()
    }

    pub(super) fn judge(&self, view: EventView) -> Verdict {
        match view.file {
            Some(file) => self.judge_file(file, view),
            None if view.effect.is_some() => Verdict::No,
            None if self.compares() => without_a_file(view),
            None => Verdict::any(named(view.event).map(|named| self.judge_named(&named)))
                .unless_hidden(hides_commands(view.event)),
        }
    }

    /// The paths of the call that it describes, if it needs no comparison.
    pub(super) fn paths_in<'a>(&self, event: &'a Event) -> impl Iterator<Item = &'a str> {
        let named =
            named(event).filter(|it| !self.compares() && self.judge_named(it) == Verdict::Yes);
        named.filter_map(|named| named.path)
    }

    fn judge_named(&self, named: &Named) -> Verdict {
        self.judge_path(named.path, named.may_be_folder)
            .and(|| given(&self.written, |it| Verdict::of(named.text, |text| it.matches(text))))
    }

    fn judge_path(&self, path: Option<&str>, may_be_folder: bool) -> Verdict {
        let matches = if may_be_folder { covers } else { matches_glob };
        given(&self.path, |globs| {
            Verdict::of(path, |path| globs.matches_by(|it| matches(it, path)))
        })
    }

    /// The cheap keys come first.
    fn judge_file(&self, changed: FileInChange, view: EventView) -> Verdict {
        let file = changed.file();
        let (before, after) = (file.before(), file.after());
        let path = Some(file.path()).filter(|path| !path.is_empty());
        let has_only = |side, regexes: &Regexes| {
            Verdict::of(changed.matches_only_in(side, regexes), |lines| !lines.is_empty())
        };
        Verdict::from(!file.is_undone())
            .and(|| self.judge_path(path, *before == Content::Unknown && *after == Content::Absent))
            .and(|| given(&self.kinds, |kinds| judge_kind(file, kinds)))
            .and(|| given(&self.lines_over, |limit| grows_past(changed, *limit)))
            .and(|| {
                given(&self.gained, |regexes| {
                    Verdict::from(*after != Content::Absent).and(|| has_only(Side::After, regexes))
                })
            })
            .and(|| {
                given(&self.removed, |regexes| {
                    Verdict::from(*before != Content::Absent)
                        .and(|| has_only(Side::Before, regexes).unless_hidden(file.is_partial()))
                })
            })
            .and(|| {
                given(&self.was, |it| {
                    Verdict::from(*before != Content::Absent).and(|| holds(before, it))
                })
            })
            .and(|| given(&self.file, |regexes| holds(after, regexes)))
            .and(|| given(&self.written, |regexes| judge_written(file, view, regexes)))
    }

    /// The lines that make it describe `file`; none if it is about the whole file.
    pub(super) fn lines_in(&self, file: FileInChange) -> Vec<(Side, usize)> {
        let sides = [(Side::After, &self.gained), (Side::Before, &self.removed)];
        let lines = sides.into_iter().filter_map(|(side, regexes)| {
            Some(
                file.matches_only_in(side, regexes.as_ref()?)?
                    .into_iter()
                    .map(move |it| (side, it)),
            )
        });
        lines.flatten().collect()
    }

    /// The path and text of the first write that matches, and where in that text.
    pub(super) fn find<'a>(&self, event: &'a Event) -> Option<(&'a str, &'a str, usize)> {
        let mut writes = named(event).filter(|it| self.judge_named(it) == Verdict::Yes);
        writes.find_map(|Named { path, text, .. }| {
            let text = text.unwrap_or_default();
            let at = self.gained.as_ref().map_or(Some(0), |regexes| regexes.find(text))?;
            Some((path.unwrap_or_default(), text, at))
        })
    }

    pub(super) fn triggers(&self) -> Vec<Trigger> {
        match &self.path {
            Some(globs) => globs.alternatives().map(trigger).collect(),
            None => vec![Trigger::of_kind(EventKind::Write)],
        }
    }
}

/// A key that is not given holds.
fn given<T>(key: &Option<T>, judge: impl FnOnce(&T) -> Verdict) -> Verdict {
    key.as_ref().map_or(Verdict::Yes, judge)
}

/// The verdict of a key that compares a file, when none is in view.
pub(super) fn without_a_file(view: EventView) -> Verdict {
    let event = view.event;
    let has_steps = event.as_call().is_some_and(|call| !call.steps.is_empty());
    let may_write = has_steps || !event.writes().is_empty() || hides_commands(event);
    Verdict::No.unless_hidden(may_write && view.effect.is_none())
}

/// All that a call writes, moves or deletes, but for what it only puts back as it was.
fn named(event: &Event) -> impl Iterator<Item = Named<'_>> {
    let call = event.as_call();
    let files =
        move || call.and_then(|it| it.predicted.as_ref()).into_iter().flat_map(Change::files);
    let written = event.writes().iter().filter(move |write| {
        !files().any(|file| file.is_undone() && Some(file.path()) == write.path.as_deref())
    });
    let written = written.map(|write| Named {
        path: write.path.as_deref(),
        text: write.content.as_deref(),
        may_be_folder: false,
    });
    let steps = call.into_iter().filter(|it| it.predicted.is_none()).flat_map(|it| &it.steps);
    let others = steps.map(|step| (&*step.path, true)).chain(
        files()
            .filter(|it| !it.is_undone())
            .map(|it| (it.path(), *it.before() == Content::Unknown)),
    );
    let others =
        others.filter(|(path, _)| !path.is_empty() && event.written_paths().all(|it| it != *path));
    written.chain(others.map(|(path, may_be_folder)| Named {
        path: Some(path),
        text: None,
        may_be_folder,
    }))
}

fn judge_kind(file: &FileChange, kinds: &[ChangeKind]) -> Verdict {
    Verdict::from(!file.before().is_same_as(file.after()))
        .and(|| Verdict::of(file.kind(), |kind| kinds.contains(&kind)))
}

fn grows_past(changed: FileInChange, limit: usize) -> Verdict {
    let file = changed.file();
    let [before, after] = [file.before(), file.after()].map(|it| Some(it.as_text()?.line_count()));
    Verdict::of(after, |after| after > limit)
        .and(|| Verdict::of(before.zip(after), |(before, after)| after > before))
        .and(|| Verdict::from(!changed.is_renamed_without_growing()))
}

/// A file that is not there neither has nor lacks a text, so deleting it does not break `not = { file = … }`.
fn holds(content: &Content, regexes: &Regexes) -> Verdict {
    match content {
        Content::Text(text) => regexes.is_in(text).into(),
        _ => Verdict::Unknown,
    }
}

/// Afterwards no call shows the text, and all of the file may have been written.
fn judge_written(file: &FileChange, view: EventView, regexes: &Regexes) -> Verdict {
    let is_own = |path: Option<&str>| path.unwrap_or_default() == file.path();
    let mut writes = view.event.writes().iter().filter(|it| is_own(it.path.as_deref())).peekable();
    if view.effect.is_some() || writes.peek().is_none() {
        return holds(file.after(), regexes);
    }
    Verdict::any(writes.map(|it| Verdict::of(it.content.as_deref(), |text| regexes.matches(text))))
}

fn trigger(glob: &str) -> Trigger {
    // `~` cannot be a trigger word, because an event may give the same path in absolute form.
    let folder = glob.split_once('/').filter(|(folder, _)| is_literal(folder) && *folder != "~");
    let words = [
        Some(EventKind::Write.mark()),
        folder.map(|_| folder_word(glob)),
        extension_word(glob).filter(|extension| is_literal(extension)),
    ];
    Trigger::of_words(words.into_iter().flatten())
}
