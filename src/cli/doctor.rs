//! `harness doctor`.

use harness_core::text::one_line;
use harness_hook::Installation;
use harness_setup::doctor::{Include, Report, Severity, examine};

use super::project;
use super::report::{Outcome, Status, counted, print, print_json, print_table};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let report = examine(&project::working_folder()?, installation.stock, installation.functions);
    if flags.json {
        let Report { hooks, includes, problems } = &report;
        print_json(
            &serde_json::json!({ "healthy": report.is_healthy(), "hooks": hooks, "includes": includes, "problems": problems }),
        );
    } else {
        show(&report);
    }
    Ok(if report.is_healthy() { Status::Success } else { Status::Findings })
}

fn show(Report { hooks, includes, problems }: &Report) {
    let word = |is_so: bool| if is_so { "yes" } else { "no" }.to_owned();
    let header = ["runtime", "level", "registered", "trusted", "answers", "active"];
    let rows = hooks.iter().map(|hook| {
        let answers = hook.answers.map_or("not run".to_owned(), word);
        let trusted = hook.trusted.map_or("unknown".to_owned(), word);
        let (runtime, level) = (hook.runtime.clone(), hook.level.to_string());
        [runtime, level, word(hook.registered), trusted, answers, word(hook.active)]
    });
    if !hooks.is_empty() {
        print_table(header, rows);
        print("");
    }
    for Include { level, source, commit } in includes {
        print(one_line(&format!("the {level} includes {source}, pinned at {commit}")));
    }
    for problem in problems {
        let label = if problem.severity == Severity::Broken { "broken" } else { "warning" };
        print(format_args!("{label}[{}]: {}", problem.check, one_line(&problem.message)));
        print(format_args!("  fix: {}\n", one_line(&problem.fix)));
    }
    match problems.iter().filter(|problem| problem.severity == Severity::Broken).count() {
        0 if problems.is_empty() && hooks.is_empty() => {
            print("healthy; there is no hook to try, as nothing here needs one");
        }
        0 if problems.is_empty() => print("healthy"),
        0 => print(format_args!("healthy, with {}", counted(problems.len(), "warning"))),
        broken => print(format_args!("{} to fix", counted(broken, "problem"))),
    }
}
