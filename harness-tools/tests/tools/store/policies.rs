use harness_core::model::{Access, Approval, Risk};
use harness_store::ErrorKind;
use harness_store::accounts::Role;
use harness_store::queue::policy::{self, Change};
use harness_store::queue::{self, Status};
use harness_store::refusal::RefusalKind;

use super::desk::{Desk, admin, tool};
use crate::databases;

fn to(approval: Approval) -> Change {
    Change { approval: Some(approval), ..Change::default() }
}

#[test]
fn a_write_is_never_auto_and_a_read_always_is_even_by_sql() {
    for database in databases::each() {
        let store = Desk::at(&database).store;
        for (tool, approval) in [("pay", Approval::Auto), ("balance", Approval::Confirm)] {
            assert_eq!(
                policy::set(&store, &admin(), tool, to(approval)).unwrap_err().kind,
                RefusalKind::Invalid
            );
            let update = "UPDATE harness_policies SET approval = $2 WHERE tool = $1";
            let error = store.write(|db| db.execute(update, (tool, approval))).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Constraint);
        }
    }
}

#[test]
fn an_upgrade_changes_only_what_no_admin_has_set() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let change = Change { risk: Some(Risk::High), enabled: Some(false), approval: None };
        policy::set(&desk.store, &admin(), "pay", change).unwrap();
        policy::set(&desk.store, &admin(), "wire", to(Approval::FourEyes)).unwrap();
        policy::set(&desk.store, &admin(), "balance", to(Approval::Auto)).unwrap();
        let upgraded = [
            tool("balance", Access::Write, Approval::Confirm),
            tool("pay", Access::Write, Approval::FourEyes),
            tool("wire", Access::Write, Approval::Confirm),
        ];
        policy::seed(&database.open(), &upgraded).unwrap();
        let policies = desk.store.read(policy::list).unwrap();
        let expected = [
            (Approval::Confirm, Risk::Low, true),
            (Approval::FourEyes, Risk::High, false),
            (Approval::FourEyes, Risk::Low, true),
        ];
        assert_eq!(
            Vec::from_iter(policies[..3].iter().map(|it| (it.approval, it.risk, it.enabled))),
            expected
        );
        assert_eq!(desk.events("wire"), ["policy.declared", "policy.changed"]);
    }
}

#[test]
fn the_stricter_of_snapshot_and_current_policy_applies() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let ada = desk.person("ada", Role::Approver);
        let ids = [desk.propose("pay", 1), desk.propose("write_off", 1)];
        assert_eq!(
            policy::set(&desk.store, &ada, "pay", to(Approval::FourEyes)).unwrap_err().kind,
            RefusalKind::Forbidden
        );
        policy::set(&desk.store, &admin(), "pay", to(Approval::FourEyes)).unwrap();
        policy::set(&desk.store, &admin(), "write_off", to(Approval::Confirm)).unwrap();
        for id in &ids {
            assert_eq!(desk.approve(id, &ada).unwrap().status, Status::Pending);
        }
    }
}

#[test]
fn a_disabled_tool_is_neither_proposed_nor_approved() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let id = desk.propose("pay", 1);
        let enable = |enabled| {
            policy::set(
                &desk.store,
                &admin(),
                "pay",
                Change { enabled: Some(enabled), ..Change::default() },
            )
        };
        enable(false).unwrap();
        let proposed = desk.try_propose("pay", 1, |it| queue::propose(&desk.store, it));
        assert_eq!(proposed.unwrap_err().kind, RefusalKind::Disabled);
        assert_eq!(desk.approve(&id, &admin()).unwrap_err().kind, RefusalKind::Disabled);
        enable(true).unwrap();
        assert_eq!(desk.approve(&id, &admin()).unwrap().status, Status::Executed);
    }
}

#[test]
fn a_half_approved_action_keeps_needing_two_and_records_the_policy_that_applied() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let [ada, bob] = ["ada", "bob"].map(|name| desk.person(name, Role::Approver));
        let id = desk.propose("pay", 1);
        let tighter = Change { risk: Some(Risk::High), ..to(Approval::FourEyes) };
        policy::set(&desk.store, &admin(), "pay", tighter).unwrap();
        desk.approve(&id, &ada).unwrap();
        policy::set(&desk.store, &admin(), "pay", to(Approval::Confirm)).unwrap();
        for person in [ada, admin()] {
            assert_eq!(desk.approve(&id, &person).unwrap_err().kind, RefusalKind::Forbidden);
        }
        desk.approve(&id, &bob).unwrap();
        let queue::Action { status, approval, risk, .. } = desk.action(&id);
        assert_eq!((status, approval, risk), (Status::Executed, Approval::FourEyes, Risk::High));
    }
}
