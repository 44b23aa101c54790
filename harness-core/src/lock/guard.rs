//! An enforced rule, in the form in which the hook runs it.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::detect::{CHANGE, Criterion, CriterionKey, DUE, FINISHED, Reads};
use crate::document::Node;
use crate::finding::{Finding, Findings, Span};
use crate::function::{Signature, Subject};
use crate::judge::Scope;
use crate::model::{Catalog, Condition, DetectorUse, Enforce, Logic, Origin, Primitive, Rule};

/// One detector of one enforced rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// The rule's id.
    pub rule: String,
    /// What to do on a violation.
    pub enforce: Enforce,
    /// How a violation shows.
    #[serde(flatten)]
    pub check: Check,
    /// Where and when the rule applies.
    #[serde(flatten)]
    pub scope: Scope,
    /// The rule's text, which the agent is told.
    pub text: String,
    /// Whether the hook looks at the working tree for it, around each call that may write.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub watches: bool,
    /// Whether it does so only at a stop, commit or push.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub watches_when_due: bool,
}

/// How a guard decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// By this matcher.
    Matcher(Json),
    /// By this duty.
    Duty(Json),
    /// By this command.
    Run(Json),
    /// By the function of this name in the project's binary.
    Function(String),
}

impl Check {
    /// The parameters of its function, if it is one.
    pub fn signature(&self) -> Option<Signature> {
        let Check::Function(name) = self else { return None };
        Some(Signature::of_name(name))
    }

    /// Parses it; `None` for a function.
    pub fn criterion(&self) -> Result<Option<Criterion>, Finding> {
        let (key, written) = match self {
            Check::Matcher(written) => (CriterionKey::Violation, written),
            Check::Duty(written) => (CriterionKey::Duty, written),
            Check::Run(written) => (CriterionKey::Run, written),
            Check::Function(_) => return Ok(None),
        };
        let (node, mut findings) =
            (Node::from_json(written, &Span::file(super::FILE)), Findings::default());
        let criterion = Criterion::read(key, &node, &mut findings);
        findings.iter().next().cloned().map_or(Ok(criterion), Err)
    }
}

/// A guard with its triggers, which let the hook skip it without parsing it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Triggered {
    /// Triggers, joined by `|`.
    pub(crate) on: String,
    pub(crate) guard: Guard,
    #[serde(skip)]
    pub(crate) reads: Reads,
}

impl Triggered {
    /// How every such line starts.
    pub(super) const PREFIX: &'static str = "{\"on\":\"";

    pub(crate) fn can_stop_a_command(&self) -> bool {
        self.reads.shell && self.guard.enforce > Enforce::Warn
    }
}

/// Every guard of the catalog.
pub(crate) fn guards(catalog: &Catalog) -> Vec<Triggered> {
    let always = Condition::new();
    let enforced = catalog.rules.iter().filter_map(|rule| Some((rule, rule.enforce?)));
    let detectors = Vec::from_iter(enforced.flat_map(|(rule, enforce)| {
        let always = &always;
        rule.detectors().iter().filter_map(move |detector| match detector {
            DetectorUse::Own(logic) => Some((rule, enforce, &**logic, always)),
            DetectorUse::Named(name) => {
                catalog.detector(&name.text).map(|named| (rule, enforce, &named.logic, &named.when))
            }
        })
    }));
    // A project with only stock rules pays for no look at the tree around its calls.
    let looks = detectors.iter().any(|(rule, _, logic, _)| {
        rule.declaration.origin != Origin::Stock && watches_files(logic)
    });
    let guards = detectors
        .into_iter()
        .map(|(rule, enforce, logic, when)| guard(rule, enforce, logic, when, looks));
    guards.collect()
}

fn watches_files(logic: &Logic) -> bool {
    match logic {
        Logic::Matcher { detector, .. } => detector.violation.watches_files(),
        Logic::Function { name, .. } => {
            let signature = Signature::of_name(name);
            // The history says what each call changed.
            signature.is_about_files() || signature.takes_history
        }
    }
}

/// The triggers of a function, and what it may look at.
fn concerns(signature: Signature) -> (Vec<String>, Reads) {
    let calls = Reads { calls: true, ..Reads::default() };
    let (trigger, reads) = match signature.subject {
        Subject::Event => (Some("*"), Reads { shell: true, replies: true, ..calls }),
        Subject::Command => (Some("<shell>"), Reads { shell: true, ..calls }),
        Subject::File => (Some("<write>"), Reads { content: true, ..calls }),
        Subject::Change => (None, Reads { replies: true, ..calls }),
    };
    let finished = signature.takes_history.then(|| format!("{FINISHED}*"));
    (trigger.map(str::to_owned).into_iter().chain(finished).collect(), reads)
}

fn guard(
    rule: &Primitive<Rule>,
    enforce: Enforce,
    logic: &Logic,
    when: &Condition,
    looks: bool,
) -> Triggered {
    let (watches, watches_when_due) =
        (looks && watches_files(logic), !looks && watches_files(logic));
    let (mut on, check, reads) = match logic {
        Logic::Matcher { detector, written } => {
            let check = match detector.violation.key() {
                CriterionKey::Violation => Check::Matcher,
                CriterionKey::Duty => Check::Duty,
                CriterionKey::Run => Check::Run,
            };
            (detector.violation.triggers(), check(written.to_json()), detector.violation.reads())
        }
        Logic::Function { name, .. } => {
            let (on, reads) = concerns(Signature::of_name(name));
            (on, Check::Function(name.clone()), reads)
        }
    };
    on.extend(watches.then_some(CHANGE).or(watches_when_due.then_some(DUE)).map(str::to_owned));
    let (id, text) = (rule.id().to_owned(), rule.text.text().to_owned());
    Triggered {
        on: on.join("|"),
        guard: Guard {
            rule: id,
            enforce,
            check,
            scope: Scope::of(Some(rule), when),
            text,
            watches,
            watches_when_due,
        },
        reads,
    }
}
