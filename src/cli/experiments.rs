//! `harness experiments`: scans the transcripts that changed, and compares each experiment's arms.

use harness_adapters::port::Host;
use harness_core::model::Experiment;
use harness_hook::Installation;
use harness_measure::experiments::{Comparison, FEWEST_SESSIONS, Report, measure_arms_alike};
use harness_measure::report::{RuleResults, SessionFigures};
use harness_measure::{History, Prices, Rulebook, Scope, Source, repository_of};
use serde_json::json;

use super::report::{
    Outcome, Status, counted, print, print_json, print_table, show_if_failing, tell,
};
use super::{project, usage};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Writes a figure for a person.
type Unit = fn(f64) -> String;

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let root = project::root_or_nowhere()?;
    let compilation = project::compile(&root, None)?;
    show_if_failing(&root, &compilation.findings)?;
    let (declared, running) = (&compilation.config.experiments, &compilation.facts.experiments);
    let mut reports = Vec::new();
    if !declared.is_empty() {
        let mut rulebook = Rulebook::of(&root, &compilation);
        if let Err(error) = project::connect(&mut rulebook, &compilation, installation, false) {
            tell(format_args!("warning: Rust detectors did not run: {error}"));
        }
        measure_arms_alike(&mut rulebook, running);
        let prices = Prices::load()?;
        let scope = Scope { repository: repository_of(&root), ..Scope::default() };
        let (ledger, _) = usage::refresh(&Source::all(&Host), &rulebook, &scope)?;
        let history = History::load(&ledger, scope)?;
        let sessions = SessionFigures::all(&history, &prices);
        let results = RuleResults::load(&ledger, &history, &rulebook)?;
        for (declared, running) in declared.iter().zip(running) {
            reports.push(Report::of(declared, running, &rulebook, &sessions, &results)?);
        }
    }
    if flags.json {
        print_json(&json!({ "experiments": reports }));
    } else if reports.is_empty() {
        print("no experiment is declared; add `[experiments.<id>]` to `harness.toml`");
    } else {
        declared.iter().zip(&reports).for_each(|(declared, report)| show(declared, report));
        print(
            "Read an interval once, when it needs no more sessions: repeated looks find false differences.",
        );
    }
    Ok(Status::Success)
}

fn show(declared: &Experiment, report: &Report) {
    let [first, second] = &report.arms;
    let varied = report.stance.iter().map(|axis| format!("stance `{axis}`"));
    let varied: String =
        varied.chain(report.rule.iter().map(|id| format!("rule `{id}`"))).collect();
    print(format_args!("{}: {varied}", report.id));

    let header = ["", &first.name, &second.name, "DIFFERENCE", "95% INTERVAL", "MORE SESSIONS"];
    let sessions =
        ["sessions", &first.sessions.to_string(), &second.sessions.to_string(), "", "", ""];
    let mut rows = vec![sessions.map(str::to_owned)];
    let percent: Unit = |share| format!("{:.1}%", share * 100.0);
    let dollars: Unit = |usd| format!("${usd:.2}");
    let points: Unit = |share| format!("{:+.1} pt", share * 100.0);
    let rise: Unit = |share| format!("{:+.1}%", share * 100.0);
    let more_dollars: Unit =
        |usd| format!("{}${:.2}", if usd < 0.0 { '-' } else { '+' }, usd.abs());
    rows.extend(report.compliance.map(|it| row("compliance", &it, percent, points)));
    rows.push(row("typical cost", &report.typical_cost, dollars, rise));
    rows.push(row("mean cost", &report.mean_cost, dollars, more_dollars));
    print_table(header, rows);

    print(format_args!(
        "More sessions are for 80% power at {:.0} points of compliance, or {:.0}% of cost.",
        declared.compliance_effect * 100.0,
        declared.cost_effect * 100.0
    ));
    let priced: usize = report.mean_cost.sessions.iter().sum();
    for (count, fate) in [
        (report.overridden_sessions, "left out, as a floor or the session's own choice won"),
        (report.unmeasured_sessions, "left out, with no transcript in this repository"),
        (
            first.sessions + second.sessions - priced,
            "left out of cost; `harness usage` names the models that lack a price",
        ),
    ] {
        if count > 0 {
            print(format_args!("{} {fate}.", counted(count, "session")));
        }
    }
    print("");
}

fn row(name: &str, comparison: &Comparison, level: Unit, change: Unit) -> [String; 6] {
    let shown = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
    let [first, second] = comparison.averages.map(|average| shown(average.map(level)));
    let lacking: usize =
        comparison.sessions.iter().map(|size| FEWEST_SESSIONS.saturating_sub(*size)).sum();
    let difference = comparison.difference;
    [
        name.to_owned(),
        first,
        second,
        shown(difference.map(|it| change(it.value))),
        shown(difference.map(|it| format!("{} to {}", change(it.low), change(it.high)))),
        comparison.more_sessions.map_or(format!("at least {lacking}"), |more| more.to_string()),
    ]
}
