//! What a template sees. These names are public: a project's own templates are written against them.

mod settings;
mod viewer;

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::json;
use tera::Context;

use self::viewer::Viewer;
use super::native::Keys;
use super::output::{Each, Output};
use super::placement::Placement;
use super::runtime::Runtime;
use crate::finding::Findings;
use crate::model::{Catalog, Config, Declaration, Presentation, Primitive, Rule};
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
    pub(crate) hook: Option<crate::render::registration::Registration>,
    /// How to install `harness`, for the hook to print where it is missing. The user's own install has none.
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
        let name = self.declaration.map_or("", |declaration| output.name_of(declaration));
        let path = output.path.replace("{id}", name);
        path.replacen(Output::DIRECTORY, self.directory.unwrap_or_default(), 1)
    }

    pub(super) fn id(&self) -> &str {
        self.declaration.map_or("", |declaration| &declaration.key.id)
    }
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
                    let mut view = viewer.one(rule, "rule", &view);
                    view.native.extend(placement.hiding_keys(output, rule));
                    view
                }))
            }
            Each::Role => self.roles(&mut viewer),
            Each::Skill => Vec::from_iter(viewer.held(&catalog.skills).into_iter().map(|skill| {
                let description = viewer.description(skill, &skill.description);
                let view = json!({ "id": output.name_of(&skill.declaration), "description": description, "text": viewer.text(skill, &skill.text) });
                viewer.one(skill, "skill", &view)
            })),
            Each::Workflow => Vec::from_iter(viewer.held(&catalog.workflows).into_iter().map(|workflow| {
                let view = json!({
                    "id": output.name_of(&workflow.declaration),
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

    /// The rules that no experiment varies, and that no hand-written file holds.
    fn rules(&self) -> impl Iterator<Item = &'a Primitive<Rule>> {
        let rules = self.catalog.rules.iter();
        rules.filter(|rule| rule.aim.source.is_none() && !self.config.varies_rule(rule.id()))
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
        let unvaried =
            || self.catalog.stances.iter().filter(|stance| !self.config.varies_stance(stance.id()));
        let is_written =
            |id: &str| is_main && !self.catalog.hook_only_stances.iter().any(|stance| stance == id);
        let stances = unvaried().filter(|stance| is_written(stance.id())).filter_map(|stance| {
            let variant = stance.variant(self.stances.variant(stance.id())?)?;
            Some(json!({ "id": stance.id(), "variant": variant.id, "text": viewer.text(stance, &variant.text) }))
        });
        context.insert("stances", &stances.collect::<Vec<_>>());
        context.insert("presentation", &self.presentation().filter(|_| is_main).map(Primitive::id));

        // The files of instructions in this folder that any runtime gets, by their names there.
        let has_more =
            directory.is_none() && (unvaried().next().is_some() || self.presentation().is_some());
        let files = placement.outputs().filter(|other| {
            other.each == Each::Instructions
                && other.is_nested() == output.is_nested()
                && ((has_more && !other.is_aimed)
                    || rules().any(|rule| placement.holds(other, rule)))
        });
        let names = files
            .map(|other| other.path.trim_start_matches(Output::DIRECTORY).trim_start_matches('/'));
        context.insert("files", &BTreeSet::from_iter(names));
        let stances = unvaried().filter(|_| is_main).map(|stance| &stance.declaration);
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
                "id": viewer.output.name_of(&role.declaration),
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
}
