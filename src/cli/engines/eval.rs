//! `harness eval`.

use harness_core::finding::{Findings, suggest};
use harness_core::text::one_line;
use harness_hook::Installation;
use harness_tools::engine::Engines;
use harness_tools::eval::{Case, FOLDER, read_cases};
use harness_tools::runs::{CaseResult, Check, Coverage, Engine, Eval, EvalFilter, Score};
use serde_json::json;

use super::with_engines;
use crate::cli::database::keyword;
use crate::cli::explain::age;
use crate::cli::project;
use crate::cli::report::{Failure, Outcome, Status, print, print_json, print_table, show_findings};

const LONGEST_HISTORY: u32 = 50;

#[derive(clap::Args)]
pub(in crate::cli) struct Flags {
    /// Run only the cases with these names
    #[arg(conflicts_with = "history")]
    cases: Vec<String>,
    /// The engine to test, as for `harness run` [default: rules]
    #[arg(long, value_parser = keyword::<Engine>())]
    engine: Option<Engine>,
    /// List past evals, and run nothing
    #[arg(long)]
    history: bool,
    /// Print JSON, with every check
    #[arg(long)]
    json: bool,
}

pub(in crate::cli) fn run(flags: &Flags, installation: Installation) -> Outcome {
    with_engines(installation, |engines| {
        if flags.history {
            return history(flags, &engines);
        }
        let progress: fn(&CaseResult) = if flags.json { |_| {} } else { print_case };
        let engine = flags.engine.unwrap_or(Engine::Rules);
        let (cases, coverage) = chosen(flags, &engines)?;
        let (eval, cases) = engines.eval(&cases, coverage, engine, progress)?;
        if flags.json {
            let mut json = json!(eval);
            json["cases"] = json!(cases);
            print_json(&json);
        } else {
            print_summary(&eval, &cases);
        }
        Ok(if eval.score.failed == 0 { Status::Success } else { Status::Findings })
    })
}

fn chosen(flags: &Flags, engines: &Engines) -> Result<(Vec<Case>, Coverage), Failure> {
    let (root, findings) = (project::root()?, &mut Findings::default());
    let mut cases = read_cases(&root, engines, findings);
    show_findings(&root, findings)?;
    if cases.is_empty() {
        let help = format!("write one as `{FOLDER}/<name>.toml`, with `input` and `[expect]`");
        return Err(Failure::new("this project has no eval case", help));
    }
    if let Some(name) = flags.cases.iter().find(|name| cases.iter().all(|it| it.name != **name)) {
        let help = suggest(name, cases.iter().map(|case| case.name.as_str()));
        return Err(Failure::new(format!("there is no case `{name}`"), help));
    }
    let all = cases.len();
    cases.retain(|case| flags.cases.is_empty() || flags.cases.contains(&case.name));
    let coverage = if cases.len() == all { Coverage::Full } else { Coverage::Partial };
    Ok((cases, coverage))
}

fn print_case(case: &CaseResult) {
    print(format_args!("{}  {}", if case.passed { "ok  " } else { "FAIL" }, one_line(&case.name)));
    let mut shown = Vec::new();
    for trial in &case.trials {
        for check in trial.checks.iter().filter(|check| !check.passed) {
            if shown.contains(&check) {
                continue;
            }
            shown.push(check);
            let Check { name, expected, actual, location, .. } = check;
            let is_always = case.trials.iter().all(|trial| trial.checks.contains(check));
            let when = if is_always { String::new() } else { format!(", at {}", trial.at) };
            let line =
                format!("{location}: `{name}` is {expected}, and the run gave {actual}{when}");
            print(format_args!("      {}", one_line(&line)));
        }
    }
}

fn print_summary(eval: &Eval, cases: &[CaseResult]) {
    let Score { passed, failed, fell_back, cost, .. } = eval.score;
    let metered = eval.model.as_ref().map(|model| {
        format!(", of which {fell_back} fell back to the rules; {}, {cost}", one_line(model))
    });
    print(format_args!(
        "\n{}: {passed} passed, {failed} failed{}",
        eval.engine,
        metered.unwrap_or_default()
    ));
    for case in cases.iter().filter(|case| case.regressed) {
        print(format_args!("regression: {} passed last time", one_line(&case.name)));
    }
    for case in cases.iter().filter(|case| case.fixed) {
        print(format_args!("fixed: {} failed last time", one_line(&case.name)));
    }
}

fn history(flags: &Flags, engines: &Engines) -> Outcome {
    let engine = flags.engine.filter(|engine| *engine != Engine::Auto);
    let evals =
        engines.history().evals(EvalFilter { engine, ..EvalFilter::default() }, LONGEST_HISTORY)?;
    let row = |Eval { id, started, engine, model, coverage, score }: &Eval| {
        let [passed, failed, fell_back] =
            [score.passed, score.failed, score.fell_back].map(|it| it.to_string());
        let model = model.clone().unwrap_or_default();
        let cost = score.cost.to_string();
        let id =
            if *coverage == Coverage::Full { id.to_string() } else { format!("{id} ({coverage})") };
        [id, age(*started), engine.to_string(), model, passed, failed, fell_back, cost]
    };
    if flags.json {
        print_json(&json!({ "evals": evals }));
    } else if evals.is_empty() {
        print("no evals; run one with `harness eval`");
    } else {
        let header = ["EVAL", "AGE", "ENGINE", "MODEL", "PASSED", "FAILED", "FELL BACK", "COST"];
        print_table(header, evals.iter().map(row));
    }
    Ok(Status::Success)
}
