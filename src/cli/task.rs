//! `harness task`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use harness_core::finding::Span;
use harness_core::parse::check_id;
use harness_project::task::{self, Notes, Worktree};
use serde_json::json;

use super::project;
use super::report::{Failure, Outcome, Status, print, print_json};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Save this worktree's task for the next session, of any runtime
    ///
    /// Exits with 2 if the saved task is not at `--revision`, as when another session saved
    /// first.
    #[command(verbatim_doc_comment)]
    Save {
        /// JSON with `objective`, and any of `next_steps`, `decisions`, `artifacts`, `baseline`,
        /// `framework_root` and `verification` [default: standard input]
        #[arg(long, value_name = "FILE")]
        input: Option<PathBuf>,
        /// The runtime that saves it
        #[arg(long, value_name = "NAME", value_parser = runtime)]
        runtime: Option<String>,
        /// The revision that it replaces, or 0 if there is no task yet
        #[arg(long, value_name = "N", default_value_t = 0)]
        revision: u64,
    },
    /// Print the task as JSON, with what has changed since it was saved
    Show {
        /// Changes nothing; other commands have it
        #[arg(long, hide = true)]
        json: bool,
    },
    /// Forget a finished task
    Clear {
        /// The task's revision, as `harness task show` prints it
        #[arg(long, value_name = "N", default_value_t = 0)]
        revision: u64,
    },
}

pub(super) fn run(command: Command) -> Outcome {
    let worktree = Worktree::holding(&project::working_folder()?);
    match command {
        Command::Save { input, runtime, revision } => {
            let revision = worktree.save(read_notes(input)?, runtime, revision)?;
            print_json(&json!({ "status": task::Status::Current, "revision": revision }));
        }
        Command::Show { .. } => print_json(&json!(worktree.report(task::TIMEOUT)?)),
        Command::Clear { revision } => {
            worktree.clear(revision)?;
            print("this worktree has no task now");
        }
    }
    Ok(Status::Success)
}

fn read_notes(input: Option<PathBuf>) -> Result<Notes, Failure> {
    let help = "name a JSON file with `--input`, or pipe one in";
    match input.filter(|path| path.as_os_str() != "-") {
        None if io::stdin().is_terminal() => Err(Failure::new("there is nothing to save", help)),
        None => Ok(Notes::read("the input", io::stdin())?),
        Some(path) => {
            let name = path.display().to_string();
            let unreadable = |cause| Failure::new(format!("cannot read {name}: {cause}"), help);
            Ok(Notes::read(&name, File::open(&path).map_err(unreadable)?)?)
        }
    }
}

/// Any name will do, as a project can add runtimes of its own.
fn runtime(name: &str) -> Result<String, String> {
    let help = "use its name in harness.toml";
    check_id(name, &Span::file("--runtime")).map(|()| name.to_owned()).map_err(|_| help.to_owned())
}
