//! Decides which declarations are in force: applies overrides and `disable`, and reports
//! duplicates.

use std::collections::BTreeMap;

use crate::finding::{Findings, Lint, suggest};
use crate::model::{Config, Declaration, Key, Origin};

/// Layers `declarations` by origin, into those in force and those that they replace.
///
/// `is_stock` knows the stock keys even where the catalog is off.
pub fn merge(
    mut declarations: Vec<Declaration>,
    config: &Config,
    is_stock: impl Fn(&Key) -> bool,
    findings: &mut Findings,
) -> (Vec<Declaration>, Vec<Declaration>) {
    declarations
        .sort_by(|left, right| (&left.origin, &left.span).cmp(&(&right.origin, &right.span)));
    let mut by_key: BTreeMap<Key, Vec<Declaration>> = BTreeMap::new();
    for declaration in declarations {
        by_key.entry(declaration.key.clone()).or_default().push(declaration);
    }
    for (key, layers) in &by_key {
        if layers[0].overrides() && layers[0].origin == Origin::Project && !is_stock(key) {
            let message = format!("`{key}` overrides nothing");
            let others = by_key.iter().filter(|(other, layers)| {
                other.kind == key.kind && layers[0].origin != Origin::Project
            });
            let nearest = suggest(&key.id, others.map(|(other, _)| other.id.as_str()));
            let span = layers[0].get("overrides").map_or(&layers[0].span, |node| &node.span);
            let help = format!("remove `overrides`, or fix the id: {nearest}");
            findings.report(Lint::DanglingReference, span, message, help);
        }
    }
    let known: Vec<String> = if config.disable.is_empty() {
        Vec::new()
    } else {
        by_key.keys().map(Key::to_string).collect()
    };
    for name in &config.disable {
        let is_known = Key::parse(&name.text)
            .is_some_and(|key| by_key.remove(&key).is_some() || is_stock(&key));
        if !is_known && !known.contains(&name.text) {
            let with_kind =
                known.iter().find(|key| key.split_once('/').is_some_and(|(_, id)| id == name.text));
            let help = suggest(with_kind.unwrap_or(&name.text), known.iter().map(String::as_str));
            let message = format!("there is no `{}` to disable", name.text);
            findings.report(Lint::DanglingReference, &name.span, message, help);
        }
    }
    let in_force = by_key.values_mut().filter_map(|layers| topmost(layers, findings)).collect();
    (in_force, by_key.into_values().flatten().collect())
}

fn topmost(layers: &mut Vec<Declaration>, findings: &mut Findings) -> Option<Declaration> {
    let top = layers.pop()?;
    let Some(below) = layers.last() else { return Some(top) };
    let message = format!("`{}` is already declared at {}", top.key, below.span);
    match (&below.origin, &top.origin) {
        (Origin::Project, _) => {
            findings.report(Lint::DuplicateId, &top.span, message, "rename or remove one of them")
        }
        (Origin::Pack(_), Origin::Pack(_))
        | (
            Origin::Pinned { .. } | Origin::Included(_),
            Origin::Pinned { .. } | Origin::Included(_),
        ) => {
            let help = format!(
                "declare your own with `overrides = true`, or add `{}` to `disable`",
                top.key
            );
            findings.report(Lint::DuplicateId, &top.span, message, help);
        }
        _ if top.overrides() || top.document.is_none() => {}
        _ => findings.report(
            Lint::DuplicateId,
            &top.span,
            message,
            "add `overrides = true` to replace it, or pick another id",
        ),
    }
    Some(top)
}
