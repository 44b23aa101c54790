//! What a template sees. These names are public: a project's own templates are written against them.

use serde::Serialize;
use serde_json::json;
use tera::Context;

use super::expansion::literal;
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
}

impl View<'_> {
    pub(super) fn id(&self) -> &str {
        self.declaration.map_or("", |declaration| &declaration.key.id)
    }
}

#[derive(Serialize)]
struct RuleView<'a> {
    id: &'a str,
    text: String,
    skill: Option<&'a str>,
    paths: &'a [String],
}

impl<'a> Subject<'a> {
    /// One view for each file that `output` stands for.
    pub(super) fn views(
        &self,
        runtime: &Runtime,
        output: &Output,
        findings: &mut Findings,
    ) -> Vec<View<'a>> {
        let catalog = self.catalog;
        let mut viewer = Viewer { catalog, runtime, output, findings };
        match output.each {
            Each::Instructions => vec![self.instructions(&mut viewer)],
            Each::Settings => vec![self.settings(&mut viewer)],
            Each::ScopedRule => {
                let scoped = self.rules().filter(|rule| !rule.paths.is_empty());
                scoped.map(|rule| one(rule, "rule", &viewer.rule(rule))).collect()
            }
            Each::Role => self.roles(&mut viewer),
            Each::Skill => Vec::from_iter(catalog.skills.iter().map(|skill| {
                let description = viewer.description(skill, &skill.description);
                one(skill, "skill", &json!({ "id": skill.id(), "description": description, "text": viewer.text(skill, &skill.text) }))
            })),
            Each::Workflow => Vec::from_iter(catalog.workflows.iter().map(|workflow| {
                let view = json!({
                    "id": workflow.id(),
                    "description": viewer.description(workflow, &workflow.description),
                    "argument_hint": workflow.argument_hint,
                    "parts": viewer.text(workflow, &workflow.text).split(ARGUMENTS).collect::<Vec<_>>(),
                });
                one(workflow, "workflow", &view)
            })),
            Each::Presentation => Vec::from_iter(self.presentation().map(|style| {
                let view = json!({ "id": style.id(), "description": style.description.text, "text": viewer.text(style, &style.text) });
                one(style, "presentation", &view)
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

    fn instructions(&self, viewer: &mut Viewer) -> View<'a> {
        let (scoped, standing): (Vec<_>, Vec<_>) =
            self.rules().partition(|rule| !rule.paths.is_empty());
        let scoped = if viewer.runtime.keeps_scopes() { Vec::new() } else { scoped };
        let mut context = Context::new();
        context.insert(
            "rules",
            &standing.into_iter().map(|rule| viewer.rule(rule)).collect::<Vec<_>>(),
        );
        context.insert(
            "scoped_rules",
            &scoped.into_iter().map(|rule| viewer.rule(rule)).collect::<Vec<_>>(),
        );
        let settled =
            self.catalog.stances.iter().filter(|stance| !self.config.varies_stance(stance.id()));
        let stances = settled.filter_map(|stance| {
            let variant = stance.variant(self.stances.variant(stance.id())?)?;
            Some(json!({ "id": stance.id(), "variant": variant.id, "text": viewer.text(stance, &variant.text) }))
        });
        context.insert("stances", &stances.collect::<Vec<_>>());
        context.insert("presentation", &self.presentation().map(Primitive::id));
        View { declaration: None, context }
    }

    fn roles(&self, viewer: &mut Viewer) -> Vec<View<'a>> {
        let posture = Posture::of(self.catalog, self.stances);
        Vec::from_iter(self.catalog.roles.iter().map(|role| {
            let Binding { class, effort, budget, .. } = posture.roles[role.id()];
            let skills = Vec::from_iter(role.skills.iter().filter_map(|skill| viewer.skill(skill)));
            let view = json!({
                "id": role.id(),
                "description": viewer.description(role, &role.description),
                "class": class,
                "model": class.and_then(|class| viewer.runtime.model(class)),
                "effort": effort,
                "budget": budget.is_limited().then(|| budget.to_string()),
                "authority": role.authority,
                "writes": role.writes,
                "skills": skills,
                "text": viewer.text(role, &role.text),
            });
            one(role, "role", &view)
        }))
    }

    fn settings(&self, viewer: &mut Viewer) -> View<'a> {
        for server in self.catalog.servers.iter().filter(|server| server.is_own()) {
            server.declaration.document.iter().for_each(|document| viewer.check_values(document));
        }
        let pairs = |pairs: &[(String, String)]| {
            Vec::from_iter(
                pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })),
            )
        };
        let servers = self.catalog.servers.iter().map(|server| match &server.body {
            McpServer::Local { command, args, env, pass_env } => {
                json!({ "id": server.id(), "url": null, "command": command, "args": args, "env": pairs(env), "pass_env": pass_env })
            }
            McpServer::Remote { url, headers, token_env } => {
                json!({ "id": server.id(), "url": url, "headers": pairs(headers), "token_env": token_env })
            }
        });
        let mut context = Context::new();
        context.insert("servers", &servers.collect::<Vec<_>>());
        context.insert("hook", &self.hook);
        context.insert("on_missing", &self.config.on_missing);
        context.insert("presentation", &self.presentation().map(Primitive::id));
        context.insert("has_skills", &!self.catalog.skills.is_empty());
        View { declaration: None, context }
    }
}

fn one<'a, T>(primitive: &'a Primitive<T>, name: &'static str, view: &impl Serialize) -> View<'a> {
    let mut context = Context::new();
    context.insert(name, view);
    View { declaration: Some(&primitive.declaration), context }
}

/// Prepares texts for one output of one runtime.
struct Viewer<'a> {
    catalog: &'a Catalog,
    runtime: &'a Runtime,
    output: &'a Output,
    findings: &'a mut Findings,
}

impl Viewer<'_> {
    fn rule<'r>(&mut self, rule: &'r Primitive<Rule>) -> RuleView<'r> {
        let skill = rule.skill.as_ref().and_then(|skill| self.skill(skill));
        RuleView { id: rule.id(), text: self.text(rule, &rule.text), skill, paths: &rule.paths }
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
