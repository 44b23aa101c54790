//! An agent's change to what governs it is put to the user: configuration, rules, registration and state.
//!
//! This sees what a call names. A script that the agent wrote earlier can still reach these files.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::cargo::BINARY_HINT;
use harness_core::event::path::{normalize, slashed, within_project};
use harness_core::model::Config;
use harness_core::resolve::user_folder;
use harness_core::shell::Command;
use harness_core::shell::internal::{Anchor, Location};
use harness_core::source::under;
use harness_core::text::shorten;

use super::Opinions;
use super::own_commands::inline_programs;
use crate::coordinator::opinion::Ruling;
use crate::coordinator::situation::{Situation, behind_links};
use crate::state;

/// Programs that change or remove the files that they name, without showing a write.
const CHANGERS: [&str; 18] = [
    "rm", "rmdir", "unlink", "mv", "chmod", "chown", "chattr", "shred", "trash", "patch", "ed",
    "ex", "vi", "vim", "nvim", "rsync", "gzip", "ln",
];
const GIT_CHANGERS: [&str; 4] = ["rm", "mv", "checkout", "restore"];
/// Programs that edit a file only with `-i`.
const IN_PLACE_EDITORS: [&str; 4] = ["awk", "gawk", "yq", "tomlq"];

/// Stands for a folder that only running the line would tell, such as `$XDG_STATE_HOME`.
const ANYWHERE: &str = "/<anywhere>";

pub(super) fn judge(situation: &Situation) -> Opinions {
    let Some(event) = situation.event() else { return Ok(Vec::new()) };
    let changed = event
        .commands()
        .filter(|command| changes_its_operands(command) && !command.details().is_remote);
    let named =
        changed.flat_map(|command| command.operand_values().map(|operand| command.locate(operand)));
    let redirected = event.script().into_iter().flat_map(|script| script.redirects()).cloned();
    let mut paths: Vec<String> = event.written_paths().map(str::to_owned).collect();
    paths.extend(named.chain(redirected).flat_map(|location| spell(&location, situation)));
    paths.extend(
        event.commands().flat_map(inline_programs).flat_map(written_by_program).map(str::to_owned),
    );
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let own = OwnFiles::of(situation);
    let question = paths.iter().find(|path| own.include(path)).map(|path| {
        format!(
            "`{}` is part of what governs the agent, so changing it needs the user's approval.",
            shorten(path, 200)
        )
    });
    Ok(Vec::from_iter(question.map(|question| Ruling::Ask(question).by("own-files"))))
}

fn changes_its_operands(command: &Command) -> bool {
    match command.program() {
        "git" => {
            command.operands().next().is_some_and(|subcommand| GIT_CHANGERS.contains(&subcommand))
                && !command.has_flag("--staged")
        }
        program => {
            CHANGERS.contains(&program)
                || (IN_PLACE_EDITORS.contains(&program) && command.has_flag("-i"))
        }
    }
}

/// The words of an inline program that could be paths, if it looks as though it writes.
fn written_by_program(code: &str) -> impl Iterator<Item = &str> {
    const VERBS: [&str; 9] =
        ["write", "Write", "unlink", "remove", "rename", "rmtree", "rmSync", "'w'", "\"w\""];
    let writes = VERBS.iter().any(|verb| code.contains(verb));
    code.split(['\'', '"']).filter(move |word| {
        writes && word.contains(['.', '/']) && !word.contains(char::is_whitespace)
    })
}

/// A location as written paths are spelt, and as it is behind links.
fn spell(location: &Location, situation: &Situation) -> Vec<String> {
    let (root, place) = (&situation.project.root, situation.place());
    let start = match location.anchor {
        Anchor::Start => place.cwd.clone().unwrap_or_else(|| root.clone()),
        Anchor::Tree => root.clone(),
        Anchor::Home => place.home.clone().unwrap_or_default(),
        Anchor::Root => PathBuf::from("/"),
        // Wherever it starts, its end may still name a file of ours.
        Anchor::Unknown => {
            return Vec::from_iter(
                location.path.split_once('/').map(|(_, rest)| format!("{ANYWHERE}/{rest}")),
            );
        }
    };
    let path = within_project(&location.path, root, &start);
    behind_links(&path, root).into_iter().chain([path]).collect()
}

/// Globs over absolute paths, as lists of components.
struct OwnFiles {
    root: PathBuf,
    globs: Vec<String>,
}

impl OwnFiles {
    fn of(situation: &Situation) -> OwnFiles {
        let project = &situation.project;
        let facts = &project.enforcement.facts;
        let mut globs = Vec::from(
            [Config::FILE, harness_core::lock::FILE, ".harness/install"].map(str::to_owned),
        );
        globs.extend(
            ["/primitives/*", "/templates/*/runtime.toml", "/templates/*/*.tera"]
                .map(str::to_owned),
        );
        globs.extend(facts.controls.iter().cloned());
        if let Some(binary) = &facts.binary {
            globs.extend(
                binary
                    .sources
                    .iter()
                    .chain([&under(&project.config.crate_folder, BINARY_HINT)])
                    .map(|path| format!("/{path}")),
            );
        }
        let folders = [
            state::folder().ok(),
            user_folder("XDG_CONFIG_HOME", ".config"),
            Some(Path::new(ANYWHERE).join("harness")),
        ]
        .into_iter()
        .flatten()
        .map(|folder| folder.join("*"));
        globs.extend(folders.chain(env::current_exe()).map(|path| format!("/{}", slashed(&path))));
        OwnFiles { root: project.root.clone(), globs }
    }

    /// A glob that starts with `//` is absolute, one with `/` starts at the project, and any other matches the end of a path.
    fn include(&self, path: &str) -> bool {
        let home = || env::home_dir().unwrap_or_default();
        let whole = slashed(&normalize(
            &path.strip_prefix("~/").map_or_else(|| self.root.join(path), |rest| home().join(rest)),
        ));
        let inside = Path::new(&whole).strip_prefix(&self.root).ok().map(slashed);
        self.globs.iter().any(|glob| match (glob.strip_prefix("//"), glob.strip_prefix('/')) {
            (Some(glob), _) => overlaps(glob, whole.trim_start_matches('/'), Reach::Itself),
            (_, Some(glob)) => {
                inside.as_ref().is_some_and(|inside| overlaps(glob, inside, Reach::FromAbove))
            }
            _ => {
                // Deeper down, `*` is far more likely to be a build's litter than a nested project.
                let mut ends = whole
                    .match_indices('/')
                    .map(|(slash, _)| &whole[slash + 1..])
                    .filter(|end| !end.starts_with('*'));
                inside.as_ref().is_some_and(|inside| overlaps(glob, inside, Reach::FromAbove))
                    || ends.any(|end| overlaps(glob, end, Reach::FromAbove))
            }
        })
    }
}

/// Which folders above one of our files count as changing it.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Only its own folder: those further up, such as the home folder, are the grader's business.
    Itself,
    FromAbove,
}

/// Whether `path`, which may be a glob itself, names a file of `glob`, something under one, or a folder above one.
fn overlaps(glob: &str, path: &str, reach: Reach) -> bool {
    let (ours, theirs): (Vec<&str>, Vec<&str>) =
        (glob.split('/').collect(), path.split('/').collect());
    // File systems that ignore case are common, and a shell's `*` passes over hidden files.
    let agree = |(ours, theirs): (&&str, &&str)| {
        let (ours, theirs) = (ours.to_lowercase(), theirs.to_lowercase());
        fast_glob::glob_match(&ours, &theirs)
            || ((theirs.starts_with('.') || !ours.starts_with('.'))
                && !ours.contains('*')
                && fast_glob::glob_match(&theirs, &ours))
    };
    let is_deep_enough =
        reach == Reach::FromAbove || theirs.len() + usize::from(glob.ends_with('*')) >= ours.len();
    // `templates/` and its folders are often an application's own.
    let is_shared_folder = ours[0] == "templates" && theirs.len() < ours.len();
    !path.is_empty() && is_deep_enough && !is_shared_folder && ours.iter().zip(&theirs).all(agree)
}
