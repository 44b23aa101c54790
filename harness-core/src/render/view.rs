//! What a template sees. These names are public: a project's own templates are written against them.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;
use serde_json::json;
use tera::Context;

use super::expansion::literal;
use super::native::{self, Keys};
use super::placement::Placement;
use super::runtime::{Each, Output, Runtime};
use crate::document::{Node, Spanned, Value};
use crate::finding::{Findings, Lint};
use crate::model::{
    Catalog, Config, Declaration, Kind, McpServer, Presentation, Primitive, Prose, Rule,
};
use crate::posture::{Binding, Posture};
use crate::resolve::Stances;

/// Stands, in a workflow's text, for what the user typed after its name.
pub(super) const ARGUMENTS: &str = "{{arguments}}";

/// Everything that is rendered.
pub(crate) struct Subject<'a> {
    pub(crate) config: &'a Config,
    pub(crate) catalog: &'a Catalog,
    pub(crate) stances: &'a Stances,
    /// Which events the hook is registered for; `None` if there is nothing to enforce.
    pub(crate) hook: Option<crate::lock::Registration>,
    /// The command that installs `harness`, where the project says enough to know it.
    pub(crate) install: Option<&'a str>,
}

/// The context for one rendering, and the primitive that it is about.
pub(super) struct View<'a> {
    pub(super) declaration: Option<&'a Declaration>,
    pub(super) context: Context,
    /// The folder whose rules it holds.
    directory: Option<&'a str>,
    /// Keys to lay over the result; in a settings file, a table of them for each server.
    pub(super) native: Keys,
    /// Every primitive that it is written for.
    pub(super) held: Vec<Rc<Declaration>>,
}

impl View<'_> {
    fn of(context: Context) -> Self {
        View { declaration: None, context, directory: None, native: Keys::new(), held: Vec::new() }
    }

    /// Where its rendering goes.
    pub(super) fn path(&self, output: &Output) -> String {
        let path = output.path.replace("{id}", self.declaration.map_or("", Declaration::name));
        path.replacen(Output::DIRECTORY, self.directory.unwrap_or_default(), 1)
    }

    pub(super) fn id(&self) -> &str {
        self.declaration.map_or("", |declaration| &declaration.key.id)
    }
}

#[derive(Serialize)]
struct RuleView<'a> {
    id: &'a str,
    text: String,
    skill: Option<&'a str>,
    paths: Vec<String>,
    /// Whether the text opens with a heading or runs on under one, and so needs none of ours.
    has_heading: bool,
}

impl<'a> Subject<'a> {
    /// One view for each file that `output` stands for.
    pub(super) fn views(
        &self,
        runtime: &Runtime,
        output: &Output,
        placement: &Placement,
        findings: &mut Findings,
    ) -> Vec<View<'a>> {
        let catalog = self.catalog;
        let mut viewer = Viewer { catalog, runtime, output, placement, findings };
        match output.each {
            Each::Instructions if output.is_nested() => {
                let folders = BTreeSet::from_iter(self.rules().filter_map(|rule| rule.directory.as_deref()));
                Vec::from_iter(folders.into_iter().map(|folder| self.instructions(Some(folder), &mut viewer)))
            }
            Each::Instructions => vec![self.instructions(None, &mut viewer)],
            Each::Settings | Each::Plugin => vec![self.settings(&mut viewer)],
            Each::ScopedRule => {
                let scoped = self.rules().filter(|rule| placement.holds(output, rule));
                Vec::from_iter(scoped.map(|rule| {
                    let view = viewer.rule(rule);
                    viewer.one(rule, "rule", &view)
                }))
            }
            Each::Role => self.roles(&mut viewer),
            Each::Skill => Vec::from_iter(viewer.held(&catalog.skills).into_iter().map(|skill| {
                let description = viewer.description(skill, &skill.description);
                let view = json!({ "id": skill.declaration.name(), "description": description, "text": viewer.text(skill, &skill.text) });
                viewer.one(skill, "skill", &view)
            })),
            Each::Workflow => Vec::from_iter(viewer.held(&catalog.workflows).into_iter().map(|workflow| {
                let view = json!({
                    "id": workflow.declaration.name(),
                    "description": viewer.description(workflow, &workflow.description),
                    "argument_hint": workflow.argument_hint,
                    "parts": viewer.text(workflow, &workflow.text).split(ARGUMENTS).collect::<Vec<_>>(),
                });
                viewer.one(workflow, "workflow", &view)
            })),
            Each::Presentation => Vec::from_iter(self.presentation().map(|style| {
                let view = json!({ "id": style.id(), "description": style.description.text, "text": viewer.text(style, &style.text) });
                viewer.one(style, "presentation", &view)
            })),
        }
    }

    /// The presentation that the stances select; the project's own wins over a pack's or the stock one.
    pub(super) fn presentation(&self) -> Option<&'a Primitive<Presentation>> {
        self.selected_presentations().next_back()
    }

    pub(super) fn selected_presentations(
        &self,
    ) -> impl DoubleEndedIterator<Item = &'a Primitive<Presentation>> {
        self.catalog.presentations.iter().filter(|style| {
            self.stances.satisfy(&style.when)
                && !style.when.iter().any(|(axis, _)| self.config.varies_stance(&axis.text))
        })
    }

    /// The rules that every session is told.
    fn rules(&self) -> impl Iterator<Item = &'a Primitive<Rule>> {
        self.catalog.rules.iter().filter(|rule| !self.config.varies_rule(rule.id()))
    }

    /// The instructions of one folder, or of the whole project.
    fn instructions(&self, directory: Option<&'a str>, viewer: &mut Viewer) -> View<'a> {
        let Viewer { output, placement, .. } = *viewer;
        let rules = || {
            self.rules()
                .filter(|rule| directory.is_none_or(|_| rule.directory.as_deref() == directory))
        };
        let held = Vec::from_iter(rules().filter(|rule| placement.holds(output, rule)));
        let (standing, scoped): (Vec<_>, Vec<_>) =
            held.iter().map(|rule| viewer.rule(rule)).partition(|rule| rule.paths.is_empty());
        let mut context = Context::new();
        context.insert("directory", &directory);
        context.insert("rules", &standing);
        context.insert("scoped_rules", &scoped);

        let is_main = directory.is_none() && !output.is_aimed;
        let settled =
            || self.catalog.stances.iter().filter(|stance| !self.config.varies_stance(stance.id()));
        let is_told = |id: &str| is_main && !self.catalog.untold.iter().any(|untold| untold == id);
        let stances = settled().filter(|stance| is_told(stance.id())).filter_map(|stance| {
            let variant = stance.variant(self.stances.variant(stance.id())?)?;
            Some(json!({ "id": stance.id(), "variant": variant.id, "text": viewer.text(stance, &variant.text) }))
        });
        context.insert("stances", &stances.collect::<Vec<_>>());
        context.insert("presentation", &self.presentation().filter(|_| is_main).map(Primitive::id));

        // The files of instructions in this folder that any runtime gets, by their names there.
        let has_more =
            directory.is_none() && (settled().next().is_some() || self.presentation().is_some());
        let files = placement.outputs().filter(|other| {
            other.each == Each::Instructions
                && other.is_nested() == output.is_nested()
                && ((has_more && !other.is_aimed)
                    || rules().any(|rule| placement.holds(other, rule)))
        });
        let names = files
            .map(|other| other.path.trim_start_matches(Output::DIRECTORY).trim_start_matches('/'));
        context.insert("files", &BTreeSet::from_iter(names));
        let stances = settled().filter(|_| is_main).map(|stance| &stance.declaration);
        let held = held.iter().map(|rule| &rule.declaration).chain(stances).cloned().collect();
        View { directory, held, ..View::of(context) }
    }

    fn roles(&self, viewer: &mut Viewer) -> Vec<View<'a>> {
        let posture = Posture::of(self.catalog, self.stances);
        Vec::from_iter(viewer.held(&self.catalog.roles).into_iter().map(|role| {
            let Binding { class, effort, budget, .. } = posture.roles[role.id()];
            let skills = Vec::from_iter(role.skills.iter().filter_map(|skill| {
                let path = viewer.placement.skill_path(&skill.text, viewer.runtime)?;
                Some(json!({ "id": skill.text, "path": path }))
            }));
            let view = json!({
                "id": role.declaration.name(),
                "description": viewer.description(role, &role.description),
                "class": class,
                "model": class.and_then(|class| viewer.runtime.model(class)),
                "effort": (class.is_some() || role.effort.is_some()).then_some(effort),
                "budget": budget.is_limited().then(|| budget.to_string()),
                "authority": role.authority,
                "writes": role.writes,
                "skills": skills,
                "text": viewer.text(role, &role.text),
            });
            viewer.one(role, "role", &view)
        }))
    }

    fn settings(&self, viewer: &mut Viewer) -> View<'a> {
        let is_wanted = |server: &&Primitive<McpServer>| match viewer.output.servers {
            Some(_) => viewer.placement.holds(viewer.output, server),
            None => server.aim.includes(&viewer.runtime.name),
        };
        let servers = Vec::from_iter(self.catalog.servers.iter().filter(is_wanted));
        let native = servers
            .iter()
            .map(|server| (server.declaration.name().to_owned(), viewer.native(server).into()));
        let native = native.collect();
        for server in servers.iter().filter(|server| server.is_own()) {
            let entries = server
                .declaration
                .document
                .iter()
                .flat_map(|node| node.entries().unwrap_or_default());
            entries
                .filter(|(key, _)| key.text != "native")
                .for_each(|(_, node)| viewer.check_values(node));
        }
        let held = servers.iter().filter(|_| viewer.output.servers.is_some());
        let held = held.map(|server| server.declaration.clone()).collect();
        let pairs = |pairs: &[(String, String)]| {
            Vec::from_iter(
                pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })),
            )
        };
        let servers = servers.iter().map(|server| match &server.body {
            McpServer::Local { command, args, env, pass_env } => {
                json!({ "id": server.declaration.name(), "url": null, "command": command, "args": args, "env": pairs(env), "pass_env": pass_env })
            }
            McpServer::Remote { url, headers, token_env } => {
                json!({ "id": server.declaration.name(), "url": url, "headers": pairs(headers), "token_env": token_env })
            }
        });
        let mut context = Context::new();
        context.insert("servers", &servers.collect::<Vec<_>>());
        context.insert("hook", &self.hook);
        context.insert("on_missing", &self.config.on_missing);
        context.insert("presentation", &self.presentation().map(Primitive::id));
        context.insert("has_skills", &!self.catalog.skills.is_empty());
        View { native, held, ..View::of(context) }
    }
}

/// Prepares texts for one output of one runtime.
struct Viewer<'a> {
    catalog: &'a Catalog,
    runtime: &'a Runtime,
    output: &'a Output,
    placement: &'a Placement<'a>,
    findings: &'a mut Findings,
}

impl Viewer<'_> {
    fn rule<'r>(&mut self, rule: &'r Primitive<Rule>) -> RuleView<'r> {
        let skill = rule.skill.as_ref().and_then(|skill| self.skill(skill));
        let paths = if self.output.is_nested() { rule.paths.clone() } else { rule.scope() };
        let text = self.text(rule, &rule.text);
        let has_heading = !rule.is_headed
            || (text.starts_with('#') && text.trim_start_matches('#').starts_with(' '));
        RuleView { id: rule.id(), text, skill, paths, has_heading }
    }

    /// Those of `primitives` that this output is for.
    fn held<'p, T>(&self, primitives: &'p [Primitive<T>]) -> Vec<&'p Primitive<T>> {
        primitives.iter().filter(|each| self.placement.holds(self.output, each)).collect()
    }

    fn native<T>(&self, primitive: &Primitive<T>) -> Keys {
        native::keys(&primitive.aim, self.runtime, self.placement.writers(self.output))
    }

    fn one<'p, T>(
        &self,
        primitive: &'p Primitive<T>,
        name: &'static str,
        view: &impl Serialize,
    ) -> View<'p> {
        let (mut context, native) = (Context::new(), self.native(primitive));
        context.insert(name, view);
        context.insert("native", &native);
        let held = vec![primitive.declaration.clone()];
        View { declaration: Some(&primitive.declaration), native, held, ..View::of(context) }
    }

    fn text<T>(&mut self, primitive: &Primitive<T>, prose: &Prose) -> String {
        literal(prose, self.runtime, self.output.each, primitive.is_own(), self.findings)
    }

    /// A setting is passed on as it is, so an expansion in one can only be pointed out.
    fn check_values(&mut self, node: &Node) {
        match &node.value {
            Value::String(text) => {
                let prose = Prose {
                    written: Spanned { text: text.clone(), span: node.span.clone() },
                    expand: Vec::new(),
                };
                literal(&prose, self.runtime, Each::Settings, true, self.findings);
            }
            Value::Array(items) => items.iter().for_each(|item| self.check_values(item)),
            Value::Table(entries) => entries.iter().for_each(|(_, node)| self.check_values(node)),
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => {}
        }
    }

    /// A pointer to a skill that was switched off is left out.
    fn skill<'n>(&self, name: &'n Spanned) -> Option<&'n str> {
        self.catalog.declares(Kind::Skill, &name.text).then_some(&name.text)
    }

    fn description<'d, T>(
        &mut self,
        primitive: &Primitive<T>,
        description: &'d Spanned,
    ) -> &'d str {
        let length = description.text.chars().count();
        if let Some(limit) =
            self.output.description_limit.filter(|limit| length > *limit && primitive.is_own())
        {
            let message = format!(
                "this description has {length} characters, and {} cuts it at {limit}",
                self.runtime.title
            );
            self.findings.report(
                Lint::TruncatedOutput,
                &description.span,
                message,
                "move the detail into `text`",
            );
        }
        &description.text
    }
}
