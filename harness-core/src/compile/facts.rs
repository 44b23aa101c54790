//! Builds the [`Facts`] that the hook reads on every call.

use std::collections::BTreeSet;

use crate::finding::{Findings, Lint, Span};
use crate::lock::{Binary, Check, Experiment, Facts, Triggered};
use crate::model::{Catalog, Config, Origin};
use crate::parse::rust::Scan;
use crate::render::Runtime;
use crate::resolve::{Stances, axes};

pub(super) fn facts(
    guards: &[Triggered],
    catalog: &Catalog,
    stances: &Stances,
    runtimes: &[Runtime],
    scan: &Scan,
    config: &Config,
    findings: &mut Findings,
) -> Facts {
    let policies: Vec<String> =
        catalog.policies.iter().map(|policy| policy.function.clone()).collect();
    let detectors = guards.iter().filter_map(|triggered| match &triggered.guard.check {
        Check::Function(name) => Some(name),
        _ => None,
    });
    let binary =
        binary(detectors.chain(&policies).cloned().collect(), catalog, scan, config, findings);
    let mut controls: Vec<String> = runtimes.iter().flat_map(|it| it.controls.clone()).collect();
    controls.extend(included_folders(catalog));
    // The hook must protect Rust files that declare primitives. With a binary they are listed as
    // its sources; without one they are added here.
    if binary.is_none() && !scan.declarations.is_empty() {
        controls.extend(scan.governing.iter().map(|path| format!("/{path}")));
    }
    Facts {
        stances: axes(catalog),
        guards_shell: guards
            .iter()
            .filter(|triggered| !config.varies_rule(&triggered.guard.rule))
            .any(Triggered::can_stop_a_command),
        experiments: config
            .experiments
            .iter()
            .map(|declared| Experiment::of(declared, guards, catalog, stances))
            .collect(),
        rendered: stances
            .iter()
            .map(|(axis, choice)| (axis.to_owned(), choice.variant.clone()))
            .collect(),
        controls,
        binary,
        policies,
        user: None,
    }
}

/// A glob for each folder from which `include` brings primitives.
fn included_folders(catalog: &Catalog) -> BTreeSet<String> {
    let globs = catalog.declarations.values().filter_map(|it| match &it.origin {
        Origin::Included(folder) => Some(format!("/{folder}/{}/*", it.key.kind)),
        _ => None,
    });
    globs.collect()
}

fn binary(
    functions: BTreeSet<String>,
    catalog: &Catalog,
    scan: &Scan,
    config: &Config,
    findings: &mut Findings,
) -> Option<Binary> {
    // The hook runs no tool, but must know the binary that approves them and the files that declare them.
    if functions.is_empty() && catalog.tools.is_empty() {
        return None;
    }
    if let Some(first) = functions.first().filter(|_| scan.binary.is_none() && !config.is_pack) {
        let mut declared =
            scan.declarations.iter().filter_map(|declaration| declaration.function.as_ref());
        let span = declared
            .find(|function| function.text == *first)
            .map_or_else(|| Span::file(Config::FILE), |function| function.span.clone());
        let message = format!(
            "`{first}` is enforced, but no binary can run it, so the hook denies every write"
        );
        findings.report(Lint::MissingBinary, &span, message, scan.binary_help());
    }
    if let Some(binary) = &scan.binary {
        for function in scan.out_of_reach.iter().filter(|it| functions.contains(&it.text)) {
            let message = format!(
                "`{}` is enforced, but is not in the binary `{binary}`, so the hook denies every write",
                function.text
            );
            let help = "move it to the library, or to that binary";
            findings.report(Lint::MissingBinary, &function.span, message, help);
        }
    }
    Some(Binary {
        name: scan.binary.clone(),
        evaluates: true,
        functions: functions.into_iter().collect(),
        sources: scan.governing.iter().cloned().collect(),
    })
}
