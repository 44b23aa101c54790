//! Commands whose grade depends on where their paths point.

use harness_core::shell::Command;
use harness_core::shell::internal::{Location, Origin, Value};

use super::place::Zone;
use super::{Case, Deletion, Finding, Grade, irreplaceable, reason};

/// The last parts of a path that show it to be a folder.
const FOLDERS: [&str; 8] = ["", ".", "..", "~", "$HOME", ".ssh", ".config", "hooks"];

/// `rm` and `unlink`.
pub(super) fn remove(case: &Case<'_>) -> Option<Finding> {
    let command = case.command;
    if deletes_folders(command) {
        return remove_trees(case);
    }
    // Deleting a single unknown file is not serious, and other tools keep their own files under
    // `.git`.
    let of_file = |path: &Value| match zone(path, case) {
        Zone::Unknown if path.text.contains("rev-parse") && path.text.contains("hooks") => {
            Some(Finding::new(Grade::Irreversible, "deletes a git hook"))
        }
        Zone::Unknown => None,
        Zone::Repository if !path.text.ends_with(".git/*") => lost("deletes", path, true, case),
        _ => loss(path, case),
    };
    in_bulk(case).or_else(|| command.operand_values().find_map(of_file))
}

/// `rm` needs a flag for that. The other programs and calls that delete here always do.
fn deletes_folders(command: &Command) -> bool {
    let is_rm = matches!(command.program(), "rm" | "unlink");
    !is_rm
        || command.has_any_flag(&["-r", "-R"])
        || command.flag_names().any(|(name, _)| name.starts_with("--r"))
}

/// A command that deletes each operand with all that is under it.
pub(super) fn remove_trees(case: &Case<'_>) -> Option<Finding> {
    in_bulk(case).or_else(|| case.command.operand_values().find_map(|path| loss(path, case)))
}

fn in_bulk(case: &Case<'_>) -> Option<Finding> {
    let is_searched = case.command.operand_values().any(|path| path.origin == Origin::Search);
    (is_searched || case.command.details().is_in_bulk)
        .then(|| Finding::new(Grade::Irreversible, "deletes files that the line does not name"))
}

/// What deleting `path` loses, unless that is only a named part of the tree or scratch files.
pub(super) fn loss(path: &Value, case: &Case<'_>) -> Option<Finding> {
    if path.text.is_empty() {
        return None;
    }
    let location = case.command.locate(path);
    let consequence = match case.place.zone(&location) {
        Zone::Inside | Zone::Temporary => {
            // A place with no root is another machine's.
            let deletion = Deletion { location, is_recursive: deletes_folders(case.command) };
            case.tally.deletions.borrow_mut().extend(case.place.root.is_some().then_some(deletion));
            return None;
        }
        Zone::WholeTree => "deletes the whole working tree".to_owned(),
        Zone::Repository => "deletes the repository's own records".to_owned(),
        Zone::Unknown => "deletes a path that the line does not decide; spell it out".to_owned(),
        Zone::Outside => {
            format!("deletes `{}`, outside the working tree", reason::of_location(&location))
        }
    };
    Some(Finding::new(Grade::Irreversible, consequence))
}

/// A program that writes the files that it names. `dd` and `truncate` may wipe any outside file.
pub(super) fn overwrite(case: &Case<'_>) -> Option<Finding> {
    let (command, program) = (case.command, case.command.program());
    let operands = command.operand_values().cloned();
    let mut targets: Vec<Value> = match program {
        "dd" => operands.filter(|it| it.text.starts_with("of=")).map(|it| it.tail(3)).collect(),
        "curl" | "sort" => command.values_of(&["-o", "--output"]),
        "openssl" => command.values_of(&["-out", "-keyout"]),
        "wget" => command.values_of(&["-O", "--output-document"]),
        // `ssh-keygen` asks before it replaces a key, unless piped input answers for the user.
        "ssh-keygen" if command.details().input.is_none() => Vec::new(),
        "ssh-keygen" => command.values_of(&["-f"]),
        _ => operands.collect(),
    };
    targets.retain(|path| !matches!(&*path.text, "/dev/null" | "/dev/stdout"));
    if matches!(program, "tee" | "sponge") && command.has_any_flag(&["-a", "--append"]) {
        targets.retain(|path| irreplaceable::is_disk(&command.locate(path), case.place));
    }
    targets.iter().find_map(|path| {
        lost("overwrites", path, program == "truncate", case).or_else(|| match program {
            "dd" => matches!(zone(path, case), Zone::Outside | Zone::Unknown).then(wipes_outside),
            "truncate" => (zone(path, case) == Zone::Outside).then(wipes_outside),
            _ => None,
        })
    })
}

/// The finding that the command does `verb` to `path`, if that is an irreplaceable file.
fn lost(verb: &str, path: &Value, is_emptied: bool, case: &Case<'_>) -> Option<Finding> {
    lost_at(verb, &case.command.locate(path), is_emptied, case)
}

fn lost_at(verb: &str, location: &Location, is_emptied: bool, case: &Case<'_>) -> Option<Finding> {
    let what = irreplaceable::describe(location, is_emptied, case.place)?;
    let consequence = format!("{verb} `{}`, {what}", reason::of_location(location));
    Some(Finding::new(Grade::Irreversible, consequence))
}

fn wipes_outside() -> Finding {
    Finding::new(Grade::Irreversible, "wipes a file that may be outside the working tree")
}

/// A recursive `chmod` or `chown` of a top-level or home directory, whose old modes nothing keeps.
pub(super) fn permissions(case: &Case<'_>) -> Option<Finding> {
    let is_vast = |path: &Value| {
        let spellings = case.place.spellings(&case.command.locate(path));
        let is_top = |it: &String| it == "~/" || it.starts_with('/') && !it[1..].contains('/');
        spellings.iter().any(is_top) && zone(path, case) == Zone::Outside
    };
    let consequence = "replaces the permissions of a system or home directory";
    let has_mode = case.command.program() != "find" && !case.command.has_flag("--reference");
    let is_found = case.command.operand_values().skip(usize::from(has_mode)).any(is_vast);
    is_found.then(|| Finding::new(Grade::Irreversible, consequence))
}

/// `cp`, `mv`, `ln`, `install`, `scp` and `rsync`, by their destination.
pub(super) fn copy(case: &Case<'_>) -> Option<Finding> {
    let command = case.command;
    let is_remote_copy = matches!(command.program(), "scp" | "rsync");
    let mut sources: Vec<&Value> = command.operand_values().collect();
    let folder = command.values_of(&["-t", "--target-directory"]).pop().filter(|_| !is_remote_copy);
    let destination = folder.as_ref().or_else(|| sources.pop()).filter(|_| !sources.is_empty())?;
    let mirrors = command.flag_names().any(|(name, _)| name.starts_with("--del"));
    let host = destination.text.split('/').next().unwrap_or_default();
    let (grade, consequence) = match (is_remote_copy && host.contains(':'), mirrors) {
        (true, true) => (Grade::Irreversible, "deletes remote files that the source lacks"),
        (true, false) => (Grade::Shared, "uploads files"),
        (false, true) if !matches!(zone(destination, case), Zone::Inside | Zone::Temporary) => {
            (Grade::Irreversible, "deletes whatever the source lacks")
        }
        _ if command.program() == "mv" && destination.text == "/dev/null" => {
            (Grade::Irreversible, "discards its sources")
        }
        _ => {
            let name = destination.text.rsplit('/').next().unwrap_or_default();
            let is_folder = folder.is_some() || sources.len() > 1 || FOLDERS.contains(&name);
            return sources
                .iter()
                .find_map(|source| replaced(source, destination, is_folder, case));
        }
    };
    Some(Finding::new(grade, consequence))
}

/// What is lost when `source` is put at `destination`, or in it if it `is_folder`.
fn replaced(
    source: &Value,
    destination: &Value,
    is_folder: bool,
    case: &Case<'_>,
) -> Option<Finding> {
    let origin = case.command.locate(source);
    let is_hook = case.command.program() == "mv" && irreplaceable::is_hook(&origin, case.place);
    let mut target = case.command.locate(destination);
    if is_folder {
        let name = source.text.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
        target.path = format!("{}/{name}", target.path).trim_start_matches('/').replace("//", "/");
    }
    // Such as `cp .zshrc .zshrc.$(date +%s)`.
    let is_backup =
        target.anchor == origin.anchor && target.path.starts_with(&format!("{}.", origin.path));
    lost_at("overwrites", &target, source.text == "/dev/null", case)
        .filter(|_| !is_backup)
        .or_else(|| is_hook.then(|| lost_at("removes", &origin, true, case))?)
}

fn zone(path: &Value, case: &Case<'_>) -> Zone {
    case.place.zone(&case.command.locate(path))
}
