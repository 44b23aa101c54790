//! From files to the typed catalog.
//!
//! [`files`] and [`rust`] find declarations, [`merge`] decides which are in force, and
//! [`read_catalog`] reads their keys. A mistake that one declaration shows by itself is reported
//! here; one that needs the whole catalog belongs to [`crate::check`].

mod agent;
mod aim;
pub mod config;
mod cost;
mod engine;
mod experiment;
pub mod files;
pub(crate) mod include;
mod mcp;
pub mod merge;
mod rule;
pub mod rust;
mod stance;
mod tool;
mod version;

use std::rc::Rc;

use crate::document::{Node, Table};
use crate::finding::{Finding, Findings, Lint, Span};
use crate::model::{Aim, Catalog, Declaration, Kind, Primitive, Prose};

const LONGEST_ID: usize = 64;

/// Reads every declaration's keys.
pub fn read_catalog(mut declarations: Vec<Declaration>, findings: &mut Findings) -> Catalog {
    declarations.sort_by(|left, right| (&left.origin, &left.key).cmp(&(&right.origin, &right.key)));
    let mut catalog = Catalog::default();
    for declaration in declarations.into_iter().map(Rc::new) {
        catalog.declarations.insert(declaration.key.clone(), declaration.clone());
        let mut reader = Reader { declaration, findings };
        match reader.declaration.key.kind {
            Kind::Rule => catalog.rules.extend(reader.read(rule::RULE_KEYS, rule::read_rule)),
            Kind::Detector => {
                catalog.detectors.extend(reader.read(rule::DETECTOR_KEYS, rule::read_detector))
            }
            Kind::Stance => {
                catalog.stances.extend(reader.read(stance::STANCE_KEYS, stance::read_stance))
            }
            Kind::Constraint => catalog
                .constraints
                .extend(reader.read(stance::CONSTRAINT_KEYS, stance::read_constraint)),
            Kind::Preset => {
                catalog.presets.extend(reader.read(stance::PRESET_KEYS, stance::read_preset))
            }
            Kind::Role => catalog.roles.extend(reader.read(agent::ROLE_KEYS, agent::read_role)),
            Kind::Skill => catalog.skills.extend(reader.read(agent::SKILL_KEYS, agent::read_skill)),
            Kind::Workflow => {
                catalog.workflows.extend(reader.read(agent::WORKFLOW_KEYS, agent::read_workflow))
            }
            Kind::Presentation => catalog
                .presentations
                .extend(reader.read(agent::PRESENTATION_KEYS, agent::read_presentation)),
            Kind::Policy => {
                catalog.policies.extend(reader.read(&["description"], rule::read_policy))
            }
            Kind::Mcp => catalog.servers.extend(reader.read(mcp::KEYS, mcp::read_server)),
            Kind::Tool => catalog.tools.extend(reader.read(tool::TOOL_KEYS, tool::read_tool)),
            Kind::Context => {
                catalog.context.extend(reader.read(tool::CONTEXT_KEYS, tool::read_context))
            }
        }
    }
    catalog.rules.sort_by_key(|rule| rule.order);
    catalog
}

struct Reader<'a> {
    declaration: Rc<Declaration>,
    findings: &'a mut Findings,
}

impl Reader<'_> {
    fn read<T>(
        &mut self,
        keys: &[&'static str],
        read: fn(&mut Table, &Declaration) -> Option<T>,
    ) -> Option<Primitive<T>> {
        let declaration = &self.declaration;
        let has_valid_id =
            self.findings.take(check_id(&declaration.key.id, &declaration.span)).is_some();
        // A Rust detector takes the keys of a `[detector]` table directly, except `violation`.
        let is_rust_detector = declaration.function.is_some()
            && matches!(declaration.key.kind, Kind::Rule | Kind::Detector);
        let function_keys =
            if is_rust_detector { &["opportunity", "fires", "quiet"][..] } else { &[] };
        let can_be_aimed = declaration.key.kind.can_be_aimed();
        let aim_keys = if can_be_aimed { aim::KEYS } else { &[] };
        let can_be_named = can_be_aimed && declaration.key.kind != Kind::Rule;
        let own_keys: &[&str] = match declaration.key.kind {
            Kind::Rule => &["source"],
            _ if can_be_named => &["name"],
            _ => &[],
        };
        let keys = [keys, function_keys, aim_keys, own_keys, &["overrides"]].concat();
        let mut table = Table::open(declaration.document.as_ref()?, &keys, self.findings);
        table.optional("overrides", Node::boolean);
        let aim = if can_be_aimed { aim::read_aim(&mut table) } else { Aim::default() };
        if can_be_named {
            aim::check_name(&mut table, declaration.key.kind);
        }
        let body = read(&mut table, declaration);
        table.explain_misplaced_keys(&keys);
        let body = body.filter(|_| has_valid_id)?;
        Some(Primitive { declaration: declaration.clone(), aim, body })
    }
}

/// Whether a primitive can have this id.
pub fn is_id(id: &str) -> bool {
    check_id(id, &Span::file("")).is_ok()
}

/// An id becomes a file name, a YAML scalar and a command, so it must be safe as each.
pub fn check_id(id: &str, span: &Span) -> Result<(), Finding> {
    let is_allowed = |character: char| {
        character.is_ascii_lowercase() || character.is_ascii_digit() || character == '-'
    };
    if id.len() <= LONGEST_ID
        && id.chars().all(is_allowed)
        && id.starts_with(|first: char| first.is_ascii_alphanumeric())
    {
        return Ok(());
    }
    let plain = id.to_lowercase().replace(|character| !is_allowed(character), "-");
    let example = Some(plain.trim_matches('-'))
        .filter(|plain| (1..=LONGEST_ID).contains(&plain.len()))
        .unwrap_or("my-rule");
    let help = format!(
        "use up to {LONGEST_ID} lower-case letters, digits and hyphens, such as `{example}`"
    );
    Err(Finding::new(Lint::InvalidId, span, format!("`{id}` is not a valid id"), help))
}

/// Reads `text`, with the `expand` beside it.
fn read_prose(table: &mut Table) -> Option<Prose> {
    let expand = table.list("expand", Node::keyword);
    let span = &table.node().span;
    if !table.mentions("text") && span.path.ends_with(".toml") {
        let help = "add `text = …`, or write it in `<id>.md` beside this file (`<id>.<variant>.md` for a stance)";
        table.findings.report(Lint::MissingKey, span, "`text` is missing", help);
        return None;
    }
    Some(Prose { written: table.required("text", Node::spanned)?, expand })
}

/// A short text, such as a description, on one line however it was wrapped.
fn read_line(node: &Node) -> Result<crate::document::Spanned, Finding> {
    let mut line = node.spanned()?;
    let parts = line.text.split('\n').map(str::trim).filter(|part| !part.is_empty());
    line.text = Vec::from_iter(parts).join(" ");
    Ok(line)
}

fn read_string(node: &Node) -> Result<String, Finding> {
    node.spanned().map(|string| string.text)
}
