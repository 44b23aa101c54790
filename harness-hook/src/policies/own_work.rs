//! Keeps the journal from which [`crate::stake`] tells the session's own work from anyone else's.
//!
//! This runs around every call that may write, so it starts no process and lists no folder. It
//! looks only at the files that the call names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use harness_adapters::port::Moment;
use harness_core::event::path::normalize;
use harness_core::event::{Action, Call, Edit, Event, Status, key};
use harness_core::shell::internal::{Value, Writer, inline_programs};
use harness_core::shell::{Command, Script};
use harness_project::paths::real;
use harness_project::state::writes::{Mark, Version, path_key};

use super::autonomy;
use crate::context::HookContext;
use crate::grade::Place;
use crate::opinion::Opinions;
use crate::stake::is_move;

/// How many of the files that a call shows to be written are noted.
const MOST_WRITTEN: usize = 256;
/// How many other words of a line are tried as paths.
const MOST_WORDS: usize = 32;
const LONGEST_WORD: usize = 512;

/// Flags with which programs rewrite files.
const REWRITING_FLAGS: [&str; 4] = ["-i", "--in-place", "--write", "--fix"];

pub(super) fn note(context: &HookContext) -> Opinions {
    // Under an untrusted project that switches the stance off, the user's install still asks.
    if autonomy::variant(context).is_some() || context.project.only_tightens {
        // A mark that is lost only makes the guard ask more.
        let _ = mark(context).map(|mark| mark.append(&context.session));
    }
    Ok(Vec::new())
}

/// `None` for a call that writes nothing.
fn mark(context: &HookContext) -> Option<Mark> {
    let hook = &context.hook;
    let call = hook.call_or_event().and_then(Event::as_call)?;
    let (signature, creates, moves, paths) = match &call.action {
        Action::Read | Action::Spawn { .. } => return None,
        // An edit may fail because a person has just changed the file.
        Action::Edit if hook.status == Status::Failed => return None,
        Action::Other => (key(&[&call.tool]), true, false, BTreeSet::new()),
        Action::Edit => {
            let written = call.writes.iter().filter_map(|write| write.path.as_deref());
            let written = Vec::from_iter(written.take(MOST_WRITTEN));
            let moves = call.steps.iter().any(|step| matches!(step.edit, Edit::CopyOf(_)));
            let paths = written.iter().map(|path| edited_file(path, call, context));
            (key(&written), false, moves, paths.collect())
        }
        Action::Shell { line, script } => {
            let commands = script.commands().iter().enumerate();
            let writers = commands.filter(|(index, it)| {
                script.writer(*index) != Writer::Nothing || it.is_git(&["init"])
            });
            let writers = Vec::from_iter(writers.map(|(_, command)| command));
            if writers.is_empty() && script.writes().is_empty() {
                return None;
            }
            let moves = writers.iter().any(|command| is_move(command));
            let creates = !writers.iter().any(|command| may_rewrite(command));
            (key(&[line]), creates, moves, named_files(script, &writers, context.place()))
        }
    };
    let files = paths.iter().map(|path| real(path)).filter_map(|path| {
        let version = match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Some(Version::of(&path, &metadata)),
            // A file that appears here later is the call's work, unless it may have been moved in.
            Err(_) if !moves => None,
            _ => return None,
        };
        Some((path_key(&path), version))
    });
    Some(Mark {
        is_end: hook.moment == Moment::AfterTool,
        id: hook.call_id.as_deref().map(|id| key(&[id])),
        signature,
        creates,
        files: files.collect(),
        ..Mark::default()
    })
}

/// The file that an edit writes. `path` is the same in every worktree, so the call's input says which is meant.
pub(super) fn edited_file(path: &str, call: &Call, context: &HookContext) -> PathBuf {
    let root = &context.project.root;
    let cwd = context.hook.cwd.as_ref().unwrap_or(root);
    let fields = call.input.as_object().into_iter().flat_map(|fields| fields.values());
    let texts = fields.chain([&call.input]).filter_map(|field| field.as_str());
    let spellings = texts.flat_map(|text| {
        let patch = text.trim_start().starts_with("*** ").then(|| text.lines());
        let headers = patch.into_iter().flatten().filter_map(|line| line.strip_prefix("*** "));
        let named = headers.filter_map(|header| Some(header.split_once(": ")?.1));
        named.chain((!text.contains(['\n', ' ']) || text.starts_with('/')).then_some(text))
    });
    let name = path.rsplit('/').next().unwrap_or(path);
    let files = spellings.filter(|it| it.ends_with(name));
    let mut files = files.map(|spelling| normalize(&cwd.join(spelling)));
    files.find(|file| file.ends_with(path)).unwrap_or_else(|| root.join(path))
}

/// The files that the line writes, and the words of its `writers` that could name one, as in `gofmt -w a.go`.
fn named_files(script: &Script, writers: &[&Command], place: &Place) -> BTreeSet<PathBuf> {
    let words = writers.iter().flat_map(|command| {
        let quoted = inline_programs(command).flat_map(|code| code.split(['\'', '"']));
        let quoted = quoted.filter(|word| word.contains(['.', '/']) && !word.contains(['(', '\n']));
        // `sed -i.bak` leaves a copy beside each file.
        let suffix = command.flag_values(&["-i"]).find(|suffix| suffix.starts_with('.'));
        let backups = command.operands().filter_map(move |it| Some(format!("{it}{}", suffix?)));
        let others = quoted.map(str::to_owned).chain(backups).map(Value::literal);
        let words = command.operand_values().filter(|it| it.text.len() <= LONGEST_WORD).cloned();
        words.chain(others).filter_map(|word| place.absolute(&command.locate(&word)))
    });
    let written = script.writes().iter().filter_map(|write| {
        let path = write.path.as_deref()?;
        Some(match path.strip_prefix("~/") {
            Some(rest) => place.home.as_ref()?.join(rest),
            None => place.cwd.as_ref().or(place.root.as_ref())?.join(path),
        })
    });
    written.take(MOST_WRITTEN).chain(words.take(MOST_WORDS)).collect()
}

/// Whether the command may put a new file in an old one's place, so that a person's file looks newly born.
fn may_rewrite(command: &Command) -> bool {
    let is_formatting = |word: &str| {
        let mut pieces = word.split(|it: char| !it.is_ascii_alphabetic());
        !word.contains(' ') && pieces.any(|piece| piece.ends_with("fmt") || piece == "format")
    };
    is_move(command)
        || command.is_git(&["stash"])
        || command.has_any_flag(&REWRITING_FLAGS)
        || [command.program()].into_iter().chain(command.operands().take(2)).any(is_formatting)
}
