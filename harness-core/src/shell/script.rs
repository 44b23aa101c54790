//! What a shell line could run, read and write.

use super::command::Command;
use super::gap::Gap;
use super::location::{Location, Overwrite};
use super::success::{Doubt, Known, Successes};
use super::writer::Writer;
use crate::edit::Step;

/// A shell line, flattened into everything that it could run and write.
///
/// ```
/// use harness_core::shell::Script;
///
/// let script = Script::parse("cd app && bash -c 'git push -uf origin main' # rm -rf /");
/// let programs: Vec<_> = script.commands().iter().map(|command| command.program()).collect();
/// assert_eq!(programs, ["cd", "bash", "git"]);
/// assert!(script.commands()[2].has_flag("-f"));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Script {
    pub(super) commands: Vec<Command>,
    pub(super) writes: Vec<FileWrite>,
    pub(super) reads: Vec<FileRead>,
    pub(super) redirects: Vec<Location>,
    pub(super) overwrites: Vec<Overwrite>,
    pub(super) variables: Vec<String>,
    pub(super) gap: Option<Gap>,
    pub(super) guess: String,
    pub(super) steps: Vec<Step>,
    pub(super) successes: Successes,
    /// The commands that have succeeded if the line has.
    pub(super) on_success: Known,
    pub(super) has_background_job: bool,
}

impl Script {
    /// Every command that could run. A wrapper (`sudo`, `xargs`, `bash`) is listed as well as
    /// what it runs. Where there is a [gap](Script::gap), the list may be incomplete.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// An exceeded limit, or else the first syntax error, in the line or in shell text nested in it.
    pub fn gap(&self) -> Option<&Gap> {
        self.gap.as_ref()
    }

    /// Plain bash for all that the text with a syntax error might run. It is empty without one.
    #[doc(hidden)]
    pub fn guess(&self) -> &str {
        &self.guess
    }

    /// The files written by redirects and by `tee`, `sed -i`, `cp`, `touch` and their like.
    pub fn writes(&self) -> &[FileWrite] {
        &self.writes
    }

    /// The files read by redirects and by `cat`, `grep`, `source`, `cp` and their like.
    pub(crate) fn reads(&self) -> &[FileRead] {
        &self.reads
    }

    /// The targets of the redirects among [`Script::writes`].
    #[doc(hidden)]
    pub fn redirects(&self) -> &[Location] {
        &self.redirects
    }

    /// Those of the [`Script::redirects`] that do not append.
    #[doc(hidden)]
    pub fn overwrites(&self) -> &[Overwrite] {
        &self.overwrites
    }

    /// The name of every variable that the line sets, exported or not.
    #[doc(hidden)]
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// Whether status 0 for the line implies that the command at `index` ran and succeeded.
    #[doc(hidden)]
    pub fn success_of(&self, index: usize) -> Result<(), Doubt> {
        if self.gap.is_none() && self.successes.contains(self.on_success, index) {
            return Ok(());
        }
        Err(self.commands.get(index).map_or(Doubt::Ignored, |command| command.doubt))
    }

    /// Whether the command at `later` can run only once the one at `earlier` has succeeded.
    #[doc(hidden)]
    pub fn runs_only_after(&self, later: usize, earlier: usize) -> bool {
        let later = self.commands.get(later).filter(|_| self.gap.is_none());
        later.is_some_and(|later| self.successes.contains(later.after, earlier))
    }

    /// Whether something that the line starts may go on after it has ended.
    #[doc(hidden)]
    pub fn has_background_job(&self) -> bool {
        self.has_background_job
    }

    /// What the command at `index`, with its redirects, may do to the files of a working tree.
    ///
    /// A redirect with no command, as in `> file`, is only among the [writes](Script::writes).
    #[doc(hidden)]
    pub fn writer(&self, index: usize) -> Writer {
        self.commands.get(index).map_or(Writer::Program, Writer::of)
    }

    /// Hands over what the line does to files, in order.
    pub(crate) fn take_steps(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }
}

/// One file that a line would write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileWrite {
    /// The path as written, with any earlier `cd` joined in front and `$HOME` spelled `~`.
    /// `None` if only running the line would tell.
    pub path: Option<String>,
    /// As much of the written text as the line shows. `None` if it shows none.
    pub content: Option<String>,
}

/// One file that a line would read, or one folder that it would search.
#[derive(Debug, Clone)]
pub(crate) struct FileRead {
    /// As for a [`FileWrite`], but with `*` for each part that only running the line would tell.
    pub(crate) path: Option<String>,
    /// Whether its text reaches the line's output.
    pub(crate) is_printed: bool,
}
