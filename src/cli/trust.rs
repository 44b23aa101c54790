//! `harness trust`.

use std::io::{self, IsTerminal};

use harness_core::detect::Criterion;
use harness_core::text::one_line;
use harness_hook::Installation;
use harness_project::handover;
use harness_project::state::trust::Trust;
use harness_project::user::loosening::loosened_by;
use harness_project::{Project, nearest_root};

use super::project;
use super::report::{Failure, Outcome, Status, print, tell};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Withdraw the trust instead
    #[arg(long)]
    remove: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let nearest = nearest_root(&project::working_folder()?, installation.stock);
    let root = nearest.map_or_else(project::root, Ok)?;
    if flags.remove {
        Trust::withdraw(&root)?;
        print(format_args!("{} is no longer trusted", root.display()));
        return Ok(Status::Success);
    }
    let (project, error) = Project::load(root, installation.stock, |_| true);
    if let Some(error) = error {
        return Err(Failure::Message(error.to_string()));
    }
    let gate = project.config.gate.as_ref();
    if let Some(gate) = gate {
        print("before the agent stops, the hook will run this gate:");
        // Control characters are spelt out, so that none can hide a part of it.
        gate.command.lines().for_each(|line| print(format_args!("    {}", one_line(line))));
    }
    let mut commands = Vec::new();
    for guard in &project.enforcement.guards {
        if let Ok(Some(Criterion::Run(linter))) = guard.check.criterion() {
            print(format_args!("on the files that change, the rule `{}` will run:", guard.rule));
            linter.command.lines().for_each(|line| print(format_args!("    {}", one_line(line))));
            commands.push(linter.command);
        }
    }
    let loosened = loosened_by(&project);
    match (&project.user, loosened.is_empty()) {
        (None, _) => print(
            "after `harness sync`, trust also lets this project's settings loosen your own guards",
        ),
        (_, true) => print("this project's settings loosen none of your own guards today"),
        (_, false) => print("trust lets this project loosen your own guards:"),
    }
    loosened.iter().for_each(|line| print(format_args!("    {line}")));
    let question = format!(
        "Trust {} and its worktrees? Later changes there can loosen more, and hooks run any Rust there as you.",
        project.root.display()
    );
    if !flags.yes && !confirm(&question) {
        return Err(Failure::new("nothing was trusted", "answer `y` to trust it"));
    }
    let trust = Trust::grant(&project.root, handover::ask_cargo(&project), gate, &commands)?;
    print(format_args!("trusted {}", project.root.display()));
    if let Some(binary) = &project.enforcement.facts.binary {
        match handover::locate(&project, binary, &trust) {
            Ok(_) if binary.functions.is_empty() => {}
            Ok(_) => print("the hook will run this project's functions in its binary"),
            Err(error) => print(format_args!("note: {error}")),
        }
    }
    Ok(Status::Success)
}

/// Asks a person at a terminal; a script that ran the command has already said yes.
pub(super) fn confirm(question: &str) -> bool {
    if !io::stdin().is_terminal() {
        return true;
    }
    tell(format_args!("{question} [y/N]"));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
