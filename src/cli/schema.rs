//! `harness schema`, and the copies of the schemas that let an editor work with no network.

use std::path::Path;

use clap::builder::PossibleValuesParser;
use harness_core::install::{Action, Change};
use harness_core::keyword::Keyword;
use harness_core::model::{Config, Kind};
use harness_core::parse::files;
use harness_core::source::SourceFile;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use super::project;
use super::report::{Failure, Outcome, Status, print};

/// Where a project keeps its copies.
const FOLDER: &str = ".harness/schemas";
/// The names of Taplo's settings, which Even Better TOML reads too.
const TAPLO: [&str; 2] = [".taplo.toml", "taplo.toml"];

macro_rules! schemas {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../schemas/", $name, ".json")))),*]
    };
}

const SCHEMAS: &[(&str, &str)] = schemas! {
    "harness" "rule" "detector" "stance" "role" "skill" "workflow" "presentation" "constraint"
    "preset" "mcp" "context" "runtime" "validity" "prices" "eval"
};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The kind of file. Without one, the kinds are listed
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| *name)))]
    name: Option<String>,
    /// Copy the schemas into `.harness/schemas/`, and name them in `.taplo.toml`
    #[arg(long, conflicts_with = "name")]
    install: bool,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    match flags.name.as_deref().and_then(find) {
        Some(schema) => print(schema.trim_end()),
        None if flags.install => install(&project::root()?)?,
        None => SCHEMAS.iter().for_each(|(name, _)| print(name)),
    }
    Ok(Status::Success)
}

/// The first line for a new file at `path`. It points at the project's copy, which this brings up to date.
pub(super) fn directive(root: &Path, name: &str, path: &str) -> Result<String, Failure> {
    let copy = copy(root, name)?;
    let up = "../".repeat(path.matches('/').count());
    Ok(format!("#:schema {}{copy}\n\n", if up.is_empty() { "./" } else { &up }))
}

fn find(name: &str) -> Option<&'static str> {
    SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, schema)| *schema)
}

/// Writes the project's copy of a schema, and returns its path.
fn copy(root: &Path, name: &str) -> Result<String, Failure> {
    let path = format!("{FOLDER}/{name}.json");
    // A cloned project must not be able to aim this write at a file of the user's.
    if let Some(link) = Path::new(&path).ancestors().take(3).find(|it| root.join(it).is_symlink()) {
        return Err(Failure::new(format!("{} is a link", link.display()), "remove the link"));
    }
    write(root, &path, find(name).expect("a test finds a schema for every kind"))?;
    Ok(path)
}

fn install(root: &Path) -> Result<(), Failure> {
    let path = TAPLO.into_iter().find(|name| root.join(name).exists()).unwrap_or(TAPLO[0]);
    let broken = |cause: &str| Failure::new(format!("{path}: {cause}"), "repair it, and run again");
    let text = SourceFile::read_text(root, path).map_err(|finding| broken(&finding.message))?;
    let mut settings: DocumentMut = (text.unwrap_or_default().parse())
        .map_err(|error: toml_edit::TomlError| broken(error.message()))?;
    let rules = settings.entry("rule").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let rules =
        rules.as_array_of_tables_mut().ok_or_else(|| broken("write `rule` as `[[rule]]`"))?;
    for (name, glob) in SCHEMAS.iter().filter_map(|(name, _)| Some((name, glob(name)?))) {
        let copy = format!("./{}", copy(root, name)?);
        if !rules.iter().any(|rule| schema_of(rule) == Some(&copy)) {
            let schema = Table::from_iter([("path", value(copy))]).into_inline_table();
            let include = Array::from_iter([glob]);
            rules.push(Table::from_iter([("include", value(include)), ("schema", value(schema))]));
        }
    }
    write(root, path, &settings.to_string())?;
    print("editors that use Taplo now complete and check this project's files");
    Ok(())
}

fn schema_of(rule: &Table) -> Option<&str> {
    rule.get("schema")?.get("path")?.as_str()
}

/// The files of a project that a schema is for; `None` if they lie outside it.
fn glob(name: &str) -> Option<String> {
    match Kind::ALL.iter().find(|kind| kind.singular() == name) {
        Some(kind) => Some(format!("{}/{kind}/*.toml", files::FOLDER)),
        None if name == "harness" => Some(Config::FILE.to_owned()),
        None if name == "runtime" => Some("templates/*/runtime.toml".to_owned()),
        None if name == "eval" => Some("evals/**/*.toml".to_owned()),
        None if name == "prices" => None,
        None => Some(format!("{name}.toml")),
    }
}

fn write(root: &Path, path: &str, text: &str) -> Result<(), Failure> {
    let old = SourceFile::read(root, path).ok().flatten();
    if old.as_ref().is_none_or(|old| old.text(path).ok().as_deref() != Some(text)) {
        let action =
            Action::Write { bytes: text.into(), is_executable: None, is_new: old.is_none() };
        let change = Change { path: path.to_owned(), action };
        change.apply_inside(root)?;
        print(change);
    }
    Ok(())
}
