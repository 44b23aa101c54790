//! Gathers what `harness why` shows of one primitive.

use harness_core::check::Budget;
use harness_core::compile::Compilation;
use harness_core::detect::CriterionKey;
use harness_core::document::Node;
use harness_core::model::{
    Declaration, DetectorUse, Enforce, Key, Kind, Logic, Measure, Primitive, Prose, Rule,
};
use harness_core::render::Runtime;
use harness_core::toolset::Toolset;

pub(super) struct Explanation<'a> {
    pub(super) declaration: &'a Declaration,
    /// What it replaces, lowest first.
    pub(super) overridden: Vec<&'a Declaration>,
    /// `None` if the cost depends on an MCP server, or the primitive has a mistake.
    pub(super) tokens: Option<Tokens>,
    pub(super) enforcement: Option<String>,
    /// The keys of the primitives that name it.
    pub(super) used_by: Vec<String>,
    pub(super) reaches: Vec<Reach<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tokens {
    pub(super) always: usize,
    pub(super) on_demand: usize,
}

/// What one runtime gets of it.
pub(super) struct Reach<'a> {
    pub(super) runtime: &'a str,
    pub(super) files: Vec<&'a str>,
    /// What is lost there, or why nothing arrives.
    pub(super) notes: Vec<&'a str>,
}

impl<'a> Explanation<'a> {
    pub(super) fn of(
        declaration: &'a Declaration,
        compilation: &'a Compilation,
    ) -> Explanation<'a> {
        let (key, Compilation { catalog, runtimes, .. }) = (&declaration.key, compilation);
        let users = catalog.declarations.values().filter(|other| names(other, key));
        Explanation {
            declaration,
            overridden: catalog.overridden.iter().filter(|below| below.key == *key).collect(),
            tokens: tokens(key, compilation),
            enforcement: enforcement(key, compilation),
            used_by: users.map(|user| user.key.to_string()).collect(),
            reaches: runtimes.iter().map(|it| reach(declaration, it, compilation)).collect(),
        }
    }
}

fn find<'a, T>(primitives: &'a [Primitive<T>], key: &Key) -> Option<&'a Primitive<T>> {
    primitives.iter().find(|primitive| primitive.declaration.key == *key)
}

fn tokens(key: &Key, compilation: &Compilation) -> Option<Tokens> {
    let Compilation { catalog, runtimes, facts, landings, .. } = compilation;
    let split = |always: &str, on_demand: &str| Tokens {
        always: Budget::tokens_in(always),
        on_demand: Budget::tokens_in(on_demand),
    };
    let whole = |prose: &Prose, is_always: bool| {
        if is_always { split(prose.text(), "") } else { split("", prose.text()) }
    };
    let is_written = || landings.iter().flat_map(|it| &it.held).any(|held| held.key == *key);
    match key.kind {
        Kind::Rule => {
            find(&catalog.rules, key).map(|it| whole(&it.text, Budget::counts(it, runtimes)))
        }
        Kind::Stance => {
            let chosen = find(&catalog.stances, key)?.variant(facts.rendered.get(&key.id)?)?;
            Some(whole(&chosen.text, true))
        }
        Kind::Presentation => {
            find(&catalog.presentations, key).map(|it| whole(&it.text, is_written()))
        }
        // A runtime lists these to the model by their descriptions.
        Kind::Role => {
            find(&catalog.roles, key).map(|it| split(&it.description.text, it.text.text()))
        }
        Kind::Skill => {
            find(&catalog.skills, key).map(|it| split(&it.description.text, it.text.text()))
        }
        Kind::Workflow => find(&catalog.workflows, key).map(|it| whole(&it.text, false)),
        Kind::Mcp | Kind::Tool | Kind::Context => None,
        _ => Some(Tokens::default()),
    }
}

fn enforcement(key: &Key, Compilation { catalog, .. }: &Compilation) -> Option<String> {
    match key.kind {
        Kind::Rule => find(&catalog.rules, key).map(|rule| of_rule(rule)),
        Kind::Role => find(&catalog.roles, key)
            .map(|role| format!("the hook holds it to the authority `{}`", role.authority)),
        Kind::Constraint => Some("a project that breaks it fails to build".to_owned()),
        Kind::Policy => Some("the hook asks it about every tool call".to_owned()),
        _ => None,
    }
}

fn of_rule(rule: &Rule) -> String {
    let detectors = match &rule.measure {
        Measure::OptOut(reason) => return format!("none, as it opts out: {reason}"),
        Measure::Detectors(detectors) => detectors.iter().map(|detector| match detector {
            DetectorUse::Named(name) => format!("the detector `{}`", name.text),
            DetectorUse::Own(logic) => match &**logic {
                Logic::Matcher { detector, written } => match detector.violation.key() {
                    CriterionKey::Violation => format!("the matcher {}", written.to_json()),
                    key => format!("the `{key}` {}", written.to_json()),
                },
                Logic::Function { name, .. } => format!("the function `{name}`"),
            },
        }),
    };
    let action = match rule.enforce {
        Some(Enforce::Deny) => "the hook denies",
        Some(Enforce::Ask) => "the hook asks about",
        Some(Enforce::Warn) => "the hook warns of",
        None => "none; `harness usage --rules` counts",
    };
    format!("{action} hits of {}", Vec::from_iter(detectors).join(" or "))
}

/// Whether `other` refers to the primitive with `key`.
fn names(other: &Declaration, key: &Key) -> bool {
    let fields: &[&str] = match key.kind {
        Kind::Detector => &["detector"],
        Kind::Skill => &["skill", "skills"],
        Kind::Role => &["roles"],
        Kind::Tool => &["tools"],
        Kind::Context => &["context"],
        _ => &[],
    };
    fields.iter().flat_map(|field| listed(other, field)).any(|id| id.replace('_', "-") == key.id)
}

fn listed<'a>(declaration: &'a Declaration, field: &str) -> Vec<&'a str> {
    let node = declaration.document.as_ref().and_then(|document| document.get(field));
    node.map_or(&[][..], Node::one_or_many).iter().filter_map(|it| it.string().ok()).collect()
}

fn reach<'a>(of: &Declaration, runtime: &'a Runtime, compilation: &'a Compilation) -> Reach<'a> {
    let (key, name) = (&of.key, &runtime.name);
    let landings = compilation.landings.iter().filter(|landing| {
        landing.readers.contains(name) && landing.held.iter().any(|held| held.key == *key)
    });
    let mut files = Vec::from_iter(landings.map(|landing| landing.path.as_str()));
    files.sort_unstable();
    files.dedup();
    let losses = compilation.losses.iter().filter(|loss| loss.runtime == *name);
    let losses = losses.filter(|loss| loss.primitives.contains(&key.to_string()));
    let mut notes = Vec::from_iter(losses.map(|loss| loss.outcome.as_str()));
    if files.is_empty() && notes.is_empty() {
        notes.push(why_absent(of, runtime, compilation));
    }
    let of_stance = runtime.enforces.get(&key.id).filter(|_| key.kind == Kind::Stance);
    notes.extend(of_stance.map(String::as_str));
    Reach { runtime: name, files, notes }
}

fn why_absent(of: &Declaration, runtime: &Runtime, compilation: &Compilation) -> &'static str {
    let (Key { kind, id }, config, aim) = (&of.key, &compilation.config, listed(of, "runtimes"));
    let is_varied = (*kind == Kind::Rule && config.varies_rule(id))
        || (*kind == Kind::Stance && config.varies_stance(id));
    match kind {
        _ if !aim.is_empty() && !aim.contains(&&*runtime.name) => {
            "its `runtimes` leaves this one out"
        }
        _ if is_varied => "it is under experiment, so the hook tells each session its arm",
        Kind::Presentation => "the stances do not select it",
        Kind::Skill if Toolset::unserved_skills(&compilation.catalog, config).contains(id) => {
            "no registered server offers the surface of its tools"
        }
        Kind::Tool | Kind::Context => "`harness mcp` serves it",
        _ if *kind == Kind::Stance || kind.can_be_aimed() => {
            "no template writes it; see `harness lint`"
        }
        _ => "this kind has no text for an agent",
    }
}
