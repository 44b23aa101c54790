use harness_core::model::Limits;
use harness_store::accounts::Person;
use harness_store::queue::{self, Proposer};
use harness_tools::runs::{Engine, Filter, Status};

use super::desk::Desk;
use crate::databases;

#[test]
fn a_run_proposes_the_fix_and_the_resolving_tool_and_is_stored() {
    for database in databases::each() {
        let desk = Desk::on(database.open(), None, Limits::default());
        let run = desk.run(" 1 ", Engine::Auto).unwrap();
        let outcome = &run.outcome;
        assert_eq!(
            (outcome.status, outcome.engine, &outcome.fallback),
            (Status::Proposed, Engine::Rules, &None)
        );
        assert_eq!(outcome.root_cause.as_deref(), Some("twice"));
        assert_eq!(desk.queue(), ["refund pending", "resolve pending"]);

        let trace = desk.0.history().trace(run.id).unwrap();
        let kinds = Vec::from_iter(trace.iter().map(|step| step.event.kind()));
        assert_eq!(kinds, ["triage", "tool_call", "diagnosis", "proposal", "proposal"]);
        assert_eq!(desk.0.history().run(run.id).unwrap(), Some(run));
    }
}

#[test]
fn a_credential_in_a_ticket_is_not_stored_with_its_words() {
    let (desk, key) = (Desk::without_model(), concat!("AKIA", "IOSFODNN7EXAMPLE"));
    desk.change(&format!("UPDATE ticket SET text = 'bill for {key} twice' WHERE id = '1'"));
    assert_eq!(desk.run("1", Engine::Rules).unwrap().words["text"], "bill for [secret] twice");
    let holding = Filter { text: Some(key), ..Filter::default() };
    assert!(desk.0.history().runs(holding, 1).unwrap().is_empty());
}

#[test]
fn whatever_a_diagnoser_gets_wrong_proposes_only_an_escalation() {
    for (ticket, guardrails) in [
        ("2", &[][..]),
        ("3", &["out_of_scope"]),
        ("4", &["out_of_scope"]),
        ("5", &["write_not_allowed"]),
        ("6", &["required_actions"]),
        ("7", &[]),
        ("8", &["unknown_cause"]),
    ] {
        let desk = Desk::without_model();
        let outcome = desk.run(ticket, Engine::Rules).unwrap().outcome;
        assert_eq!(outcome.guardrails, guardrails, "ticket {ticket}");
        assert_eq!(
            (outcome.status, desk.queue()),
            (Status::Escalated, vec!["escalate pending".to_owned()])
        );
    }
}

#[test]
fn a_plan_is_proposed_whole_or_not_at_all() {
    let desk = Desk::without_model();
    desk.change("UPDATE harness_policies SET enabled = FALSE WHERE tool = 'resolve'");
    assert_eq!(desk.run("1", Engine::Rules).unwrap().outcome.guardrails, ["tool_disabled"]);
    assert_eq!(desk.queue(), ["escalate pending"]);

    desk.change("UPDATE harness_policies SET enabled = FALSE WHERE tool = 'escalate'");
    assert_eq!(desk.run("1", Engine::Rules).unwrap().outcome.status, Status::Failed);
}

#[test]
fn what_cannot_begin_leaves_no_run() {
    let desk = Desk::without_model();
    for (input, engine, message) in [
        ("1", Engine::Ai, "the AI engine is not configured"),
        ("99", Engine::Rules, "no surface takes the input `99`"),
        (" ", Engine::Rules, "1 to 2000 bytes"),
        ("a\0b", Engine::Rules, "1 to 2000 bytes"),
        (&"é".repeat(1001), Engine::Rules, "1 to 2000 bytes"),
    ] {
        let error = desk.run(input, engine).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(desk.0.history().runs(Filter::default(), 9).unwrap(), []);
}

#[test]
fn a_replay_sees_current_data_and_can_never_be_approved() {
    let desk = Desk::without_model();
    let id = desk.run("1", Engine::Rules).unwrap().id;
    desk.change("INSERT INTO charge VALUES ('ann', 9)");
    let (original, replay) = desk.0.replay(id, Engine::Rules, &Proposer::agent("test")).unwrap();

    let changes = desk
        .0
        .compare(&original, &replay)
        .unwrap()
        .into_iter()
        .filter(|it| it.differs)
        .map(|it| it.field);
    assert_eq!(
        Vec::from_iter(changes),
        ["status", "root_cause", "reply", "actions", "inputs", "steps"]
    );
    assert_eq!(replay.replay_of, Some(id));
    let (gateway, action) = (desk.0.gateway(), replay.outcome.actions[0].id.as_ref().unwrap());
    assert!(queue::approve(gateway.store(), action, &Person::local(), gateway).is_err());
    assert_eq!(desk.queue(), ["refund pending", "resolve pending", "escalate replay"]);
}
