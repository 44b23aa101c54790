//! `harness init`: adds what a project lacks, and changes nothing that it has.

mod cargo;
mod origin;

use std::path::Path;

use harness_core::finding::suggest;
use harness_core::install::{Action, Change};
use harness_core::model::{Config, Preset, Primitive};
use toml_edit::{Array, Value};

use self::origin::Origin;
use super::project;
use super::report::{Failure, Outcome, Status, print};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Start from this preset's stances
    #[arg(long, value_name = "ID")]
    preset: Option<String>,
    /// The runtimes to write files for
    #[arg(long = "runtime", value_name = "NAME", value_delimiter = ',')]
    runtimes: Vec<String>,
    /// Make this crate a pack, whose primitives other crates use
    #[arg(long, conflicts_with_all = ["no_cargo", "preset", "runtimes"])]
    pack: bool,
    /// Leave Cargo.toml alone, and use the stock binary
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
    let root = project::working_folder()?;
    let origin = Origin::of(flags);
    let wiring =
        if flags.no_cargo { None } else { cargo::wire(&root, origin.as_ref(), flags.pack)? };
    if flags.pack && wiring.is_none() {
        return Err(Failure::new(
            "a pack is a crate, and there is no package here",
            "run `cargo init --lib` first",
        ));
    }
    let mut changes = Vec::new();
    if root.join(Config::FILE).symlink_metadata().is_err() {
        let install =
            origin.as_ref().filter(|_| wiring.is_none()).and_then(Origin::shareable_install);
        let settings = settings(flags, install.as_deref())?;
        let directive = super::schema::directive(&root, "harness", Config::FILE)?;
        changes.push(write(&root, Config::FILE, directive + &settings));
    } else {
        print("keep harness.toml, which is already here");
    }
    let next = wiring.as_ref().map_or("harness generate", |wiring| wiring.next);
    let advice = wiring.map(|wiring| {
        changes.extend(wiring.changes);
        wiring.advice
    });
    for change in &changes {
        change.apply_inside(&root)?;
        print(change);
    }
    let _ = std::fs::create_dir_all(root.join("primitives/rules"));
    advice.into_iter().flatten().for_each(|advice| print(format_args!("note: {advice}")));
    print(format_args!("next: add a rule under primitives/rules/, and run `{next}`"));
    Ok(Status::Success)
}

fn write(root: &Path, path: &str, text: String) -> Change {
    let action = Action::Write {
        bytes: text.into_bytes(),
        is_executable: None,
        is_new: !root.join(path).exists(),
    };
    Change { path: path.to_owned(), action }
}

fn settings(flags: &Flags, install: Option<&str>) -> Result<String, Failure> {
    if flags.pack {
        return Ok("# Other crates use this one's primitives, by listing it in their `packs`.\npack = true\n".to_owned());
    }
    let stock = project::compile(&harness_runtime::project::nowhere(), None)?;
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
        text += &format!(
            "{mark}{} = {}  # or {}\n",
            stance.id(),
            Value::from(variant),
            others.join(", ")
        );
    }
    text.extend(install.map(|command| format!("\n[hook]\ninstall = {}\n", Value::from(command))));
    Ok(text)
}

fn find_preset<'a>(
    presets: &'a [Primitive<Preset>],
    id: &str,
) -> Result<&'a Primitive<Preset>, Failure> {
    let unknown = || {
        Failure::new(
            format!("unknown preset `{id}`"),
            suggest(id, presets.iter().map(Primitive::id)),
        )
    };
    presets.iter().find(|preset| preset.id() == id).ok_or_else(unknown)
}

fn known_runtimes(names: &[String]) -> Result<impl Iterator<Item = &str>, Failure> {
    let known = || {
        crate::STOCK
            .iter()
            .filter_map(|file| file.path.strip_prefix("templates/")?.strip_suffix("/runtime.toml"))
    };
    match names.iter().find(|name| known().all(|known| known != *name)) {
        Some(name) => {
            Err(Failure::new(format!("unknown runtime `{name}`"), suggest(name, known())))
        }
        None => Ok(names.iter().map(String::as_str)),
    }
}
