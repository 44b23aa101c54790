//! Runs each detector on its own examples.

use crate::detect::{CriterionKey, Detector, Example};
use crate::finding::{Findings, Lint};
use crate::judge::{Violation, fires_on};
use crate::model::{Catalog, DetectorUse, Logic, Primitive, Rule};

pub(super) fn check_own_examples(catalog: &Catalog, findings: &mut Findings) {
    let own_rules = || catalog.rules.iter().filter(|rule| rule.is_own());
    let inline = own_rules().flat_map(|rule| {
        rule.detectors().iter().filter_map(|detector| match detector {
            DetectorUse::Own(logic) => Some((rule.id(), &**logic)),
            DetectorUse::Named(_) => None,
        })
    });
    let named = catalog.detectors.iter().filter(|it| it.is_own()).map(|it| (it.id(), &it.logic));
    for (id, logic) in inline.chain(named) {
        if let Logic::Matcher { detector, .. } = logic {
            check_examples(id, detector, findings);
        }
    }
    own_rules().for_each(|rule| check_is_proved(rule, catalog, findings));
}

/// Reports every example that the detector of the rule `id` disagrees with.
pub fn check_examples(id: &str, detector: &Detector, findings: &mut Findings) {
    let key = detector.violation.key();
    let fires = |example: &Example| fires_on(id, Violation::Declared(&detector.violation), example);
    for example in detector.examples.fires.iter().filter(|example| !fires(example)) {
        let message = format!("the detector does not fire on `{example}`");
        let help = format!("widen `{key}`, or move the example to `quiet`");
        findings.report(Lint::FailingExample, example.span(), message, help);
    }
    for example in detector.examples.quiet.iter().filter(|example| fires(example)) {
        let message = format!("the detector fires on `{example}`, which is listed as quiet");
        let help = format!("narrow `{key}`, or move the example to `fires`");
        findings.report(Lint::FailingExample, example.span(), message, help);
    }
}

/// A rule that can never fire looks just like one that everybody keeps.
fn check_is_proved(rule: &Primitive<Rule>, catalog: &Catalog, findings: &mut Findings) {
    let mut logics = rule.detectors().iter().filter_map(|detector| match detector {
        DetectorUse::Own(logic) => Some(&**logic),
        DetectorUse::Named(name) => catalog.detector(&name.text).map(|named| &named.logic),
    });
    let lacks_example = |logic: &Logic| match logic {
        Logic::Matcher { detector, .. } => {
            detector.examples.fires.is_empty() && detector.violation.key() != CriterionKey::Run
        }
        // A function's proof may be a test of its own.
        Logic::Function { .. } => false,
    };
    if rule.enforce.is_some() && logics.any(lacks_example) {
        let message =
            format!("rule `{}` is enforced, but no example shows that it can fire", rule.id());
        let help =
            "add `fires = […]` beside its detector, with a command or a change that breaks it";
        let enforce = rule.declaration.get("enforce").map(|node| &node.span);
        findings.report(
            Lint::MissingExample,
            enforce.unwrap_or(&rule.declaration.span),
            message,
            help,
        );
    }
}
