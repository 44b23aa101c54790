use harness_core::model::Limits;
use harness_measure::Prices;
use harness_store::Store;
use harness_tools::meter::Meter;
use harness_tools::runs::{Cost, FallbackReason, History, Usage};

use crate::databases;

const NOON: u64 = 20_000 * 86_400 + 43_200;
/// A dollar for a million tokens in, and five out.
const MODEL: &str = "claude-haiku-4-5";

fn cents(cents: u64) -> Usage {
    Usage { input: cents * 10_000, ..Usage::default() }
}

fn history() -> History {
    History::open(&Store::in_memory().unwrap()).unwrap()
}

#[test]
fn a_snapshot_has_its_base_price_and_an_unknown_model_an_estimate() {
    let (history, prices, limits) = (history(), Prices::stock(), Limits::default());
    let usage = Usage {
        input: 1000,
        output: 2000,
        cache_read: 4000,
        reasoning: Some(1500),
        ..Usage::default()
    };
    let cost = |model| {
        let mut meter = Meter::new(&history, &prices, &limits, model);
        let reservation = meter.reserve(usage, NOON).unwrap();
        meter.settle(reservation, Some(usage)).to_string()
    };
    assert_eq!(cost("claude-haiku-4-5-20251001"), "$0.0114");
    assert_eq!(cost("claude-haiku-4-5-turbo"), "$0.5100 (estimated)");
}

#[test]
fn a_report_replaces_the_reservation_and_without_one_it_stands() {
    let limits = Limits { run_budget: 0.5, ..Limits::default() };
    let (history, prices) = (history(), Prices::stock());
    let mut meter = Meter::new(&history, &prices, &limits, MODEL);
    let mut call = |usage| {
        let reservation = meter.reserve(cents(20), NOON)?;
        Ok(meter.settle(reservation, usage).to_string())
    };
    assert_eq!(call(Some(cents(1))).as_deref(), Ok("$0.0100"));
    assert_eq!(call(Some(Usage::default())).as_deref(), Ok("$0.0000"));
    assert_eq!(call(None).as_deref(), Ok("$0.2000 (estimated)"));
    assert_eq!(call(Some(cents(10))).as_deref(), Ok("$0.1000"));
    let refusal: harness_tools::runs::Fallback = call(None).unwrap_err();
    assert_eq!(
        refusal.detail,
        "the next call may cost $0.2000, and $0.3100 of the $0.5 `run_budget` is spent"
    );
    assert_eq!(history.spent_on(NOON).unwrap(), Cost::from_dollars(0.31));
}

#[test]
fn concurrent_runs_that_never_settle_stay_within_the_day() {
    let (prices, limits) = (Prices::stock(), Limits { day_budget: 1.0, ..Limits::default() });
    for database in databases::each() {
        let reserve = |now| {
            let history = History::open(&database.open()).unwrap();
            Meter::new(&history, &prices, &limits, MODEL).reserve(cents(25), now).map(drop)
        };
        let outcomes = std::thread::scope(|scope| {
            let runs = Vec::from_iter((0..12).map(|_| scope.spawn(|| reserve(NOON))));
            Vec::from_iter(runs.into_iter().map(|run| run.join().unwrap()))
        });
        let refusals = Vec::from_iter(outcomes.into_iter().filter_map(Result::err));
        assert_eq!(refusals.len(), 8);
        for refusal in refusals {
            assert_eq!(refusal.reason, FallbackReason::BudgetExceeded);
            assert!(
                refusal.detail.contains("$1.0000 of the $1 `day_budget`"),
                "{}",
                refusal.detail
            );
        }
        assert_eq!(reserve(NOON + 43_200), Ok(()));
    }
}

#[test]
fn a_reply_is_shortened_to_what_either_budget_has_left() {
    let reserve = |limits: Limits| {
        let (history, prices) = (history(), Prices::stock());
        let most = Usage { output: 8000, ..Usage::default() };
        let reservation = Meter::new(&history, &prices, &limits, MODEL).reserve(most, NOON).ok()?;
        assert_eq!(history.spent_on(NOON).unwrap().dollars(), reservation.cost.dollars());
        Some(reservation.output_tokens)
    };
    let usual = Limits::default;
    assert_eq!(reserve(usual()), Some(8000));
    assert_eq!(reserve(Limits { run_budget: 0.03, ..usual() }), Some(4000));
    assert_eq!(reserve(Limits { day_budget: 0.006, ..usual() }), Some(1024));
    assert_eq!(reserve(Limits { day_budget: 0.005, ..usual() }), None);
}
