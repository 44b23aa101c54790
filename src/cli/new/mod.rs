//! `harness new`: a primitive's file, ready to edit. It overwrites nothing.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use harness_core::compile::Compilation;
use harness_core::finding::{Findings, Span};
use harness_core::install::{Action, Change, exclusive};
use harness_core::keyword::Keyword;
use harness_core::model::{Key, Kind};
use harness_core::parse::{check_id, files};

use super::report::{Failure, Outcome, Status, print, show_findings};
use super::{project, schema};

/// What each kind starts as. A kind that only Rust can declare has none.
const SCAFFOLDS: &[(Kind, &str)] = &[
    (Kind::Rule, include_str!("scaffolds/rule.toml")),
    (Kind::Detector, include_str!("scaffolds/detector.toml")),
    (Kind::Stance, include_str!("scaffolds/stance.toml")),
    (Kind::Role, include_str!("scaffolds/role.toml")),
    (Kind::Skill, include_str!("scaffolds/skill.toml")),
    (Kind::Workflow, include_str!("scaffolds/workflow.toml")),
    (Kind::Presentation, include_str!("scaffolds/presentation.toml")),
    (Kind::Constraint, include_str!("scaffolds/constraint.toml")),
    (Kind::Preset, include_str!("scaffolds/preset.toml")),
    (Kind::Mcp, include_str!("scaffolds/mcp.toml")),
    (Kind::Context, include_str!("scaffolds/context.toml")),
];

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The kind of primitive
    #[arg(value_parser = scaffolds())]
    kind: (Kind, &'static str),
    /// Its id: lower-case letters, digits and hyphens
    id: String,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    let (kind, scaffold) = flags.kind;
    check_id(&flags.id, &Span::file("the id"))
        .map_err(|finding| Failure::new(finding.message, finding.help))?;
    let root = project::root()?;
    let _lock = exclusive(&root);
    let key = Key::new(kind, &flags.id);
    let path = format!("{}/{key}.toml", files::FOLDER);
    let before = project::compile(&root, None)?;
    check_free(&root, &path, &key, &before)?;

    let text = fill(scaffold, &before)?;
    let bytes = (schema::directive(&root, kind.singular(), &path)? + &text).into_bytes();
    let change =
        Change { path, action: Action::Write { bytes, is_executable: None, is_new: true } };
    change.apply_inside(&root)?;
    print(&change);
    print("next: edit it, and run `harness generate`");

    // Show only the findings that the new file causes, such as an exceeded cap.
    let mut caused = Findings::default();
    let after = project::compile(&root, None)?;
    let is_new = |finding: &&_| before.findings.iter().all(|old| old != *finding);
    after.findings.iter().filter(is_new).for_each(|finding| caused.push(finding.clone()));
    show_findings(&root, &caused).map(|()| Status::Success)
}

fn scaffolds() -> impl TypedValueParser<Value = (Kind, &'static str)> {
    let names = SCAFFOLDS
        .iter()
        .map(|(kind, _)| clap::builder::PossibleValue::new(kind.singular()).alias(kind.word()));
    PossibleValuesParser::new(names).try_map(|name| {
        let is_named = |(kind, _): &&(Kind, _)| name == kind.singular() || name == kind.word();
        SCAFFOLDS.iter().find(is_named).copied().ok_or("no such kind")
    })
}

fn check_free(root: &Path, path: &str, key: &Key, project: &Compilation) -> Result<(), Failure> {
    if root.join(path).symlink_metadata().is_ok() {
        return Err(Failure::new(format!("{path} exists"), "edit it, or pick another id"));
    }
    if project.config.disable.iter().any(|name| name.text == key.to_string()) {
        return Err(Failure::new(format!("`disable` lists `{key}`"), "pick another id"));
    }
    // Runtimes keep skills and workflows under one set of names.
    let rivals = match key.kind {
        Kind::Skill | Kind::Workflow => &[Kind::Skill, Kind::Workflow],
        _ => std::slice::from_ref(&key.kind),
    };
    let declared = |kind: &Kind| project.catalog.declarations.get(&Key::new(*kind, &key.id));
    rivals.iter().find_map(declared).map_or(Ok(()), |taken| {
        Err(Failure::new(
            format!("`{}` is already declared at {}", taken.key, taken.span.path),
            "pick another id; to replace one that is not yours, write its file with `overrides = true`",
        ))
    })
}

/// A constraint must name a stance that exists, and starts as one that every choice meets.
fn fill(scaffold: &str, project: &Compilation) -> Result<String, Failure> {
    if !scaffold.contains("<stance>") {
        return Ok(scaffold.to_owned());
    }
    let stance = project.catalog.stances.first().ok_or_else(|| {
        Failure::new("this project has no stance to constrain", "run `harness new stance <id>`")
    })?;
    Ok(scaffold.replace("<stance>", stance.id()).replace("<variant>", &stance.default))
}
