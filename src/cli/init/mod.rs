//! `harness init`: adds what a project lacks, and changes nothing that it has.

mod cargo;
mod document;
mod workspace;

use std::path::{Path, PathBuf};

use harness_core::compile::find_root;
use harness_core::finding::suggest;
use harness_core::install::{Action, Change, Conflict, OnConflict};
use harness_core::model::{Config, Preset, Primitive};
use toml_edit::{Array, Value, value};

use self::document::Document;
use super::origin::{Origin, install_setting};
use super::project;
use super::report::{Failure, Outcome, Status, print};
use super::values::with_values;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Start from this preset's stances, such as `software` or `general`
    #[arg(long, value_name = "ID")]
    preset: Option<String>,
    #[arg(long = "runtime", value_name = "NAME", value_delimiter = ',')]
    #[arg(help = with_values("The runtimes to write files for, separated by commas", stock_runtimes()))]
    runtimes: Vec<String>,
    /// Make this crate a pack: a library of primitives for other crates
    #[arg(long, conflicts_with_all = ["no_cargo", "preset", "runtimes"])]
    pack: bool,
    /// Make no rules crate, and leave Cargo.toml alone
    #[arg(long)]
    no_cargo: bool,
    /// Depend on `harness` at this git URL, rather than where this binary came from
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Depend on `harness` in this folder, rather than where this binary came from
    #[arg(long, value_name = "FOLDER", conflicts_with = "git")]
    path: Option<String>,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let (here, mut notes) = (project::working_folder()?, Vec::new());
    let root = workspace_of(&here).filter(|_| !flags.no_cargo && !flags.pack);
    notes.extend(root.iter().map(|it| format!("the project is the workspace in {}", it.display())));
    let root = root.unwrap_or(here);
    project::check_apart_from_sync(&root)?;
    let origin = origin(flags);
    let has_crate = !flags.no_cargo && root.join("Cargo.toml").exists();
    let mut kept = match Document::read(&root, Config::FILE) {
        // Only a crate needs anything of the settings.
        Err(_) if !has_crate => None,
        read => read?,
    };
    let named = kept.as_ref().and_then(|it| Some(it.toml.get("crate")?.as_str()?.to_owned()));
    let wiring = match flags.no_cargo {
        true => None,
        false => cargo::wire(&root, named.as_deref(), origin.as_ref(), flags.pack)?,
    };
    let to_name =
        wiring.as_ref().map(|it| &it.folder).filter(|it| !it.is_empty() && named.is_none());
    if flags.pack && wiring.is_none() {
        return Err(Failure::new(
            "a pack is a crate, and there is no package here",
            "run `cargo init --lib` first",
        ));
    }
    let mut changes = Vec::new();
    if root.join(Config::FILE).symlink_metadata().is_err() {
        let settings = settings(flags)?;
        let mut text = super::schema::directive(&root, "harness", Config::FILE)?;
        text.extend(to_name.map(|folder| format!("crate = {}\n", Value::from(folder))));
        text += &settings;
        // A crate's install command follows its dependency.
        text.extend(wiring.is_none().then(|| install_setting(origin.as_ref())));
        changes.push(write(&root, Config::FILE, text));
        notes.extend(reach(&root).filter(|_| !flags.pack));
    } else {
        match kept.as_mut().zip(to_name) {
            Some((settings, folder)) => {
                settings.toml["crate"] = value(folder);
                changes.extend(settings.change(&root));
            }
            None => print("keep harness.toml, which is already here"),
        }
        notes.extend(unapplied(flags));
    }
    let generate = wiring.as_ref().map_or("harness generate", |wiring| wiring.next);
    let pack = wiring.as_ref().filter(|_| flags.pack).map(|wiring| wiring.package.clone());
    if let Some(wiring) = wiring {
        changes.extend(wiring.changes);
        notes.extend(wiring.advice);
    }
    for change in &changes {
        change.apply_inside(&root)?;
        print(change);
    }
    let _ = std::fs::create_dir_all(root.join("primitives/rules"));
    notes.iter().for_each(|note| print(format_args!("note: {note}")));
    print(match (pack, file_in_the_way(&root)) {
        (Some(pack), _) => format!(
            "next: add a rule under primitives/rules/; a crate that uses it lists `{pack}` under \
             `[dependencies]`, and has `packs = [\"{pack}\"]` at the top of its harness.toml"
        ),
        (None, Some(path)) => {
            format!("next: run `harness import`, as {path} is your own, and then `{generate}`")
        }
        (None, None) => format!("next: add a rule under primitives/rules/, and run `{generate}`"),
    });
    Ok(Status::Success)
}

/// The workspace of the member in `folder`, unless that member is a project of its own.
fn workspace_of(folder: &Path) -> Option<PathBuf> {
    let root = workspace::root_above(folder).filter(|_| !folder.join(Config::FILE).exists())?;
    let manifest = Document::read(folder, "Cargo.toml").ok()??;
    (root.join(Config::FILE).exists() || !cargo::uses_harness(folder, "", &manifest))
        .then_some(root)
}

fn origin(flags: &Flags) -> Option<Origin> {
    let git = flags.git.clone().map(|url| Origin::Git { url, pin: None });
    git.or_else(|| flags.path.clone().map(Origin::Path)).or_else(Origin::of_this_binary)
}

/// A note for a project that is created in the home folder or inside another project.
fn reach(root: &Path) -> Option<String> {
    if project::is_home(root) {
        let note = "this is your home folder, so every folder below it is now in this project; \
                    for rules of your own, remove harness.toml and run `harness sync`";
        return Some(note.to_owned());
    }
    let outer = find_root(root.parent()?)?;
    Some(format!("this folder was part of the project in {}, and is now its own", outer.display()))
}

/// What to write by hand for each flag that only shapes a new `harness.toml`.
fn unapplied(flags: &Flags) -> impl Iterator<Item = String> {
    let given = [
        (!flags.runtimes.is_empty(), "--runtime", "`runtimes`"),
        (flags.preset.is_some(), "--preset", "`[stances]`"),
        (flags.pack, "--pack", "`pack = true`"),
    ];
    given.into_iter().filter(|(is_given, ..)| *is_given).map(|(_, flag, key)| {
        format!("`{flag}` does not change an existing harness.toml, so set {key} there")
    })
}

/// A hand-written file that the first `generate` would stop at.
fn file_in_the_way(root: &Path) -> Option<String> {
    let plan = project::try_compile(root, Some(OnConflict::Keep)).ok()?.plan;
    plan.conflicts.into_iter().find(Conflict::is_adoptable).map(|conflict| conflict.path)
}

fn write(root: &Path, path: &str, text: String) -> Change {
    let is_new = !root.join(path).exists();
    let action = Action::Write { bytes: text.into_bytes(), is_executable: None, is_new };
    Change { path: path.to_owned(), action }
}

fn settings(flags: &Flags) -> Result<String, Failure> {
    if flags.pack {
        return Ok("# Other crates use this one's primitives, by listing it in their `packs`.\npack = true\n".to_owned());
    }
    let stock = project::compile(&harness_project::nowhere(), None)?;
    let defaults = stock.runtimes.iter().map(|runtime| runtime.name.as_str());
    let runtimes: Array = if flags.runtimes.is_empty() {
        defaults.collect()
    } else {
        known_runtimes(&flags.runtimes)?.collect()
    };
    let preset =
        flags.preset.as_deref().map(|id| find_preset(&stock.catalog.presets, id)).transpose()?;

    let mut text = format!(
        "runtimes = {runtimes}\n\n# A stance that is not chosen here follows each user's own choice, or its default.\n[stances]\n"
    );
    for stance in &stock.catalog.stances {
        let chosen = preset
            .and_then(|preset| preset.stances.iter().find(|(axis, _)| axis.text == stance.id()));
        let (mark, variant) =
            chosen.map_or(("# ", &stance.default), |(_, variant)| ("", &variant.text));
        let others: Vec<&str> = stance.variant_ids().filter(|other| other != variant).collect();
        let (axis, variant) = (stance.id(), Value::from(variant));
        text += &format!("{mark}{axis} = {variant}  # or {}\n", others.join(", "));
    }
    Ok(text)
}

fn find_preset<'a>(
    presets: &'a [Primitive<Preset>],
    id: &str,
) -> Result<&'a Primitive<Preset>, Failure> {
    presets.iter().find(|preset| preset.id() == id).ok_or_else(|| {
        let help = suggest(id, presets.iter().map(Primitive::id));
        Failure::new(format!("unknown preset `{id}`"), help)
    })
}

fn known_runtimes(names: &[String]) -> Result<impl Iterator<Item = &str>, Failure> {
    match names.iter().find(|name| stock_runtimes().all(|known| known != *name)) {
        Some(name) => {
            Err(Failure::new(format!("unknown runtime `{name}`"), suggest(name, stock_runtimes())))
        }
        None => Ok(names.iter().map(String::as_str)),
    }
}

fn stock_runtimes() -> impl Iterator<Item = &'static str> {
    let paths = crate::STOCK.iter().map(|file| &file.path);
    paths.filter_map(|path| path.strip_prefix("templates/")?.strip_suffix("/runtime.toml"))
}
