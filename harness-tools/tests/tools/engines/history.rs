use harness_project::state::now;
use harness_tools::runs::{
    CaseResult, Coverage, Engine, Eval, EvalFilter, Event, Filter, History, Outcome, Run, Score,
    Status, Step,
};

use crate::databases;

fn begin(history: &History, input: &str, deadline: u64) -> Run {
    let mut run = Run {
        id: 0,
        started: 1,
        input: input.to_owned(),
        words: [("subject".to_owned(), format!("100% Ärger_{input}"))].into(),
        surface: "desk".to_owned(),
        requester: "agent:test".to_owned(),
        engine_asked: Engine::Auto,
        replay_of: None,
        outcome: Outcome::running(Engine::Rules),
    };
    history.begin(&mut run, deadline).unwrap();
    run
}

#[test]
fn runs_come_back_as_stored_a_page_at_a_time() {
    for database in databases::each() {
        let history = History::open(&database.open()).unwrap();
        let mut runs = ["a", "b", "a", "a"].map(|input| begin(&history, input, now() + 999));
        runs[2].outcome.status = Status::Escalated;
        runs[2].outcome.reply = "any \0 text".to_owned();
        let trace = [Step { at_ms: 3, event: Event::Triage { category: None, skill: None } }];
        history.update(3, &runs[0].outcome, &[]).unwrap();
        history.update(3, &runs[2].outcome, &trace).unwrap();

        assert_eq!(history.run(3).unwrap().as_ref(), Some(&runs[2]));
        assert_eq!(history.trace(3).unwrap(), trace);
        assert_eq!(history.run(u64::MAX).unwrap(), None);
        let ids =
            |filter| Vec::from_iter(history.runs(filter, 2).unwrap().iter().map(|run| run.id));
        let only_a = Filter { input: Some("a"), fell_back: Some(false), ..Filter::default() };
        assert_eq!(ids(only_a), [4, 3]);
        assert_eq!(ids(Filter { before: Some(3), ..only_a }), [1]);
        assert_eq!(ids(Filter { status: Some(Status::Escalated), ..only_a }), [3]);
        let holding = |text| ids(Filter { text: Some(text), ..Filter::default() });
        assert_eq!([holding("äRGER_B"), holding("0% ä")], [vec![2], vec![4, 3]]);
        assert!(["1%r", "1_0", "!"].into_iter().all(|text| holding(text).is_empty()));
    }
}

#[test]
fn a_run_that_outlasts_its_deadline_is_abandoned() {
    for database in databases::each() {
        let history = History::open(&database.open()).unwrap();
        begin(&history, "killed", 2);
        assert_eq!(history.run(1).unwrap().unwrap().outcome.status, Status::Abandoned);
        begin(&history, "alive", now() + 999);
        let running = Filter { status: Some(Status::Running), ..Filter::default() };
        assert_eq!(history.runs(running, 9).unwrap().len(), 1);
    }
}

/// Stores an eval of one case, and gives how many regressed and how many were fixed.
fn record(history: &History, model: &str, coverage: Coverage, passed: bool) -> (usize, usize) {
    let (model, score) = (Some(model.to_owned()), Score::default());
    let mut eval = Eval { id: 0, started: 1, engine: Engine::Ai, model, coverage, score };
    let (name, input, trials) = ("case".to_owned(), "1".to_owned(), Vec::new());
    let mut cases = [CaseResult { name, input, passed, regressed: false, fixed: false, trials }];
    history.record(&mut eval, &mut cases).unwrap();
    assert_eq!(history.cases(eval.id).unwrap(), cases);
    assert_eq!(history.eval(eval.id).unwrap().as_ref(), Some(&eval));
    (eval.score.regressed, eval.score.fixed)
}

#[test]
fn a_regression_is_judged_within_one_engine_and_model() {
    for database in databases::each() {
        let history = History::open(&database.open()).unwrap();
        let regressions = |(model, passed)| record(&history, model, Coverage::Full, passed).0;
        let history_of = [("large", true), ("small", false), ("large", false), ("large", false)];
        assert_eq!(history_of.map(regressions), [0, 0, 1, 0]);
        let large = EvalFilter { engine: Some(Engine::Ai), model: Some("large"), before: Some(4) };
        assert_eq!(
            Vec::from_iter(history.evals(large, 9).unwrap().iter().map(|eval| eval.id)),
            [3, 1]
        );
    }
}

#[test]
fn a_partial_eval_does_not_hide_a_change_from_the_next_full_one() {
    use Coverage::{Full, Partial};
    for database in databases::each() {
        let history = History::open(&database.open()).unwrap();
        let evals = [(Full, false), (Partial, true), (Full, true), (Partial, false), (Full, false)];
        let changes = evals.map(|(coverage, passed)| record(&history, "m", coverage, passed));
        assert_eq!(changes, [(0, 0), (0, 1), (0, 1), (1, 0), (1, 0)]);
    }
}
