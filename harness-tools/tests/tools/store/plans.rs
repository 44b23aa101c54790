use harness_store::queue::{self, Filter, Preview, Proposal, Proposer, Settlement, Status};
use harness_store::refusal::RefusalKind;
use serde_json::json;

use super::desk::{Desk, admin};
use crate::{databases, race};

/// Queues a step that pays nothing for each tool, so that none makes another stale.
fn plan<const STEPS: usize>(desk: &Desk, run: &str, tools: [&str; STEPS]) -> [String; STEPS] {
    let step = |it: Proposal| queue::propose(&desk.store, Proposal { run: Some(run), ..it });
    tools.map(|tool| desk.try_propose(tool, 0, step).unwrap().id)
}

#[test]
fn a_step_waits_for_those_before_it_whoever_races() {
    for database in databases::each() {
        let servers = [Desk::at(&database), Desk::at(&database)];
        let ids = plan(&servers[0], "1", ["pay", "wire", "pay"]);
        assert_eq!(servers[1].approve(&ids[2], &admin()).unwrap_err().kind, RefusalKind::OutOfTurn);
        race(6, |index| {
            let approve = || servers[index % 2].approve(&ids[index % 3], &admin());
            while approve().is_err_and(|refusal| refusal.kind == RefusalKind::OutOfTurn) {}
        });
        let executed =
            "SELECT subject FROM harness_audit WHERE event = 'action.executed' ORDER BY number";
        assert_eq!(servers[0].store.read(|db| db.query::<String>(executed, ())).unwrap(), ids);
    }
}

#[test]
fn the_later_steps_lapse_however_one_ends_without_running() {
    for database in databases::each() {
        let mut desk = Desk::at(&database);
        let rejected = plan(&desk, "1", ["pay", "pay", "pay"]);
        queue::reject(&desk.store, &rejected[1], &admin(), None).unwrap();
        assert_eq!(desk.approve(&rejected[0], &admin()).unwrap().status, Status::Executed);

        let stale = plan(&desk, "2", ["pay", "pay"]);
        desk.approve(&desk.propose("pay", 1), &admin()).unwrap();
        assert_eq!(desk.approve(&stale[0], &admin()).unwrap().status, Status::Stale);

        desk.after = Box::new(|_| Err("declined".to_owned()));
        let [failed, unsent] =
            [("3", "pay"), ("4", "wire")].map(|(run, tool)| plan(&desk, run, [tool, "pay"]));
        assert_eq!(desk.approve(&failed[0], &admin()).unwrap().status, Status::Failed);
        assert_eq!(desk.approve(&unsent[0], &admin()).unwrap().status, Status::Unknown);
        assert_eq!(desk.approve(&unsent[1], &admin()).unwrap_err().kind, RefusalKind::OutOfTurn);
        queue::settle(&desk.store, &unsent[0], &admin(), Settlement::Failed, "unsent").unwrap();

        for id in [&rejected[2], &stale[1], &failed[1], &unsent[1]] {
            assert_eq!(desk.events(id), ["action.proposed", "action.lapsed"]);
            assert_eq!(desk.approve(id, &admin()).unwrap_err().kind, RefusalKind::Decided);
        }
    }
}

#[test]
fn an_edit_to_the_table_does_not_let_a_step_go_first() {
    for edit in ["number = 9", "status = 'executed'"] {
        for database in databases::each() {
            let desk = Desk::at(&database);
            let [first, second] = plan(&desk, "1", ["pay", "pay"]);
            let update = format!("UPDATE harness_actions SET {edit} WHERE id = $1");
            desk.store.write(|db| db.execute(&update, [&first])).unwrap();
            assert_eq!(desk.approve(&second, &admin()).unwrap_err().kind, RefusalKind::OutOfTurn);
        }
    }
}

#[test]
fn a_plan_is_queued_whole_or_not_at_all() {
    for database in databases::each() {
        let store = Desk::at(&database).store;
        let (input, preview, proposer) =
            (&json!(0), &Preview::new("Pay"), &Proposer::agent("test"));
        let step =
            |tool| Proposal { tool, input, preview, proposer, run: Some("1"), is_replay: false };
        queue::propose_plan(&store, &["pay", "balance"].map(step)).unwrap_err();
        assert_eq!(store.read(|db| queue::list(db, Filter::default(), 9)).unwrap(), []);
    }
}
