//! Fetches one commit with the user's own git, into a bare repository that is then thrown away.
//!
//! Nothing is checked out, so no hook, filter, attribute or submodule of the source's takes effect.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use harness_core::model::{GitInclude, Reference};
use harness_core::source::read_lossy;
use harness_core::text::{decode_utf8_lossy, shorten, single_spaced};
use harness_project::git;
use harness_project::supervision::Process;
use tempfile::{Builder, TempDir};

use super::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// Enough for the names of a million files.
const LONGEST_OUTPUT: usize = 256 << 20;
const LONGEST_COMPLAINT: usize = 500;
/// Where the fetched reference is kept.
const FETCHED: &str = "refs/pinned";
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    // Gives up on a server that sends nothing for half a minute.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=30",
];
/// A git hook that runs `harness` has these point at the project's repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
];

pub(super) struct Repository {
    folder: TempDir,
    /// Where git runs, and so where a relative URL starts.
    working_folder: PathBuf,
}

impl Repository {
    /// Fetches what `include` names, and gives its commit's hash. `folder` holds the `harness.toml`.
    pub(super) fn fetch(
        include: &GitInclude,
        folder: &Path,
    ) -> Result<(Repository, String), Error> {
        let attempt = |hash: &str| {
            let repository = Repository::create(folder, hash)?;
            let commit = repository.download(include)?;
            Ok((repository, commit))
        };
        // git cannot fetch between repositories that use different hash functions.
        attempt("sha1").or_else(|error: Error| match error.message.contains("algorithm") {
            true => attempt("sha256"),
            false => Err(error),
        })
    }

    fn create(working_folder: &Path, hash: &str) -> Result<Repository, Error> {
        // Inside the project's own `.git`, the user's `includeIf "gitdir:…"` settings apply. They
        // often choose the SSH key for work.
        let query = ["rev-parse", "--absolute-git-dir"];
        let own = git::output(working_folder, &query, Instant::now() + LONGEST_WAIT);
        let mut builder = Builder::new();
        builder.prefix("harness-update-");
        let inside =
            own.and_then(|it| builder.tempdir_in(git::path_from(it.trim_ascii_end())).ok());
        let folder = inside.map_or_else(|| builder.tempdir(), Ok).map_err(|cause| {
            Error::new(format!("cannot make a temporary folder: {cause}"), "check `TMPDIR`")
        })?;
        let repository = Repository { folder, working_folder: working_folder.to_owned() };
        let mut init = repository.command(&["init", "--quiet", "--bare", "--template="]);
        init.env("GIT_DEFAULT_HASH", hash);
        repository.finish(init, Vec::new())?;
        Ok(repository)
    }

    fn download(&self, include: &GitInclude) -> Result<String, Error> {
        let reference = include.source.reference.as_ref();
        let fetch = |depth: &[&str], refspecs: &[&str]| {
            let options = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
            let source = ["--", include.written_url.as_str()];
            self.run(&[&options[..], depth, &source, refspecs].concat(), Vec::new())
        };
        let wanted = match reference {
            None => "HEAD".to_owned(),
            Some(Reference::Branch(name)) => format!("refs/heads/{name}"),
            Some(Reference::Tag(name)) => format!("refs/tags/{name}"),
            Some(Reference::Rev(hash)) => hash.clone(),
        };
        let missing = || {
            let name = reference.map_or_else(|| "default branch".to_owned(), ToString::to_string);
            Error::new(format!("the repository has no {name}"), "correct `include` in harness.toml")
        };
        let refspec = format!("+{wanted}:{FETCHED}");
        let is_hash = matches!(reference, Some(Reference::Rev(_)));
        if let Err(error) = fetch(&["--depth=1"], &[&refspec]) {
            let says = |words: &[&str]| words.iter().any(|it| error.message.contains(it));
            let is_missing = says(&["find remote ref", "not our ref", "unadvertised"]);
            // A server of static files cannot cut the history short.
            let needs_history = says(&["shallow"]);
            if is_hash && (is_missing || needs_history) {
                // No server gives a commit for the start of its hash, and some not for the whole.
                fetch(&[], &["+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"])?;
            } else if needs_history {
                fetch(&[], &[&refspec])?;
            } else {
                return Err(if is_missing { missing() } else { error });
            }
        }
        // A `rev` is looked up as a hash, so that no branch of that name can stand in for it.
        let name = format!("{}^{{commit}}", if is_hash { &wanted } else { FETCHED });
        let commit =
            self.run(&["rev-parse", "--verify", &name], Vec::new()).map_err(|_| missing())?;
        Ok(decode_utf8_lossy(commit.trim_ascii()).into_owned())
    }

    /// What git prints, given `input`.
    pub(super) fn run(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, Error> {
        self.finish(self.command(arguments), input)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        // Failures are told apart by git's own words.
        command.env("GIT_DIR", self.folder.path()).env("LC_ALL", "C");
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        if !io::stdin().is_terminal() {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        command.current_dir(&self.working_folder);
        command
    }

    fn finish(&self, mut command: Command, input: Vec<u8>) -> Result<Vec<u8>, Error> {
        let (log, deadline) = (self.folder.path().join("errors"), Instant::now() + LONGEST_WAIT);
        let ended = File::create(&log).and_then(|errors| {
            command.stdin(Stdio::piped()).stderr(errors);
            // Only a process in the terminal's own group can ask for a passphrase.
            let mut process = Process::start_ungrouped(command)?;
            process.send_and_close(input)?;
            process.collect(LONGEST_OUTPUT, || Instant::now() >= deadline)
        });
        let cannot_run = |cause| Error::new(format!("cannot run git: {cause}"), "install git");
        let complaint = match ended.map_err(cannot_run)? {
            Some((status, output)) if status.success() && output.len() < LONGEST_OUTPUT => {
                return Ok(output);
            }
            Some((status, _)) if status.success() => "it lists too many files".to_owned(),
            Some(_) => single_spaced(&read_lossy(&log).unwrap_or_default()),
            None => format!("it took over {} seconds", LONGEST_WAIT.as_secs()),
        };
        let help = "check the URL and the network, and that `git ls-remote <url>` works for you";
        let Error { message, help } = Error::new(format!("git failed: {complaint}"), help);
        Err(Error { message: shorten(&message, LONGEST_COMPLAINT), help })
    }
}
