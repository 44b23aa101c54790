//! What a line does to each file, in order, as far as it shows that exactly.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, Context};
use crate::edit::{Edit, Step};
use crate::shell::command::{Command, base_name};
use crate::shell::value::{Stream, Value};
use crate::shell::{location, opened};
use crate::text::is_listed;

/// The options of `patch` and `git apply` that do not change what a diff does.
const PLAIN_PATCH_OPTIONS: &str = "-s -f -N -u -t -l -v -3 -i --silent --quiet --force --forward --batch \
    --no-backup-if-mismatch --verbose --index --3way --unidiff-zero --whitespace --ignore-whitespace";

/// The steps so far.
#[derive(Default)]
pub(super) struct Steps {
    /// A write without an edit is one that is best known by the text that it shows.
    list: Vec<(String, Option<Edit>)>,
    /// Each path in the list, and whether only a second walk over the same text has found it.
    paths: BTreeMap<String, bool>,
    /// The folders that the line makes, which the disk cannot tell of.
    folders: BTreeSet<String>,
}

impl Steps {
    /// A write without an edit gets no step, unless other steps would then seem to be all that happens to its file.
    pub(super) fn finish(self) -> Vec<Step> {
        let mut needed = BTreeSet::new();
        if self.list.iter().any(|(_, edit)| edit.is_none()) {
            for (path, edit) in &self.list {
                needed.extend(edit.as_ref().map(|_| path.clone()));
                if let Some(Edit::CopyOf(source)) = edit {
                    needed.insert(plain(source).to_owned());
                }
            }
        }
        let steps = self.list.into_iter().filter_map(|(path, edit)| {
            let edit = edit.or_else(|| needed.contains(&path).then_some(Edit::Hidden))?;
            Some(Step { path, edit })
        });
        steps.collect()
    }
}

/// The edit that puts `content` in a file.
pub(super) fn filling(content: Option<&Stream>, appends: bool, context: &Context) -> Option<Edit> {
    match content.and_then(Stream::exact_text) {
        Some(text) if !appends => Some(Edit::Set(text.to_owned())),
        Some(text) if !context.is_repeated => Some(Edit::Append(text.to_owned())),
        // Whatever an append shows is new to the file.
        _ if appends && content.and_then(Stream::text).is_some() => None,
        _ => Some(Edit::Hidden),
    }
}

impl Analysis {
    pub(super) fn step(&mut self, path: &str, edit: Option<Edit>, context: &Context) {
        let is_local_file =
            |path: &&str| !context.is_remote && !path.is_empty() && !path.starts_with("/dev/");
        let Some(path) = location::spelled(path).filter(is_local_file) else { return };
        if self.budget.gap.is_some() {
            return;
        }
        let is_second_walk = context.is_second_reading || context.is_second_round;
        let is_new = *self.steps.paths.entry(plain(path).to_owned()).or_insert(is_second_walk);
        if is_new || !is_second_walk {
            self.steps.list.push((plain(path).to_owned(), edit));
        }
    }

    /// Records the steps of a command that no [write](crate::shell::FileWrite) stands for.
    pub(super) fn record_steps(&mut self, command: &Command, context: &Context) {
        let has = |flags: &[&str]| command.has_any_flag(flags);
        let operands = || command.operand_values().filter(|operand| !operand.text.is_empty());
        match (command.program(), command.operands().next()) {
            _ if command.is_a_script() && !command.reading.has("interpreter") => {}
            ("rm" | "unlink" | "shred" | "trash" | "trash-put" | "rimraf", _) => {
                operands().for_each(|it| self.step(&command.join(it), Some(Edit::Delete), context));
            }
            ("git", _) if has(&["--cached", "-n", "--dry-run"]) => {}
            ("git", Some("rm")) => operands()
                .skip(1)
                .for_each(|it| self.step(&command.join(it), Some(Edit::Delete), context)),
            ("git", Some("mv")) => self.copy_steps(command, operands().skip(1).collect(), context),
            ("cp" | "mv", _) => self.copy_steps(command, operands().collect(), context),
            ("mkdir", _) => {
                self.steps.folders.extend(operands().map(|it| plain(&command.join(it)).to_owned()));
            }
            ("apply_patch" | "applypatch", _) => {
                let argument = command.details.arguments.first().cloned().map(Stream::shown);
                let patch = argument.as_ref().or(command.details.input.as_deref());
                let steps = patch.and_then(Stream::exact_text).and_then(Step::of_envelope);
                self.steps_from(command, steps.unwrap_or_default(), context);
            }
            ("deno", Some("eval")) => {
                self.inline_steps(command, command.operands().last(), context)
            }
            ("bun", code) if has(&["-e", "--eval"]) => self.inline_steps(command, code, context),
            _ if command.reading.has("interpreter") => {
                let code = command.details.code.as_deref().and_then(Stream::text);
                self.inline_steps(command, code, context);
            }
            _ => {}
        }
    }

    /// Records the steps of `diff`, and says whether they are all that `patch` or `git apply` would do with it.
    pub(super) fn patch_steps(
        &mut self,
        command: &Command,
        diff: &Stream,
        strip: usize,
        context: &Context,
    ) -> bool {
        let is_plain = |(flag, is_global): (&str, bool)| {
            is_global
                || flag.strip_prefix("-p").is_some_and(|count| count.parse::<u8>().is_ok())
                || is_listed(flag, PLAIN_PATCH_OPTIONS)
        };
        // An operand of `patch` is the file to change, whichever the diff names.
        let names_a_target = command.program() == "patch"
            && command.operands().count() > command.flag_values(&["-i"]).count();
        let steps = diff.exact_text().and_then(|text| Step::of_diff(text, strip));
        let steps = steps.filter(|_| !names_a_target && command.flag_names().all(is_plain));
        steps.map(|steps| self.steps_from(command, steps, context)).is_some()
    }

    fn inline_steps(&mut self, command: &Command, code: Option<&str>, context: &Context) {
        self.steps_from(command, code.map(opened::steps).unwrap_or_default(), context);
    }

    /// Records steps whose paths start from where `command` runs.
    fn steps_from(&mut self, command: &Command, steps: Vec<Step>, context: &Context) {
        for Step { path, mut edit } in steps {
            if let Edit::CopyOf(source) = &mut edit {
                *source = location::join(&command.directory, source);
            }
            if self.budget.spend(command.directory.len()) {
                self.step(&location::join(&command.directory, &path), Some(edit), context);
            }
        }
    }

    fn copy_steps(&mut self, command: &Command, mut sources: Vec<&Value>, context: &Context) {
        let has = |flags: &[&str]| command.has_any_flag(flags);
        let directory = command.values_of(&["-t", "--target-directory"]).pop();
        let Some(written) = directory.as_ref().or_else(|| sources.pop()) else { return };
        let target = command.join(written);
        let is_folder = directory.is_some()
            || sources.len() > 1
            || matches!(base_name(&written.text), "" | "." | ".." | "~");
        // A folder that is copied merges with one of its name, so only the disk can say where it goes.
        let names_the_copy = self.steps.folders.contains(plain(&target))
            || is_folder && !has(&["-r", "-R", "-a", "--recursive", "--archive"]);
        let is_plain = !has(&["-T", "-s", "-u", "--no-target-directory", "--parents", "--update"]);
        for source in sources {
            let mut source = command.join(source);
            if source.ends_with("/.") {
                source.replace_range(source.len() - 1.., "*");
            }
            let name = base_name(plain(&source));
            let path = match names_the_copy && !name.contains(['*', '?']) {
                true => location::join(&target, name),
                false => target.clone(),
            };
            if plain(&path) == plain(&source) {
                continue;
            }
            let edit = match location::spelled(&source).filter(|_| is_plain) {
                Some("/dev/null") => Edit::Set(String::new()),
                Some(source) if !source.starts_with("/dev/") => Edit::CopyOf(source.to_owned()),
                _ => Edit::Hidden,
            };
            self.step(&path, Some(edit), context);
            if command.program() != "cp" {
                self.step(&source, Some(Edit::Delete), context);
            }
        }
    }
}

/// One spelling for `./a`, `a/` and `a`.
fn plain(path: &str) -> &str {
    let plain = path.trim_end_matches('/').trim_start_matches("./");
    if plain.is_empty() || plain.starts_with(['~', '/']) && path.starts_with('.') {
        path
    } else {
        plain
    }
}
