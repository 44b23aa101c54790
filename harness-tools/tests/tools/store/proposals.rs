use harness_store::queue::{self, Filter, Proposal, Status};
use harness_store::refusal::RefusalKind;
use serde_json::{Value, json};

use super::desk::{Desk, admin};
use crate::databases;

#[test]
fn a_replay_a_conflict_and_a_rejected_action_cannot_be_approved() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let replay = desk.try_propose("pay", 5, |it| {
            queue::propose(&desk.store, Proposal { is_replay: true, ..it })
        });
        let rejected =
            queue::reject(&desk.store, &desk.propose("pay", 5), &admin(), Some("no\0")).unwrap();
        assert_eq!(desk.action(&rejected.id), rejected);
        let refusal = |id: &str| desk.approve(id, &admin()).unwrap_err().kind;
        assert_eq!(refusal(&replay.unwrap().id), RefusalKind::Decided);
        assert_eq!(refusal(&rejected.id), RefusalKind::Decided);
        assert_eq!(refusal(&desk.propose("pay", 101)), RefusalKind::Conflicts);
        assert_eq!(refusal("0123456789ab"), RefusalKind::NotFound);
        assert_eq!(desk.starts(), 0);
    }
}

#[test]
fn what_could_not_be_read_back_is_not_queued() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let deep = (0..200).fold(Value::Null, |inner, _| json!([inner]));
        for input in [&deep, &json!("x".repeat(1 << 20))] {
            let proposed = desk
                .try_propose("pay", 5, |it| queue::propose(&desk.store, Proposal { input, ..it }));
            assert!(proposed.unwrap_err().to_string().contains("the limits are"));
        }
        assert_eq!(desk.store.read(|db| queue::list(db, Filter::default(), 10)).unwrap(), []);
    }
}

#[test]
fn lists_are_paged_newest_first_with_a_plans_steps_in_order() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let ids = Vec::from_iter((0..5).map(|amount| {
            let run = (amount < 2).then_some("r1");
            desk.try_propose("pay", amount, |it| {
                queue::propose(&desk.store, Proposal { run, ..it })
            })
            .unwrap()
            .id
        }));
        queue::reject(&desk.store, &ids[3], &admin(), None).unwrap();
        let amounts = |filter| {
            let page = desk.store.read(|db| queue::list(db, filter, 2)).unwrap();
            Vec::from_iter(page.into_iter().map(|action| action.input))
        };
        let pending = Filter { status: Some(Status::Pending), ..Filter::default() };
        assert_eq!(amounts(Filter::default()), [4, 3]);
        assert_eq!(amounts(pending), [4, 2]);
        assert_eq!(amounts(Filter { before: Some(&ids[2]), ..pending }), [0, 1]);
        assert_eq!(amounts(Filter { run: Some("r1"), before: Some(&ids[0]), ..pending }), [1]);
    }
}
