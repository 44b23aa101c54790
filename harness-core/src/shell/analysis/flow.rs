//! Follows exit statuses through a line, to learn which commands must have succeeded at each point.

use std::mem::take;

use crate::shell::command::{Command, Relation};
use crate::shell::dialect::Dialect;
use crate::shell::success::{Doubt, Known, Successes};
use crate::text::is_listed;

/// Programs whose status does not tell how the commands that they run ended.
const HIDE_STATUS: &str =
    "find fd fdfind git rsync scp sftp tar nc ncat netcat script watch entr watchexec";
/// Programs that leave what they run to go on alone.
const DETACH: &str = "nohup setsid tmux screen at batch systemd-run Start-Process";

/// The state of the walk.
pub(super) struct Flow {
    pub(super) successes: Successes,
    /// How what was walked last can end.
    pub(super) now: Outcome,
    /// The paths on which the shell has exited with status 0.
    exited: Option<Path>,
    /// The paths on which the function has returned.
    returned: Outcome,
    /// How many background jobs the shell has not waited for.
    jobs: usize,
    /// A job outlives the shell that started it.
    is_detached: bool,
}

/// The ways in which something can end. `None` is one that cannot happen.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    success: Option<Path>,
    failure: Option<Path>,
}

/// What holds however a point was reached.
#[derive(Clone, Copy, Default)]
struct Path {
    known: Known,
    options: Options,
}

/// The shell's options that are certainly on.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    errexit: bool,
    pipefail: bool,
}

/// What a subshell leaves as it was.
pub(super) struct OuterShell {
    start: Option<Path>,
    exited: Option<Path>,
    returned: Outcome,
    jobs: usize,
}

impl Default for Flow {
    fn default() -> Flow {
        Flow {
            successes: Successes::default(),
            now: Outcome::any(Some(Path::default())),
            exited: None,
            returned: Outcome::default(),
            jobs: 0,
            is_detached: false,
        }
    }
}

impl Outcome {
    fn any(path: Option<Path>) -> Outcome {
        Outcome { success: path, failure: path }
    }

    /// Goes on only after a success, and returns the rest.
    pub(super) fn keep_success(&mut self) -> Outcome {
        Outcome { success: None, failure: self.failure.take() }
    }

    /// Goes on only after a failure, and returns the rest.
    pub(super) fn keep_failure(&mut self) -> Outcome {
        Outcome { success: self.success.take(), failure: None }
    }

    pub(super) fn negate(&mut self) {
        std::mem::swap(&mut self.success, &mut self.failure);
    }

    /// Under `set -e`, nothing follows a failure.
    pub(super) fn exit_on_error(&mut self) {
        self.failure.take_if(|path| path.options.errexit);
    }
}

impl Flow {
    /// Adds another way of getting here.
    pub(super) fn join(&mut self, other: Outcome) {
        self.now = self.either(self.now, other);
    }

    /// Something runs that may succeed or fail, whatever came before. Returns what did.
    pub(super) fn forget_status(&mut self) -> Outcome {
        let path = self.path();
        std::mem::replace(&mut self.now, Outcome::any(path))
    }

    /// Something may run at any time, so nothing is known before it. Returns the state until now.
    pub(super) fn forget_all(&mut self) -> Outcome {
        std::mem::replace(&mut self.now, Outcome::any(Some(Path::default())))
    }

    pub(super) fn known(&self) -> Known {
        self.path().unwrap_or_default().known
    }

    /// What is known if the shell ends here with status 0.
    pub(super) fn known_on_success(&self) -> Known {
        self.final_success().unwrap_or_default().known
    }

    pub(super) fn has_background_job(&self) -> bool {
        self.is_detached || self.jobs > 0
    }

    pub(super) fn start_job(&mut self, before: Outcome) {
        self.now = before;
        self.forget_status();
        self.jobs += 1;
    }

    pub(super) fn set_options(&mut self, options: Options) {
        self.now = Outcome::any(self.path().map(|path| Path { options, ..path }));
    }

    /// Whether the shell may have run `exit` with status 0.
    pub(super) fn may_have_exited(&self) -> bool {
        self.exited.is_some()
    }

    /// A trap may turn any status into 0.
    pub(super) fn exit_at_any_time(&mut self) {
        self.exited = Some(Path::default());
    }

    /// Ends a pipeline that began at `start`, given how each stage before the last ended.
    pub(super) fn end_pipeline(&mut self, start: Outcome, stages: &[Outcome]) {
        let start = self.common(start.success, start.failure).unwrap_or_default();
        for stage in stages.iter().filter(|_| start.options.pipefail) {
            self.now.success = self.now.success.zip(stage.success).map(|(mut path, stage)| {
                for command in Vec::from_iter(self.successes.since(start.known, stage.known)) {
                    path.known = self.successes.add(path.known, command);
                }
                path
            });
        }
    }

    pub(super) fn has_pipefail(&self) -> bool {
        self.path().is_some_and(|path| path.options.pipefail)
    }

    pub(super) fn enter_subshell(&mut self) -> OuterShell {
        let Flow { exited, returned, jobs, .. } = self;
        let (exited, returned, jobs) = (take(exited), take(returned), take(jobs));
        OuterShell { start: self.path(), exited, returned, jobs }
    }

    pub(super) fn leave_subshell(&mut self, outer: OuterShell) {
        let success = self.final_success().zip(outer.start);
        let success = success.map(|(end, start)| Path { known: end.known, ..start });
        self.now = Outcome { success, failure: outer.start };
        self.is_detached |= self.jobs > 0;
        (self.exited, self.returned, self.jobs) = (outer.exited, outer.returned, outer.jobs);
    }

    pub(super) fn enter_function(&mut self) -> Outcome {
        take(&mut self.returned)
    }

    pub(super) fn leave_function(&mut self, outer: Outcome) {
        let returned = std::mem::replace(&mut self.returned, outer);
        self.join(returned);
    }

    /// Ends the command at `index`, once all that it runs has been walked. `previous` is what came before it.
    pub(super) fn end_command(&mut self, index: usize, command: &Command, previous: Outcome) {
        let start = self.common(previous.success, previous.failure);
        if doubt_inside(command).is_some() {
            self.now = Outcome::any(start);
        }
        self.is_detached |= detaches(command);
        self.now.failure = self.common(self.path(), start);
        if let Some(path) = &mut self.now.success {
            path.known = self.successes.add(path.known, index);
        }
        let status = || match command.arguments().next() {
            None | Some("$?") => previous,
            Some(code) if code.parse::<u8>().is_ok_and(|code| code > 0) => {
                Outcome { success: None, failure: start }
            }
            Some(_) => Outcome::any(start),
        };
        match command.details.name.text.as_str() {
            "true" | ":" => self.now.failure = None,
            "false" => self.now.success = None,
            "set" => {
                self.now.failure = None;
                self.now.success.iter_mut().for_each(|path| path.options.change(command));
            }
            "wait" => match command.operands().count() {
                0 => self.jobs = 0,
                count => self.jobs = self.jobs.saturating_sub(count),
            },
            "exit" => self.exit(status()),
            "exec" if command.reading.inner.is_some() => self.exit(self.now),
            "return" => {
                self.returned = self.either(self.returned, status());
                self.now = Outcome::default();
            }
            _ => {}
        }
    }

    fn exit(&mut self, status: Outcome) {
        self.exited = self.common(self.exited, status.success);
        self.now = Outcome::default();
    }

    fn path(&self) -> Option<Path> {
        self.common(self.now.success, self.now.failure)
    }

    fn final_success(&self) -> Option<Path> {
        self.common(self.now.success, self.common(self.exited, self.returned.success))
    }

    fn either(&self, one: Outcome, other: Outcome) -> Outcome {
        Outcome {
            success: self.common(one.success, other.success),
            failure: self.common(one.failure, other.failure),
        }
    }

    fn common(&self, one: Option<Path>, other: Option<Path>) -> Option<Path> {
        let (Some(one), Some(other)) = (one, other) else { return one.or(other) };
        let options = Options {
            errexit: one.options.errexit && other.options.errexit,
            pipefail: one.options.pipefail && other.options.pipefail,
        };
        Some(Path { known: self.successes.common(one.known, other.known), options })
    }
}

impl Options {
    /// Those that a shell starts with, as after `bash -e`.
    pub(super) fn of(command: &Command) -> Options {
        let mut options = Options::default();
        if command.reading.has("shell") && Dialect::of(command.program()) == Dialect::Posix {
            options.change(command);
        }
        options
    }

    /// Reads arguments such as `-euo pipefail` and `+e`.
    fn change(&mut self, command: &Command) {
        let mut words = command.arguments();
        while let Some(word) = words.next().filter(|it| it.starts_with(['-', '+']) && *it != "--") {
            let letters = if word.starts_with("--") { "" } else { word };
            let name = letters.contains('o').then(|| words.next()).flatten();
            if letters.contains('e') || name == Some("errexit") {
                self.errexit = word.starts_with('-');
            }
            if name == Some("pipefail") {
                self.pipefail = word.starts_with('-');
            }
        }
    }
}

/// Why the success of `command` says nothing about the commands that it runs.
pub(super) fn doubt_inside(command: &Command) -> Option<Doubt> {
    if command.details.relation == Relation::Alone {
        None
    } else if detaches(command) {
        Some(Doubt::Background)
    } else {
        is_listed(command.program(), HIDE_STATUS).then_some(Doubt::Ignored)
    }
}

fn detaches(command: &Command) -> bool {
    let program = command.program();
    let is_container = is_listed(program, "docker podman nerdctl docker-compose podman-compose");
    program == "disown"
        || command.details.relation != Relation::Alone && is_listed(program, DETACH)
        || is_container
            && command.reading.has("remote")
            && command.has_any_flag(&["-d", "--detach"])
}
