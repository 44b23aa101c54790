//! `harness update`.

use harness_core::compile::find_root;
use harness_core::finding::Findings;
use harness_core::install::exclusive;
use harness_core::pin;
use harness_core::secret::mask;
use harness_core::text::one_line;
use harness_project::{is_the_users, user};
use harness_setup::update::{Difference, Fetched, Includes, Notable, Owner};

use super::project;
use super::report::{Failure, Outcome, Status, print, show_findings};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Fetch only the repositories with these names, such as `house-rules`, and any that has no pin
    /// yet
    names: Vec<String>,
    /// Write nothing. Exit with 1 if a pin is behind its source
    #[arg(long)]
    check: bool,
    /// Accept a tag that has moved, and replace pins that were edited
    #[arg(long)]
    force: bool,
    /// Update your own configuration, even in a project that has git includes
    #[arg(long)]
    user: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let root = find_root(&project::working_folder()?).filter(|it| !flags.user && !is_the_users(it));
    for owner in [root.map(Owner::Project), user::sources().map(Owner::User)].into_iter().flatten()
    {
        let folder = owner.folder().clone();
        let _lock = exclusive(&folder);
        match Includes::read(owner) {
            Ok(includes) if includes.is_empty() => {}
            Ok(includes) => return update(includes, flags),
            Err(findings) => return show_findings(&folder, &findings).map(|()| Status::Findings),
        }
    }
    print("nothing to update: no `include` names a git repository");
    Ok(Status::Success)
}

fn update(includes: Includes, flags: &Flags) -> Outcome {
    let folder = includes.owner.folder().clone();
    let (command, next) = match includes.owner {
        Owner::Project(_) => ("harness update", "run `harness generate`, and commit both"),
        Owner::User(_) => ("harness update --user", "run `harness sync`"),
    };
    if let Some(edit) = includes.edit().filter(|_| !flags.force) {
        show_findings(&folder, &Findings::from(edit.clone()))?;
    }
    let update = includes.fetch(&flags.names, flags.force)?;
    update.fetched.iter().for_each(show);
    update.dropped.iter().for_each(|source| show_line(&format!("{source}: no longer included")));
    let file = one_line(&folder.join(pin::FILE).to_string_lossy());
    if update.is_current() {
        print(format_args!("{file} is up to date"));
        return Ok(Status::Success);
    }
    if flags.check {
        let force = if flags.force { " --force" } else { "" };
        return Err(Failure::found(format!("{file} is behind"), format!("run `{command}{force}`")));
    }
    if show_findings(&folder, &update.new_findings(crate::STOCK)).is_err() {
        return Err(Failure::found(
            "the new pins would fail the build, so nothing was changed",
            "mend the above here or in the source, or pin an earlier `rev`",
        ));
    }
    update.commit()?;
    print(format_args!("updated {file}; review it, then {next}"));
    Ok(Status::Success)
}

fn show(Fetched { source, from, to, differences, notable }: &Fetched) {
    show_line(&match (from, to) {
        (Some(from), Some(to)) => format!("{source}: from {from} to {to}"),
        (None, Some(to)) => format!("{source}: new, at {to}"),
        (_, None) => format!("{source}: no change"),
    });
    for Difference { verb, key, details } in differences {
        let details =
            if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
        show_line(&format!("  {verb:<7} {key}{details}"));
    }
    for Notable { kind, place, value, .. } in notable {
        let separator = if value.is_empty() { "" } else { ": " };
        show_line(&format!("  ! new {kind} in {place}{separator}{value}"));
    }
}

/// The source wrote this text, so it may hold credentials or control characters. It is never cut short.
fn show_line(line: &str) {
    print(one_line(&mask(line)));
}
