//! The files that a line writes, by redirect or through a program that names them.

use std::sync::Arc;

use super::steps::filling;
use super::{Analysis, Context};
use crate::edit::Edit;
use crate::shell::command::{Command, base_name};
use crate::shell::gap::STEP;
use crate::shell::inline::{inline_programs, looks_like_a_write};
use crate::shell::location::{self, Location, Overwrite};
use crate::shell::script::FileWrite;
use crate::shell::syntax::{Node, Redirect, Stage};
use crate::shell::value::{Origin, Stream, Value};
use crate::shell::{diff, parse, sed};

/// Stands for every descriptor that `exec` has opened, since a line often names one by a variable.
const DESCRIPTORS: &str = "/dev/fd/*";

impl Analysis {
    /// Walks a stage's node with its redirects applied.
    pub(super) fn redirected(&mut self, stage: &Stage, outer: &Context) -> Stream {
        if stage.redirects.is_empty() {
            return self.node(&stage.node, outer);
        }
        let mut context = outer.clone();
        let (mut targets, mut is_sent_elsewhere) = (Vec::new(), false);
        for redirect in &stage.redirects {
            match redirect {
                Redirect::Write { target, is_stdout, .. }
                | Redirect::Copy { target, is_stdout } => {
                    let target = self.value(target, outer);
                    let is_descriptor =
                        target.text.bytes().all(|it| it.is_ascii_digit() || it == b'-');
                    if !(is_descriptor && matches!(redirect, Redirect::Copy { .. })) {
                        let appends = matches!(redirect, Redirect::Write { keeps_text: true, .. });
                        targets.push((self.in_directory(&target), *is_stdout, appends));
                    }
                    is_sent_elsewhere |= *is_stdout && (is_descriptor || is_terminal(&target.text));
                }
                _ => context.input = self.input(redirect, outer),
            }
        }
        let is_diverted =
            targets.iter().any(|(path, is_stdout, _)| *is_stdout && !is_terminal(path));
        context.is_captured |= is_diverted;
        context.is_redirected_to_file |= targets.iter().any(|(path, ..)| names_a_file(path));
        let has_rivals = targets.iter().filter(|(_, is_stdout, _)| *is_stdout).count() > 1;
        let mut output =
            self.node(&stage.node, &context).approximate_if(is_sent_elsewhere || has_rivals);
        // `$(<file)` is the file's text.
        if let (Node::Simple { words, .. }, [Redirect::Read(_)]) =
            (&stage.node, &stage.redirects[..])
            && words.is_empty()
        {
            output = Stream::hidden(Origin::Local);
            output.value.sources = context.input.as_ref().map_or(0, |input| input.value.sources);
        }
        if matches!(&stage.node, Node::Simple { words, .. } if words.len() == 1)
            && self.script.commands.last().is_some_and(|command| command.program() == "exec")
            && let Some(input) = context.input
        {
            self.remember(DESCRIPTORS, input);
        }
        let diverted = is_diverted.then(|| Arc::new(std::mem::take(&mut output)));
        for (path, is_stdout, appends) in
            targets.into_iter().filter(|(path, ..)| names_a_file(path))
        {
            let content = diverted.clone().filter(|_| is_stdout);
            self.script.redirects.push(Location::new(&path));
            if !appends {
                let text = content.as_ref().and_then(|content| content.text());
                let is_empty = text.is_some_and(|text| text.trim().is_empty());
                self.script.overwrites.push(Overwrite { location: Location::new(&path), is_empty });
            }
            self.step(&path, filling(content.as_deref(), appends, outer), outer);
            self.write(path, content);
        }
        output
    }

    fn input(&mut self, redirect: &Redirect, context: &Context) -> Option<Arc<Stream>> {
        let text = match redirect {
            Redirect::Read(path) => {
                let path = self.value(path, context);
                let path = self.in_directory(&path);
                if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") {
                    return Some(Arc::new(Stream::hidden(Origin::Download)));
                }
                let is_descriptor =
                    |it: char| it.is_ascii_digit() || location::UNKNOWN.contains(it);
                let opened = self.opened().filter(|_| base_name(&path).chars().all(is_descriptor));
                let written = self.files.get(key(&path)).cloned().or(opened);
                return Some(self.redirected_input(&path, written));
            }
            Redirect::HereString(word) => {
                let mut text = self.value(word, context);
                text.push_str("\n");
                text
            }
            Redirect::Heredoc { body, expands } => match body.get() {
                Some(body) if !self.budget.spend(body.len()) => return None,
                Some(body) if *expands => {
                    let parsed = parse::heredoc(body, &mut self.budget);
                    self.unread.extend(parsed.mistake.map(|mistake| (mistake, body.clone())));
                    self.value(&parsed.tree, context)
                }
                body => Value::literal(body.cloned().unwrap_or_default()),
            },
            Redirect::Write { .. } | Redirect::Copy { .. } => return None,
        };
        Some(Arc::new(Stream::shown(text)))
    }

    fn in_directory(&mut self, path: &Value) -> String {
        let directory = self.scope.directory(&mut self.choices);
        self.budget.spend(directory.len());
        location::join(&directory, path.path())
    }

    /// What the line has put at `path`, where `-` is the command's input.
    pub(super) fn file(&self, command: &Command, path: &Value) -> Option<Arc<Stream>> {
        match path.path() {
            "-" | "/dev/stdin" | "/dev/fd/0" => command.details.input.clone(),
            _ if self.files.is_empty() => None,
            name => {
                let written = self.files.get(key(&command.join(path))).cloned();
                written.or_else(|| self.opened().filter(|_| name.contains("/fd/")))
            }
        }
    }

    /// What the descriptors that `exec` has opened hold.
    pub(super) fn opened(&self) -> Option<Arc<Stream>> {
        self.files.get(DESCRIPTORS).cloned()
    }

    pub(super) fn record_writes(&mut self, command: &Command, context: &Context) {
        let operands = || command.operand_values().cloned().collect();
        let (paths, content): (Vec<Value>, _) = match command.program() {
            "tee" | "sponge" => (operands(), command.details.input.clone()),
            "touch" | "truncate" => (operands(), no_text()),
            "patch" => {
                return self.record_patch(command, command.values_of(&["-i", "--input"]), context);
            }
            "git" if matches!(command.operands().next(), Some("apply" | "am")) => {
                return self.record_patch(
                    command,
                    command.operand_values().skip(1).cloned().collect(),
                    context,
                );
            }
            "cp" | "mv" | "install" | "ln" => return self.record_copies(command, context),
            "sed" | "gsed" if command.has_any_flag(&["-i", "--in-place"]) => {
                return self.record_edits(command, context);
            }
            "perl" | "ruby" if command.has_flag("-i") => (operands(), None),
            "dd" => {
                let outputs = command.operand_values().filter(|it| it.text.starts_with("of="));
                let source = command.operand_values().find(|it| it.text.starts_with("if="));
                let source = source.map_or(Value::literal("-"), |it| it.tail("if=".len()));
                (outputs.map(|it| it.tail("of=".len())).collect(), self.file(command, &source))
            }
            "sort" | "shuf" => (command.values_of(&["-o", "--output"]), None),
            "uniq" => (command.operand_values().skip(1).cloned().collect(), None),
            "curl" | "wget" => {
                (downloads(command), Some(Arc::new(Stream::hidden(Origin::Download))))
            }
            _ if inline_programs(command).any(looks_like_a_write) => {
                (vec![Value::unknown("")], None)
            }
            _ => return,
        };
        for path in paths.iter().filter(|path| path.text != "-") {
            let edit = match command.program() {
                _ if self.budget.gap.is_some() => None,
                "tee" | "sponge" => {
                    let appends = command.has_any_flag(&["-a", "--append"]);
                    filling(content.as_deref(), appends, context)
                }
                "touch" => Some(Edit::Append(String::new())),
                "truncate" if command.flag_values(&["-s", "--size"]).eq(["0"]) => {
                    Some(Edit::Set(String::new()))
                }
                _ => Some(Edit::Hidden),
            };
            self.step(&command.join(path), edit, context);
            self.write(command.join(path), content.clone());
        }
    }

    fn record_copies(&mut self, command: &Command, context: &Context) {
        let mut sources: Vec<&Value> = command.operand_values().collect();
        let directory = command.values_of(&["-t", "--target-directory"]).pop();
        let Some(target) = directory.as_ref().or_else(|| sources.pop()) else { return };
        let is_directory = directory.is_some()
            || sources.len() > 1
            || matches!(base_name(&target.text), "" | "." | ".." | "~");
        let target = command.join(target);
        for source in sources {
            let name = base_name(source.path().trim_end_matches('/'));
            let path = if is_directory { location::join(&target, name) } else { target.clone() };
            // A link, or a file that moves within the tree, adds no text to it.
            let stays = command.program() == "mv"
                && source.is_known()
                && !command.join(source).starts_with(['/', '~', '.']);
            let known = self.file(command, source);
            if matches!(command.program(), "install" | "ln") {
                self.step(&path, Some(Edit::Hidden), context);
            }
            self.write(
                path,
                known.or_else(|| no_text().filter(|_| stays || command.program() == "ln")),
            );
        }
    }

    /// `diffs` names the files that hold the patch; with none, it is the command's input.
    fn record_patch(&mut self, command: &Command, mut diffs: Vec<Value>, context: &Context) {
        if command.has_any_flag(&[
            "--check",
            "--stat",
            "--numstat",
            "--summary",
            "--dry-run",
            "--abort",
            "--continue",
            "--skip",
        ]) && !command.has_flag("--apply")
            || command.has_flag("--cached")
        {
            return;
        }
        let strip =
            command.arguments().find_map(|argument| argument.strip_prefix("-p")?.parse().ok());
        let strip =
            strip.unwrap_or(if command.program() == "git" { 1 } else { usize::from(u8::MAX) });
        if diffs.is_empty() {
            diffs.push(Value::literal("-"));
        }
        for source in diffs {
            let shown = self.file(command, &source);
            let changes = shown
                .as_ref()
                .and_then(|diff| diff.text())
                .map(|text| diff::changes(text, strip))
                .unwrap_or_default();
            let is_exact =
                shown.as_ref().is_some_and(|it| self.patch_steps(command, it, strip, context));
            if changes.is_empty() || shown.is_some_and(|diff| diff.hides_text()) {
                self.write(location::UNKNOWN.to_owned(), None);
            }
            for (path, added) in changes {
                let path = command.join(&Value::literal(path));
                if !is_exact {
                    self.step(&path, None, context);
                }
                self.write(path.clone(), Some(Arc::new(Stream::shown(Value::literal(added)))));
                // What a patch adds is not the file's text, so it must not be read back as a script.
                self.files.remove(key(&path));
            }
        }
    }

    fn record_edits(&mut self, command: &Command, context: &Context) {
        let (programs, files) = sed::programs_and_files(command);
        let replacements: Vec<_> =
            programs.iter().flat_map(|it| sed::read(&it.text).new_text).collect();
        let content = (!programs.is_empty() && programs.iter().all(Value::is_known)
            || !replacements.is_empty())
        .then(|| Arc::new(Stream::shown(Value::literal(replacements.join("\n")))));
        let edits = sed::edits(command, &programs, &replacements);
        for file in files {
            let path = command.join(file);
            if edits.is_empty() {
                self.step(&path, None, context);
            }
            edits.iter().for_each(|edit| self.step(&path, Some(edit.clone()), context));
            self.write(path.clone(), content.clone());
            // The replacement is not the file's text, so it must not be read back as a script.
            self.files.remove(key(&path));
        }
    }

    fn write(&mut self, path: String, content: Option<Arc<Stream>>) {
        let size = content.as_ref().map_or(0, |content| content.value.size());
        if !names_a_file(&path) || !self.budget.spend(size + path.len() + STEP) {
            return;
        }
        self.script.writes.push(FileWrite {
            path: location::spelled(&path).map(str::to_owned),
            content: content.as_ref().and_then(|content| content.text()).map(str::to_owned),
        });
        let Some(content) = content else { return };
        if content.text().is_some() && content.hides_text() {
            self.script.writes.push(FileWrite {
                path: location::spelled(&path).map(str::to_owned),
                content: None,
            });
        }
        self.remember(key(&path), content);
    }

    fn remember(&mut self, path: &str, content: Arc<Stream>) {
        // Keeping the earlier text covers `>>`, and a branch in which this write does not happen.
        let Some(earlier) = self.files.get_mut(path) else {
            self.files.insert(path.to_owned(), content);
            return;
        };
        if Arc::get_mut(earlier).is_some() || self.budget.spend(earlier.value.size()) {
            Arc::make_mut(earlier).append(Arc::unwrap_or_clone(content));
            Arc::make_mut(earlier).is_approximate = true;
        }
    }
}

fn no_text() -> Option<Arc<Stream>> {
    Some(Arc::default())
}

/// The files that `curl` or `wget` saves to.
fn downloads(command: &Command) -> Vec<Value> {
    let is_curl = command.program() == "curl";
    let named =
        command.values_of(if is_curl { &["-o", "--output"] } else { &["-O", "--output-document"] });
    if !named.is_empty() || is_curl && !command.has_any_flag(&["-O", "--remote-name"]) {
        return named;
    }
    let names =
        command.operand_values().map(|url| url.tail(url.text.len() - base_name(&url.text).len()));
    names.filter(|name| !name.text.is_empty()).collect()
}

fn key(path: &str) -> &str {
    path.trim_start_matches("./")
}

fn is_terminal(path: &str) -> bool {
    matches!(path, "/dev/stdout" | "/dev/stderr" | "/dev/tty")
}

fn names_a_file(path: &str) -> bool {
    let descriptor = path.strip_prefix("/dev/fd/").and_then(|number| number.parse::<u32>().ok());
    path != "/dev/null" && !is_terminal(path) && descriptor.is_none()
}
