//! Lists stay quick however many runs there are, because of how the database reads them.

use harness_store::{Store, StoreError};

use super::{Engine, Filter, History, Status};

#[test]
fn every_mix_of_filters_walks_an_index_from_the_pages_start_and_sorts_nothing()
-> Result<(), StoreError> {
    let history = History::open(&Store::in_memory()?)?;
    for mix in 0..1 << 7 {
        let has = |bit: u8| mix >> bit & 1 == 1;
        let filter = Filter {
            input: has(0).then_some("T-1"),
            replay_of: has(1).then_some(1),
            surface: has(2).then_some("support"),
            skill: has(3).then_some("billing"),
            engine: has(4).then_some(Engine::Ai),
            status: has(5).then_some(Status::Failed),
            fell_back: has(6).then_some(true),
            before: Some(50_000),
            ..Filter::default()
        };
        let (page, values) = filter.page(50);
        let explain = format!("EXPLAIN QUERY PLAN SELECT * FROM harness_runs WHERE {page}");
        let plan: Vec<(i64, i64, i64, String)> =
            history.store.read(|db| db.query(&explain, values.as_slice()))?;
        let [(.., step)] = &plan[..] else { panic!("{page}: {plan:?}") };
        assert!(step.ends_with("id<?)"), "{page}: {step}");
        assert_eq!(step.contains("=? AND"), mix != 0, "{page}: {step}");
        // Few runs share an input or an original, so those come before any other filter.
        let is_narrow = step.contains("(input=?") || step.contains("(replay_of=?");
        assert_eq!(is_narrow, has(0) || has(1), "{page}: {step}");
    }
    Ok(())
}
