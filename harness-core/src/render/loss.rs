//! Lists what a project uses and a runtime cannot express, so that nothing is dropped silently.

use std::collections::{BTreeMap, BTreeSet};

use super::output::Each;
use super::placement::Placement;
use super::runtime::{Feature, Runtime};
use super::variables;
use super::view::{ARGUMENTS, Subject};
use crate::detect::{Criterion, CriterionKey};
use crate::keyword::Keyword;
use crate::lock::Loss;
use crate::model::{Authority, Enforce, Key, Kind, Origin, Primitive, Varied};

pub(super) fn losses(subject: &Subject, runtime: &Runtime, placement: &Placement) -> Vec<Loss> {
    let mut losses = Vec::new();
    let mut add = |outcome: &str, primitives: Vec<String>| {
        if !primitives.is_empty() {
            let (runtime, outcome) = (runtime.name.clone(), outcome.to_owned());
            losses.push(Loss { runtime, outcome, primitives });
        }
    };
    for &feature in Feature::ALL {
        let declared = runtime.lacks.get(&feature).map(String::as_str);
        if let Some(outcome) = declared.or_else(|| missing_template_outcome(feature, runtime)) {
            add(outcome, primitives_using(subject, runtime, feature));
        }
    }
    for (outcome, primitives) in placement.misdelivered(runtime) {
        add(&outcome, primitives);
    }
    for (outcome, servers) in lost_variables(subject, runtime, placement) {
        add(outcome, Vec::from_iter(servers));
    }
    let unselected = subject.selected_presentations().rev().skip(1);
    let unselected = unselected.map(|style| style.declaration.key.to_string()).collect();
    add("one presentation applies at a time, and another was selected", unselected);
    // Experiments need the hook to inject their text, so a runtime without one loses them.
    if !runtime.has_hook() {
        add("there is no hook, so what is under experiment is not told", varied(subject));
    }
    losses
}

/// The servers with a variable that the runtime cannot take, by what happens instead.
fn lost_variables(
    subject: &Subject,
    runtime: &Runtime,
    placement: &Placement,
) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut lost: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for output in runtime.active_outputs().filter(|output| output.servers.is_some()) {
        for server in subject.catalog.servers.iter().filter(|it| placement.holds(output, it)) {
            for outcome in variables::view(server, output.variables).1 {
                lost.entry(outcome).or_default().insert(server.declaration.key.to_string());
            }
        }
    }
    lost
}

/// What is aimed only at runtimes that the project does not list.
pub(super) fn for_unlisted_runtimes(placement: &Placement) -> impl Iterator<Item = Loss> {
    placement.for_unlisted_runtimes().into_iter().map(|(runtime, primitives)| Loss {
        runtime: runtime.to_owned(),
        outcome: "`harness.toml` does not list it, so what is for it is not projected".to_owned(),
        primitives,
    })
}

/// The keys of the primitives that are under experiment.
fn varied(subject: &Subject) -> Vec<String> {
    let varied = subject.config.experiments.iter().map(|experiment| match &experiment.varied {
        Varied::Stance(axis, _) => Key::new(Kind::Stance, &axis.text).to_string(),
        Varied::Rule(rule) => Key::new(Kind::Rule, &rule.text).to_string(),
    });
    varied.collect()
}

/// A kind with no template is lost whether or not `runtime.toml` says so.
fn missing_template_outcome(feature: Feature, runtime: &Runtime) -> Option<&'static str> {
    let each = match feature {
        Feature::Role => Each::Role,
        Feature::Skill => Each::Skill,
        Feature::Workflow => Each::Workflow,
        Feature::Presentation => Each::Presentation,
        Feature::Mcp => Each::Settings,
        Feature::Enforcement => return (!runtime.has_hook()).then_some("not enforced"),
        _ => return None,
    };
    (!runtime.renders(each)).then_some("not projected")
}

fn primitives_using(subject: &Subject, runtime: &Runtime, feature: Feature) -> Vec<String> {
    fn keys<T>(
        primitives: &[Primitive<T>],
        runtime: &Runtime,
        uses: impl Fn(&Primitive<T>) -> bool,
    ) -> Vec<String> {
        primitives
            .iter()
            .filter(|primitive| primitive.aim.includes(&runtime.name) && uses(primitive))
            .map(|primitive| primitive.declaration.key.to_string())
            .collect()
    }
    let catalog = subject.catalog;
    let enforced_by = |is_meant: fn(&Criterion) -> bool| {
        keys(&catalog.rules, runtime, |rule| {
            let is_chosen = rule.enforce.is_some() && rule.declaration.origin != Origin::Stock;
            is_chosen && catalog.criteria(rule).any(is_meant)
        })
    };
    match feature {
        Feature::ScopedRule => keys(&catalog.rules, runtime, |rule| {
            rule.aim.source.is_none() && !rule.scope().is_empty() && !runtime.keeps_scope_of(rule)
        }),
        Feature::DirectoryRule => keys(&catalog.rules, runtime, |rule| {
            rule.aim.source.is_none() && rule.directory.is_some()
        }),
        Feature::RoleClass => keys(&catalog.roles, runtime, |role| role.class.is_some()),
        Feature::Enforcement => keys(&catalog.rules, runtime, |rule| rule.enforce.is_some()),
        Feature::Ask => keys(&catalog.rules, runtime, |rule| rule.enforce == Some(Enforce::Ask)),
        Feature::ResultRule => {
            enforced_by(|it| it.key() != CriterionKey::Duty && it.judges_a_diff())
        }
        Feature::Duty => enforced_by(|it| it.key() == CriterionKey::Duty),
        Feature::Role => keys(&catalog.roles, runtime, |_| true),
        Feature::ConfinedRole => {
            keys(&catalog.roles, runtime, |role| role.authority != Authority::WorkspaceWrite)
        }
        Feature::ArtifactRole => {
            keys(&catalog.roles, runtime, |role| role.authority == Authority::ArtifactWrite)
        }
        Feature::Skill => keys(&catalog.skills, runtime, |_| true),
        Feature::Workflow => keys(&catalog.workflows, runtime, |_| true),
        Feature::WorkflowArguments => {
            keys(&catalog.workflows, runtime, |workflow| workflow.text.text().contains(ARGUMENTS))
        }
        Feature::Presentation => {
            Vec::from_iter(subject.presentation().map(|style| style.declaration.key.to_string()))
        }
        Feature::Mcp => keys(&catalog.servers, runtime, |_| true),
    }
}
