use harness_core::model::{Access, Risk};
use harness_store::accounts::{Role, tokens};
use harness_store::administration::{add_account, change_account};
use harness_store::audit::{self, Fault, Head};
use harness_store::queue::{self, policy};
use harness_store::refusal::RefusalKind;
use harness_store::{Dialect, Store, StoreError, Transaction};
use serde_json::json;

use super::desk::{Desk, admin};
use crate::{databases, race};

fn append(db: &Transaction, count: usize, word: &str) -> Result<Head, StoreError> {
    (0..count)
        .try_for_each(|index| audit::append(db, "os:ada", "note.made", word, json!(index)))?;
    audit::head(db)
}

/// The verdict after `tamper`, which is then undone.
fn after(
    store: &Store,
    exported: Option<&Head>,
    tamper: impl Fn(&Transaction) -> Result<(), StoreError>,
) -> Result<Head, Fault> {
    let mut verdict = None;
    let undone = store.write_once(|db| {
        verdict = Some(tamper(db).and_then(|()| audit::verify(db, exported)).unwrap());
        db.execute("undo", ())
    });
    undone.unwrap_err();
    verdict.unwrap()
}

fn run(db: &Transaction, script: &str) -> Result<(), StoreError> {
    script.split(';').try_for_each(|sql| db.execute(sql, ()).map(drop))
}

#[test]
fn an_edited_removed_or_reordered_entry_is_found() {
    let swap = "UPDATE harness_audit SET number = 0 WHERE number = 2; UPDATE harness_audit SET number = 2 WHERE number = 3;
        UPDATE harness_audit SET number = 3 WHERE number = 0";
    let edits =
        ["time = 0", "actor = 'x'", "event = 'x'", "subject = 'x'", "data = '0'", "hash = 'x'"];
    for database in databases::each() {
        let store = database.open();
        let head = store.write(|db| append(db, 300, "a")).unwrap();
        let verdict = |script: &str| after(&store, None, |db| run(db, script));
        assert_eq!(verdict("SELECT 1"), Ok(head));
        for edit in edits {
            assert_eq!(
                verdict(&format!("UPDATE harness_audit SET {edit} WHERE number = 257")),
                Err(Fault::Altered(257))
            );
        }
        assert_eq!(verdict(swap), Err(Fault::Altered(2)));
        assert_eq!(
            verdict("UPDATE harness_audit SET number = -1 WHERE number = 300"),
            Err(Fault::Altered(-1))
        );
        assert_eq!(verdict("DELETE FROM harness_audit WHERE number = 1"), Err(Fault::Missing(1)));
        assert_eq!(
            verdict("DELETE FROM harness_audit WHERE number = 300"),
            Err(Fault::Truncated(300))
        );
    }
}

#[test]
fn only_an_exported_head_finds_a_careful_truncation_or_rewrite() {
    let cut = "DELETE FROM harness_audit WHERE number > 3;
        UPDATE harness_audit_head SET number = 3, hash = (SELECT hash FROM harness_audit WHERE number = 3)";
    for database in databases::each() {
        let store = database.open();
        let exported: Head =
            store.write(|db| append(db, 5, "a")).unwrap().to_string().parse().unwrap();
        let grown = store.write(|db| append(db, 2, "a")).unwrap();
        assert_eq!(after(&store, Some(&exported), |_| Ok(())), Ok(grown));
        assert!(after(&store, None, |db| run(db, cut)).is_ok());
        for (forged, fault) in
            [(0, Fault::Truncated(5)), (2, Fault::Rewritten(5)), (4, Fault::Rewritten(5))]
        {
            let tamper =
                |db: &Transaction| run(db, cut).and_then(|()| append(db, forged, "b").map(drop));
            assert_eq!(after(&store, Some(&exported), tamper), Err(fault));
        }
    }
}

#[test]
fn writers_of_several_servers_make_one_chain() {
    for database in databases::each() {
        let servers = [database.open(), database.open()];
        race(16, |index| servers[index % 2].write(|db| append(db, 3, "a")).unwrap());
        assert_eq!(servers[0].read(|db| audit::verify(db, None)).unwrap().unwrap().number, 48);
    }
}

#[test]
fn an_action_that_was_edited_in_its_table_is_found_and_cannot_be_decided() {
    let edits = [
        "input = '99'",
        "preview = replace(preview, 'Pay', 'Keep')",
        "tool = 'wire'",
        "approval = 'four_eyes'",
        "status = 'pending'",
        r#"approvers = '["account:ada"]'"#,
        "proposer = replace(proposer, 'test', 'other')",
    ];
    for database in databases::each() {
        let desk = Desk::at(&database);
        let id = desk.propose("pay", 10);
        queue::reject(&desk.store, &id, &admin(), None).unwrap();
        let scripts = edits.map(|edit| format!("UPDATE harness_actions SET {edit}"));
        for script in scripts.iter().map(String::as_str).chain(["DELETE FROM harness_actions"]) {
            let verdict = after(&desk.store, None, |db| run(db, script));
            assert_eq!(verdict, Err(Fault::Action(id.clone())), "{script}");
        }
        desk.store.write(|db| run(db, "UPDATE harness_actions SET status = 'pending'")).unwrap();
        assert_eq!(desk.approve(&id, &admin()).unwrap_err().kind, RefusalKind::Altered);
        assert_eq!(desk.starts(), 0);
    }
}

#[test]
fn an_edited_policy_account_or_token_is_found() {
    let edits = [
        ("policy", "UPDATE harness_policies SET approval = 'confirm' WHERE tool = 'write_off'"),
        ("policy", "UPDATE harness_policies SET enabled = FALSE"),
        ("policy", "UPDATE harness_policies SET is_risk_set = TRUE"),
        ("policy", "DELETE FROM harness_policies WHERE tool = 'pay'"),
        ("account", "UPDATE harness_accounts SET role = 'admin'"),
        ("account", "UPDATE harness_accounts SET password_hash = 'other'"),
        ("account", "INSERT INTO harness_accounts VALUES ('eve', 'admin', NULL, 0)"),
        ("account", "DELETE FROM harness_accounts"),
        ("token", "UPDATE harness_tokens SET scope = 'write'"),
        ("token", "UPDATE harness_tokens SET hash = 'other'"),
        ("token", "DELETE FROM harness_tokens"),
    ];
    for database in databases::each() {
        let store = Desk::at(&database).store;
        add_account(&store, &admin(), "ada", Role::Viewer, Some("first")).unwrap();
        change_account(&store, &admin(), "ada", None, Some("second")).unwrap();
        tokens::add(&store, &admin(), "ada", Access::Read, None, None).unwrap();
        assert!(after(&store, None, |_| Ok(())).is_ok());
        for (expected, edit) in edits {
            let verdict = after(&store, None, |db| run(db, edit));
            assert!(
                matches!(verdict, Err(Fault::Row(kind, _)) if kind == expected),
                "{edit}: {verdict:?}"
            );
        }
    }
}

#[test]
fn a_later_change_does_not_hide_an_edit_to_another_column() {
    for database in databases::each() {
        let desk = Desk::at(&database);
        let edit = |sql: &str| desk.store.write(|db| run(db, sql)).unwrap();
        let fault = || after(&desk.store, None, |_| Ok(())).unwrap_err();
        let ada = desk.person("ada", Role::Viewer);
        edit("UPDATE harness_accounts SET role = 'approver'");
        change_account(&desk.store, &ada, "ada", None, Some("new")).unwrap();
        assert_eq!(fault(), Fault::Row("account", "ada".to_owned()));

        edit("UPDATE harness_policies SET approval = 'confirm' WHERE tool = 'write_off'");
        let change = policy::Change { risk: Some(Risk::High), ..Default::default() };
        policy::set(&desk.store, &admin(), "write_off", change).unwrap();
        assert_eq!(fault(), Fault::Row("policy", "write_off".to_owned()));
    }
}

#[test]
fn a_restart_that_resets_an_edited_policy_does_not_hide_the_edit() {
    for database in databases::each() {
        let edit = "UPDATE harness_policies SET approval = 'confirm' WHERE tool = 'write_off'";
        Desk::at(&database).store.write(|db| run(db, edit)).unwrap();
        let store = Desk::at(&database).store;
        let verdict = || after(&store, None, |_| Ok(()));
        assert_eq!(verdict().unwrap_err(), Fault::Row("policy", "write_off".to_owned()));

        let change = policy::Change { enabled: Some(true), ..Default::default() };
        policy::set(&store, &admin(), "write_off", change).unwrap();
        assert!(verdict().is_ok());
    }
}

#[test]
fn a_row_that_no_longer_reads_is_a_fault_and_no_error() {
    for database in databases::each() {
        let store = database.open();
        store.write(|db| append(db, 2, "a")).unwrap();
        let damage = match store.dialect() {
            Dialect::Sqlite => "UPDATE harness_audit SET data = x'ff' WHERE number = 2",
            _ => "ALTER TABLE harness_audit DROP COLUMN actor",
        };
        store.write(|db| run(db, damage)).unwrap();
        let verdict = database.open().read(|db| audit::verify(db, None)).unwrap();
        assert!(matches!(verdict, Err(Fault::Unreadable(_))), "{verdict:?}");
    }
}
