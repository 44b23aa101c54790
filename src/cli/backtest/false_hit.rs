//! Adds a hit to its detector's `quiet` examples, and leaves the rest of the file as it is.

use std::fs;
use std::path::Path;

use harness_core::detect::Example;
use harness_core::document::parse_toml;
use harness_core::finding::Findings;
use harness_core::install::write_atomically;
use harness_core::judge::{self, Violation};
use harness_core::model::{Catalog, Declaration, DetectorUse, Origin};
use harness_measure::{Decider, Hit};
use toml_edit::{Array, DocumentMut, Item, TableLike, Value};

use super::example;
use crate::cli::report::{Failure, print};

pub(super) fn record(root: &Path, catalog: &Catalog, hit: &Hit) -> Result<(), Failure> {
    let (id, example) = (&hit.detector.id, example::of(hit));
    let declaration = declaration(catalog, hit)
        .ok_or_else(|| Failure::new(format!("`{id}` is declared nowhere"), "run `harness lint`"))?;
    let (path, line) = (&*declaration.span.path, declaration.span.line);
    let instruction = match &declaration.origin {
        Origin::Project if path.ends_with(".toml") => return edit(root, path, hit, example),
        Origin::Project => format!("add this to `quiet` in the attribute at {path}:{line}"),
        Origin::Included(_) | Origin::Pinned { .. } => {
            format!("add this to `quiet` in {path}, which other projects share")
        }
        Origin::Pack(pack) => format!("add this to `quiet` of `{id}` in the pack `{pack}`"),
        Origin::Stock => format!(
            "`{id}` is a stock detector; write your own primitives/detectors/{id}.toml with `overrides = true`, and add this to its `quiet`"
        ),
    };
    print(format_args!("{instruction}:\n\n    {example},"));
    Ok(())
}

/// The rule, if the detector is its own, and otherwise the detector.
fn declaration<'a>(catalog: &'a Catalog, hit: &Hit) -> Option<&'a Declaration> {
    let rule = catalog.rules.iter().find(|rule| Some(rule.id()) == hit.detector.rule.as_deref());
    let owner = rule.filter(|rule| matches!(rule.detectors(), [DetectorUse::Own(_)]));
    let named = || Some(&*catalog.detector(&hit.detector.id)?.declaration);
    owner.map(|rule| &*rule.declaration).or_else(named)
}

fn edit(root: &Path, path: &str, hit: &Hit, example: Value) -> Result<(), Failure> {
    let spelt = example.to_string();
    let refusal = |cause: &dyn std::fmt::Display| {
        Failure::new(
            format!("cannot edit {path}: {cause}"),
            format!("add `{spelt}` to `quiet` by hand"),
        )
    };
    let text = fs::read_to_string(root.join(path)).map_err(|cause| refusal(&cause))?;
    let mut document: DocumentMut = text.parse().map_err(|cause| refusal(&cause))?;
    let quiet = quiet_list(&mut document).ok_or_else(|| refusal(&"`quiet` is no inline list"))?;
    if quiet.iter().any(|known| known.clone().decorated("", "").to_string() == spelt) {
        print(format_args!("{path} has this example already"));
        return Ok(());
    }
    append(quiet, example);

    let mut edited = document.to_string();
    if text.contains("\r\n") {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    write_atomically(&root.join(path), edited.as_bytes(), None).map_err(|cause| refusal(&cause))?;
    print(format_args!("added to `quiet` in {path}:\n\n    {spelt}\n"));
    print(if fires_on(hit, &spelt) {
        "The build fails until `violation` leaves it alone. Read it before you commit it: only credentials are masked."
    } else {
        "As an example it does not fire, as what made the hit was masked, cut or left out. Edit it until it does."
    });
    Ok(())
}

/// The detector's `quiet` list. A single example is first wrapped in a list.
fn quiet_list(document: &mut DocumentMut) -> Option<&mut Array> {
    let detector: &mut dyn TableLike = if document.contains_key("detector") {
        document["detector"].as_table_like_mut()?
    } else {
        document.as_table_mut()
    };
    let quiet =
        detector.entry("quiet").or_insert(Item::Value(Array::new().into())).as_value_mut()?;
    if !quiet.is_array() {
        let decor = quiet.decor().clone();
        *quiet = Value::from_iter([quiet.clone().decorated("", "")]);
        *quiet.decor_mut() = decor;
    }
    quiet.as_array_mut()
}

/// In a list with an item on each line, the new one gets a line too, after any comment on the last.
fn append(list: &mut Array, example: Value) {
    let before_last = list.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some((_, indent)) = before_last.and_then(|prefix| prefix.rsplit_once('\n')) else {
        return list.push(example);
    };
    let indent = indent.to_owned();
    let mut tail = String::new();
    // Without a trailing comma, `toml_edit` keeps a final comment in the last item's suffix.
    if !list.trailing_comma()
        && let Some(last) = list.iter_mut().last()
    {
        tail.extend(last.decor().suffix().and_then(|suffix| suffix.as_str()));
        last.decor_mut().set_suffix("");
    }
    tail.extend(list.trailing().as_str());
    let (comments, closing) = tail.rsplit_once('\n').unwrap_or((&tail, ""));
    list.push_formatted(example.decorated(format!("{comments}\n{indent}"), ""));
    list.set_trailing(format!("\n{closing}"));
    list.set_trailing_comma(true);
}

/// Whether the example, as the build will read it, still shows the fault.
fn fires_on(hit: &Hit, example: &str) -> bool {
    let Decider::Matchers(detector) = &hit.detector.decider else { return false };
    let node = parse_toml("example", &format!("example = {example}"));
    let example =
        node.ok().and_then(|node| Example::read(node.get("example")?, &mut Findings::default()));
    example.is_some_and(|example| {
        judge::fires_on(&hit.detector.id, Violation::Declared(&detector.violation), &example)
    })
}
