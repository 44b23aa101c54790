//! Asks the user before an agent changes the files that govern it: configuration, rules, hook
//! registration and state.
//!
//! Only paths that the call names are checked. A script that the agent wrote earlier can still
//! change these files.

use std::env;
use std::path::{Path, PathBuf};

use harness_core::cargo::BINARY_HINT;
use harness_core::event::path::{normalize, slashed};
use harness_core::model::Config;
use harness_core::resolve::user_folder;
use harness_core::source::{read_lossy, under};
use harness_core::text::shorten;
use harness_core::{lock, pin};
use harness_project::paths::{absolute, canonical};
use harness_project::{Project, state, was_generated};

use super::changed_paths::{self, ANYWHERE};
use super::{generated, lost_lines};
use crate::context::HookContext;
use crate::opinion::{Opinions, Ruling};

const MANIFEST: &str = "Cargo.toml";
const TEMPORARY: [&str; 6] = [
    "/tmp",
    "/var/tmp",
    "/var/folders",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
];

pub(super) fn judge(context: &HookContext) -> Opinions {
    let paths = changed_paths::of(context);
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let own = OwnFiles::of(context);
    let is_held =
        |path: &&String| own.include(path) || removes_harness_from_manifest(context, path);
    let question = paths.iter().find(is_held).map(|path| {
        let shown = shorten(path, 200);
        match generated::advice(context, &own.whole(path)) {
            Some(advice) => format!(
                "`{shown}` is generated. {advice} It is part of what governs the agent, so changing it by hand needs the user's approval."
            ),
            None => format!(
                "`{shown}` is part of what governs the agent, so changing it needs the user's approval."
            ),
        }
    });
    Ok(Vec::from_iter(question.map(|question| Ruling::Ask(question).by("own-files"))))
}

/// Whether the call removes a line of `Cargo.toml` that the Rust rules need. Other edits there need
/// no approval.
fn removes_harness_from_manifest(context: &HookContext, path: &str) -> bool {
    let project = &context.project;
    if !has_rust(project) || path != under(&project.config.crate_folder, MANIFEST) {
        return false;
    }
    let text = read_lossy(&project.root.join(path)).unwrap_or_default();
    let commands = context.event().into_iter().flat_map(|event| event.commands());
    let scripts = commands.filter(|it| it.arguments().any(|word| word.ends_with(MANIFEST)));
    let scripts = scripts.flat_map(|it| it.arguments()).filter(|it| !it.ends_with(MANIFEST));
    let is_vital = |line: &str| {
        line.starts_with("harness")
            || ["dependencies.harness", "[build-dependencies]"].iter().any(|it| line.contains(it))
    };
    lost_lines::of(context, &text).into_iter().any(is_vital)
        || Vec::from_iter(scripts).concat().contains("harness")
}

/// Whether the project has Rust rules. Those with only text and matchers need no binary, so the
/// protected globs are checked too.
fn has_rust(project: &Project) -> bool {
    let facts = &project.enforcement.facts;
    facts.binary.is_some() || facts.controls.iter().any(|glob| glob.ends_with(".rs"))
}

/// Globs of the files that govern the agent.
struct OwnFiles<'a> {
    context: &'a HookContext,
    globs: Vec<String>,
}

impl OwnFiles<'_> {
    fn of(context: &HookContext) -> OwnFiles<'_> {
        let project = &context.project;
        let facts = &project.enforcement.facts;
        let mut globs = Vec::from(
            [Config::FILE, lock::FILE, lock::UNFINISHED, pin::FILE, ".harness/install"]
                .map(str::to_owned),
        );
        if project.is_real() {
            let sources = ["/primitives/*", "/templates/*/runtime.toml", "/templates/*/*.tera"];
            globs.extend(sources.map(str::to_owned));
        }
        // Included primitives can lie beside the project.
        globs.extend(facts.controls.iter().map(|glob| match glob.strip_prefix('/') {
            Some(path) if path.starts_with('.') && path.contains("./") => {
                let whole = normalize(&project.root.join(path));
                let inside = whole.strip_prefix(&project.root).unwrap_or(&whole);
                format!("/{}", slashed(inside))
            }
            _ => glob.clone(),
        }));
        if has_rust(project) {
            let sources = facts.binary.iter().flat_map(|binary| &binary.sources);
            let of_crate =
                [BINARY_HINT, "build.rs"].map(|it| under(&project.config.crate_folder, it));
            globs.extend(sources.chain(&of_crate).map(|path| format!("/{path}")));
        }
        let config = user_folder("XDG_CONFIG_HOME", ".config");
        let folders = [state::folder().ok(), config, Some(Path::new(ANYWHERE).join("harness"))];
        let folders = folders.into_iter().flatten().map(|folder| folder.join("*"));
        globs.extend(folders.chain(env::current_exe()).map(|path| format!("/{}", slashed(&path))));
        OwnFiles { context, globs }
    }

    fn whole(&self, path: &str) -> PathBuf {
        normalize(&absolute(path, &self.context.project.root))
    }

    /// A glob that starts with `//` is absolute, one with `/` starts at the project, and any other matches the end of a path.
    fn include(&self, path: &str) -> bool {
        let whole = slashed(&self.whole(path));
        let inside = Path::new(&whole).strip_prefix(&self.context.project.root).ok().map(slashed);
        let is_inside =
            |glob| inside.as_ref().is_some_and(|inside| overlaps(glob, inside, Reach::FromAbove));
        self.globs.iter().any(|glob| match (glob.strip_prefix("//"), glob.strip_prefix('/')) {
            (Some(glob), _) => overlaps(glob, whole.trim_start_matches('/'), Reach::Itself),
            (_, Some(glob)) => is_inside(glob),
            _ => {
                // Below the project's root, `*` far more likely means build output than a nested
                // project.
                let mut ends = whole
                    .match_indices('/')
                    .map(|(slash, _)| (&whole[..slash], &whole[slash + 1..]))
                    .filter(|(_, end)| !end.starts_with('*'));
                let is_named = is_inside(glob)
                    || ends.any(|(folder, end)| {
                        overlaps(glob, end, Reach::FromAbove) && !self.is_scratch(Path::new(folder))
                    });
                is_named && !self.is_another_tools(Path::new(&whole))
            }
        })
    }

    /// Whether `folder` is a temporary one from which this session reads nothing.
    fn is_scratch(&self, folder: &Path) -> bool {
        let is_in_line_with = |other: &PathBuf| {
            folder.iter().zip(other).all(|(name, other)| {
                // `tmp.*` stands for a new `mktemp` folder, which cannot be one that the session
                // reads.
                name != "tmp.*"
                    && fast_glob::glob_match(name.as_encoded_bytes(), other.as_encoded_bytes())
            })
        };
        let HookContext { project, .. } = self.context;
        let read =
            [project.root.clone(), self.context.launch_folder()].into_iter().chain(env::home_dir());
        let mut read = read.flat_map(|folder| [canonical(&folder), folder]);
        let temporary = TEMPORARY.iter().map(PathBuf::from).chain([env::temp_dir()]);
        Vec::from_iter(temporary).iter().any(|it| folder.starts_with(it))
            && !read.any(|it| is_in_line_with(&it))
    }

    /// Whether `path` is another tool's `harness.toml`, which the hook ignores.
    fn is_another_tools(&self, path: &Path) -> bool {
        let HookContext { project, installation, .. } = self.context;
        let is_passed_over = |folder: &Path| {
            let is_in_force = project.is_real() && project.root == folder;
            !is_in_force && !was_generated(folder, installation.stock)
        };
        path.ends_with(Config::FILE) && path.is_file() && path.parent().is_some_and(is_passed_over)
    }
}

/// Which folders above one of our files count as changing it.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Only the file's own folder. The grader covers those further up, such as the home folder.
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
