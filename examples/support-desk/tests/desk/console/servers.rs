//! Servers that die, and servers that share a database.

use std::net::TcpListener;
use std::thread;

use super::server::{Server, Visitor, client};
use crate::desk::Desk;

#[test]
fn a_server_that_is_killed_during_a_run_leaves_no_proposal_and_its_cost_stays_charged() {
    for desk in Desk::each() {
        let model = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut command = desk.command("serve --address 0");
        command.env("OPENAI_BASE_URL", format!("http://{}/v1", model.local_addr().unwrap()));
        command.env("HARNESS_MODEL", "silent");
        let doomed = Server::of(command);
        let approver = doomed.person(&desk, "approver");
        let form = format!("{}&input=T-1004", approver.get("/runs").form("/runs"));
        let request =
            client().post(format!("{}/runs", doomed.url)).header("cookie", &approver.cookie);
        let click = thread::spawn(move || request.send(form).is_ok());
        let _unanswered = model.accept().unwrap();
        drop(doomed);
        assert!(!click.join().unwrap());

        let server = Server::start(&desk, "");
        let approver = server.sign_in("approver");
        approver.get("/runs").says("is-running").says("has spent $0.");
        approver.get("/approvals").says("Nothing waits");
        desk.execute("UPDATE harness_runs SET deadline = 0");
        approver.get("/runs/1").says("is-abandoned");
        approver.submit("/runs", "input=T-1004").says("2 waiting").never_says("already has");
        desk.output("audit verify", "");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_servers_that_decide_one_plan_never_run_a_reply_without_its_fix() {
    let desk = Desk::on_postgres();
    let servers = [Server::start(&desk, ""), Server::start(&desk, "")];
    let people = [servers[0].person(&desk, "approver"), servers[1].person(&desk, "admin")];
    let send = |person: &Visitor, id: &str, verb: &str| {
        let status = person.post(&format!("/approvals/{id}/{verb}"), "").status;
        assert!([303, 409].contains(&status), "{status}");
    };
    for (round, ticket) in ["T-1001", "T-1002", "T-1006"].into_iter().enumerate() {
        let [fix, reply] = desk.plan(ticket);
        thread::scope(|scope| {
            scope.spawn(|| send(&people[0], &fix, "approve"));
            scope.spawn(|| send(&people[1], &fix, if round == 0 { "approve" } else { "reject" }));
            for person in &people {
                scope.spawn(|| (0..5).for_each(|_| send(person, &reply, "approve")));
            }
        });
        send(&people[1], &reply, "approve");

        let log = desk.json("audit log")["entries"].take();
        let executed = log.as_array().unwrap().iter().rev().filter(|entry| {
            entry["event"] == "action.executed"
                && (entry["subject"] == fix || entry["subject"] == reply)
        });
        let executed = Vec::from_iter(executed.map(|entry| entry["subject"].as_str().unwrap()));
        match desk.statuses()[..2].join(" ").as_str() {
            "executed executed" => assert_eq!(executed, [&fix, &reply]),
            other => assert_eq!((other, executed.len()), ("rejected lapsed", 0)),
        }
    }
    desk.output("audit verify", "");

    let form = people[0].get("/runs").form("/runs");
    let mut moved = servers[1].sign_in("approver");
    let secret = |visitor: &Visitor| visitor.cookie.split_once('=').unwrap().1.to_owned();
    moved.cookie = moved.cookie.replace(&secret(&moved), &secret(&people[0]));
    moved.token = people[0].token.clone();
    let run = |visitor: &Visitor| visitor.post("/runs", &format!("{form}&input=T-1004"));
    let replies = thread::scope(|scope| {
        [&people[0], &moved].map(|it| scope.spawn(|| run(it))).map(|it| it.join().unwrap())
    });
    assert!(replies.iter().all(|reply| reply.header("location") == "/runs/4"));
}
