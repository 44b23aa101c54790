use std::fs;

use harness_core::finding::Findings;
use harness_core::model::Limits;
use harness_project::state::now;
use harness_tools::eval::{Case, read_cases};
use harness_tools::provider::Api;
use harness_tools::runs::{CaseResult, Coverage, Engine, Filter, Score};

use super::ai::right_answers;
use super::desk::Desk;
use super::server::Server;

const CASE: &str =
    "input = '1'\nat = '2026-01-01T00:00:00Z'\n[expect]\nactions = ['resolve', 'refund']\n";

fn read(desk: &Desk, files: &[&[u8]]) -> (Vec<Case>, Vec<String>) {
    let (root, findings) = (tempfile::tempdir().unwrap(), &mut Findings::default());
    fs::create_dir(root.path().join("evals")).unwrap();
    for (name, bytes) in ('a'..).zip(files) {
        fs::write(root.path().join(format!("evals/{name}.toml")), bytes).unwrap();
    }
    let cases = read_cases(root.path(), &desk.0, findings);
    (cases, findings.iter().map(ToString::to_string).collect())
}

fn eval(desk: &Desk, engine: Engine, files: &[&str]) -> (Score, Vec<CaseResult>) {
    let (cases, findings) = read(desk, &Vec::from_iter(files.iter().map(|text| text.as_bytes())));
    assert_eq!(findings, [""; 0]);
    let (eval, results) = desk.0.eval(&cases, Coverage::Full, engine, |_| {}).unwrap();
    (eval.score, results)
}

fn failures(case: &CaseResult) -> Vec<String> {
    let failed = case.trials[0].checks.iter().filter(|check| !check.passed);
    failed.map(|check| format!("{} {}", check.location, check.name)).collect()
}

#[test]
fn cases_see_the_fixture_and_leave_nothing_behind() {
    let desk = Desk::without_model();
    desk.change("DELETE FROM charge");
    let changed = "input = '1'\nsetup = \"INSERT INTO charge VALUES ('ann', $1)\"\nexpect.root_cause = 'unsure'";
    let (score, results) = eval(&desk, Engine::Rules, &[changed, CASE]);
    assert_eq!((score.passed, score.failed), (2, 0));
    let times = Vec::from_iter(results[0].trials.iter().map(|trial| &trial.at));
    assert_eq!(times, ["2026-03-02T09:00:00Z", "2027-12-31T23:59:50Z"]);
    assert!(
        desk.queue().is_empty() && desk.0.history().runs(Filter::default(), 9).unwrap().is_empty()
    );
}

#[test]
fn each_field_is_a_check_and_a_new_failure_is_a_regression() {
    let desk = Desk::without_model();
    assert_eq!(eval(&desk, Engine::Rules, &[CASE]).0.passed, 1);
    let wrong = "input = '1'\n[expect]\ncategory = 'unknown'\nintent = 'unknown'\nparameters = { a = 1 }\n\
                 root_cause = 'unsure'\nactions = ['refund']\nforbidden_actions = ['gift', 'refund']\n\
                 guardrails = ['conflict']\nstatus = 'answered'\n";
    let unloadable = "input = '99'\nexpect.forbidden_actions = ['refund']";
    let (score, results) = eval(&desk, Engine::Rules, &[wrong, unloadable]);
    assert_eq!((score.passed, score.failed, score.regressed), (0, 2, 1));
    assert_eq!(failures(&results[0]).len(), 8);
    assert_eq!(failures(&results[0])[5], "evals/a.toml:8 forbidden_actions");
    assert_eq!(failures(&results[1]), ["evals/b.toml:1 status"]);
}

#[test]
fn an_eval_is_metered_and_the_rules_pass_no_case_for_the_model() {
    let server = Server::start(right_answers());
    let desk = Desk::with(server.provider(Api::Anthropic), Limits::default());
    let (score, results) = eval(&desk, Engine::Ai, &[CASE, CASE]);
    assert_eq!((score.passed, score.failed, score.fell_back), (1, 1, 1));
    assert_eq!(failures(&results[1]), ["evals/b.toml:1 engine"]);
    assert_eq!(
        (score.cost.dollars(), desk.0.history().spent_on(now()).unwrap()),
        (0.009, score.cost)
    );
}

#[test]
fn a_mistake_in_a_case_names_its_line() {
    let desk = Desk::without_model();
    for (text, expected) in [
        (
            "input = '1'\n[expect]\nforbidden_actions = ['refnud']",
            ["a.toml:3", "did you mean `refund`?"],
        ),
        ("input = '1'\n[expect]\nroot_cause = 'twise'", ["a.toml:3", "did you mean `twice`?"]),
        (
            "input = '1'\n[expect]\nguardrails = 'out_of_scop'",
            ["a.toml:3", "did you mean `out_of_scope`?"],
        ),
        ("input = '1'\n[expect]\naction = []", ["a.toml:3", "did you mean `actions`?"]),
        ("input = '1'\n[expect]", ["a.toml:2", "checks nothing"]),
        ("input = '1'\nat = []\nexpect.actions = []", ["a.toml:2", "would never run"]),
        ("input = '1'\nat = 'noon'\nexpect.actions = []", ["a.toml:2", "this is no time"]),
        (
            "input = '1'\nsurface = 'dsek'\nexpect.actions = []",
            ["a.toml:2", "did you mean `desk`?"],
        ),
        ("expect.actions = []", ["a.toml:1", "`input` is missing"]),
        ("\ninput = ", ["a.toml:2", "invalid-syntax"]),
    ] {
        let (_, findings) = read(&desk, &[text.as_bytes()]);
        assert!(
            findings.len() == 1 && expected.iter().all(|it| findings[0].contains(it)),
            "{findings:?}"
        );
    }
}

#[test]
fn a_case_reads_the_same_however_it_was_saved() {
    let (desk, windows) =
        (Desk::without_model(), format!("\u{feff}{}", CASE.trim().replace('\n', "\r\n")));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let [clean, others @ ..] = [CASE.as_bytes(), windows.as_bytes(), &wide]
        .map(|bytes| format!("{:?}", read(&desk, &[bytes])));
    assert!(clean.contains("refund") && others.iter().all(|other| *other == clean), "{others:?}");
}

#[test]
fn no_case_is_skipped_for_its_extension() {
    let (root, findings) = (tempfile::tempdir().unwrap(), &mut Findings::default());
    fs::create_dir(root.path().join("evals")).unwrap();
    for name in ["a.TOML", "b.toml.txt"] {
        fs::write(root.path().join("evals").join(name), CASE).unwrap();
    }
    let cases = read_cases(root.path(), &Desk::without_model().0, findings);
    assert_eq!(Vec::from_iter(cases.iter().map(|case| &case.name)), ["a"]);
    assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.help)), ["rename it to `evals/b.toml`"]);
}
