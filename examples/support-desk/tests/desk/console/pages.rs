//! What each page shows.

use std::fs;

use serde_json::json;

use super::server::Server;
use crate::agent::Agent;
use crate::desk::Desk;

#[test]
fn text_from_tickets_agents_and_people_is_shown_as_text() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let admin = server.person(&desk, "admin");
    let reply = "\"'><script>{{ 7 * 7 }}\u{202E}";
    let id = agent.propose("ticket_resolve", json!({ "ticket": "T-1016", "reply": reply }));
    let shown = r"&quot;&#39;&gt;&lt;script&gt;{{ 7 * 7 }}\u{202e}";
    admin.get("/approvals").says(&format!("<ins>{shown}</ins>")).says("&lt;b&gt;Billing");
    let pages = [
        admin.get("/approvals"),
        admin.submit(&format!("/approvals/{id}/reject"), "reason=<script>"),
        admin.get(&format!("/approvals/{id}")),
        admin.submit("/runs", "input=T-1016"),
        admin.submit("/runs", "input=<script>"),
        admin.get("/runs"),
        admin.get("/runs?input=%22%3E%3Cscript%3E"),
        admin.get("/audit"),
        server.stranger().post("/sign-in", "name=\"><script>"),
    ];
    for page in pages {
        page.says("&lt;").never_says("<script").never_says("<b>Billing").never_says("\u{202E}");
    }
}

#[test]
fn a_run_shows_its_trace_and_its_replay_is_compared_and_never_approved() {
    for desk in Desk::each() {
        let server = Server::start(&desk, "");
        let approver = server.person(&desk, "approver");
        approver.get("/runs").says("No runs yet");
        let run = approver.submit("/runs", "input=T-1001").says("account_locked").says("tool call");
        let unlock = run.after(r#"id="action-"#);
        let replay = approver.submit("/runs/1/replay", "").says("This replay").says("the same");
        let copy = replay.never_says("/approve\"").after(r#"id="action-"#);
        approver.post(&format!("/approvals/{copy}/approve"), "").expect(409);

        approver.submit(&format!("/approvals/{unlock}/approve"), "").says("Approved and executed");
        approver
            .submit("/runs/1/replay", "")
            .says(r#"account_locked</td><td data-name="This replay"><mark>none"#);
        approver.get("/runs/1").says("a replay of #1");
        approver.get("/runs/2").says(r#"sign_in</td><td data-name="This replay">sign_in <small"#);
    }
}

#[test]
fn a_decision_on_changed_data_says_that_it_is_stale() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let approver = server.person(&desk, "approver");
    let [first, second] = ["One.", "Two."].map(|reply| {
        agent.propose("ticket_resolve", json!({ "ticket": "T-1011", "reply": reply }))
    });
    approver.submit(&format!("/approvals/{first}/approve"), "");
    let page = approver.submit(&format!("/approvals/{second}/approve"), "");
    page.says("Stale, so it did not run").says("Nothing waits");
    approver.get("/approvals?status=stale").says("Two.").never_says("<ins>One.");
}

#[test]
fn an_action_that_cannot_be_approved_says_why_and_has_no_button() {
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    let approver = server.person(&desk, "approver");
    let id = agent.propose("ticket_resolve", json!({ "ticket": "T-1011", "reply": "Done." }));
    approver.get("/").says("/approve\"");
    desk.output("policy set ticket_resolve --enabled false", "");
    approver.get("/").says("switched this tool off").never_says("/approve\"");

    desk.output("policy set ticket_resolve --enabled true", "");
    let conflict =
        "UPDATE harness_actions SET preview = replace(preview, '[]', '[\"it is shut\"]')";
    desk.sqlite().execute(conflict, ()).unwrap();
    approver.get("/").says("it is shut").never_says("/approve\"").says("/reject\"");
    approver.post(&format!("/approvals/{id}/approve"), "").expect(409);
}

#[test]
fn older_pages_keep_the_filter() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let approver = server.person(&desk, "approver");
    for input in ["T-1001"].into_iter().chain(["order+coffee"; 51]) {
        approver.post("/runs", &format!("input={input}")).expect(303);
    }
    let first = approver.get("/runs?input=order+coffee").says("/runs/3\"").never_says("/runs/2\"");
    let second = approver.get(&first.after(r#"rel="next" href=""#)).says("/runs/2\"");
    second.never_says("/runs/3\"").never_says("/runs/1\"").never_says("Older");
}

#[test]
fn the_list_of_runs_shows_what_waits_and_finds_any_part_of_a_ticket() {
    for desk in Desk::each() {
        let ([fix, _], _) = (desk.plan("T-1006"), desk.plan("T-1004"));
        desk.output(&format!("reject {fix}"), "");
        let server = Server::start(&desk, "");
        let viewer = server.person(&desk, "viewer");
        viewer.get("/runs").says(">2 waiting<").says(">rejected<").never_says("is-proposed");
        for filter in ["input=1004", "input=t-1004", "input=charged+TWICE", "status=waiting"] {
            viewer.get(&format!("/runs?{filter}")).says("/runs/2\"").never_says("/runs/1\"");
        }
    }
}

#[test]
fn the_registry_puts_inputs_and_terms_in_words() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let page = server.person(&desk, "viewer").get("/registry").never_says("additionalProperties");
    let page = page.says("text, 1 to 4000 characters").says("<code>finance</code> or");
    page.says("It holds names and addresses")
        .says("Two approvers must agree")
        .says("skill-billing");
}

#[test]
fn the_audit_page_finds_approvals_by_tool_and_by_account() {
    for desk in Desk::each() {
        let ([fix, _], server) = (desk.plan("T-1006"), Server::start(&desk, ""));
        let approver = server.person(&desk, "approver");
        approver.submit(&format!("/approvals/{fix}/approve"), "");
        for about in ["webhook_enable", "Approver", &fix] {
            let page =
                approver.get(&format!("/audit?subject={about}")).never_says("Resolve T-1006");
            page.says("<b>action.approved</b><span>").says(" UTC</time>");
        }
        approver
            .get("/audit?subject=ticket_resolve")
            .says("Resolve T-1006")
            .never_says("action.approved");
    }
}

#[test]
fn the_usage_page_names_a_broken_file_and_totals_the_engines_spend() {
    let desk = Desk::on_sqlite();
    fs::write(desk.home().join("harness.toml"), "engines.day_budget = 4").unwrap();
    let server = Server::start(&desk, "");
    let viewer = server.person(&desk, "viewer");
    let spend = "INSERT INTO harness_spend VALUES (unixepoch() / 86400 - 3, 250000), (1, 9)";
    desk.sqlite().execute(spend, ()).unwrap();
    fs::create_dir_all(desk.home().join("primitives/rules")).unwrap();
    fs::write(desk.home().join("primitives/rules/broken.toml"), "text = ").unwrap();
    let page = viewer.get("/usage").expect(200).says("primitives/rules/broken.toml:1");
    page.says("Dollars are list prices").says("$0 of today's $4").says("$0.25 in 30 days");

    fs::write(desk.home().join("harness.toml"), "[").unwrap();
    viewer.get("/usage").expect(200).says("harness.toml:1").says("$0.25");
}

#[test]
fn evals_have_a_trend_and_show_the_check_that_regressed() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let viewer = server.person(&desk, "viewer");
    viewer.get("/evals").says("No evals yet");
    let database = desk.sqlite().path().unwrap().to_owned();
    fs::write(desk.home().join("harness.toml"), "").unwrap();
    fs::create_dir(desk.home().join("evals")).unwrap();
    for cause in ["account_locked", "invite_expired"] {
        let case = format!("input = 'T-1001'\n[expect]\nroot_cause = '{cause}'");
        fs::write(desk.home().join("evals/locked.toml"), case).unwrap();
        desk.command("eval").env("HARNESS_DATABASE_URL", &database).output().unwrap();
    }
    let page = viewer.get("/evals").says("1 regressed");
    page.says(r#"<line x1="25.00%" y1="0.00%" x2="75.00%" y2="100.00%"/>"#);
    viewer.get("/evals/2").says("<mark>account_locked</mark>").says("evals/locked.toml:3");

    let case = "input = 'T-1001'\nexpect.root_cause = 'account_locked'";
    for name in ["locked", "other"] {
        fs::write(desk.home().join(format!("evals/{name}.toml")), case).unwrap();
    }
    let eval = |cases| desk.command(cases).env("HARNESS_DATABASE_URL", &database).output().unwrap();
    eval("eval locked");
    viewer.get("/evals").says("<small>partial").says("rules</a> 0%").never_says("Eval 3, ");
    eval("eval");
    viewer.get("/evals/4").says("1 fixed, 0 regressed");
}

#[test]
fn an_approver_starts_an_eval_and_is_told_of_a_mistaken_case() {
    let desk = Desk::on_sqlite();
    fs::write(desk.home().join("harness.toml"), "").unwrap();
    let server = Server::start(&desk, "");
    let [viewer, approver] = ["viewer", "approver"].map(|role| server.person(&desk, role));
    approver.get("/evals").never_says("Run the evals");
    approver.post("/evals", "").expect(400).says("no eval case");

    fs::create_dir(desk.home().join("evals")).unwrap();
    let write = |cause: &str| {
        let case = format!("input = 'T-1001'\nexpect.root_cause = '{cause}'");
        fs::write(desk.home().join("evals/locked.toml"), case).unwrap();
    };
    write("acount_locked");
    approver.post("/evals", "").expect(400).says("evals/locked.toml:2");
    write("account_locked");
    viewer.get("/evals").never_says("Run the evals");
    viewer.post("/evals", "").expect(403);
    approver.post("/evals", "engine=ai").expect(400).says("not configured");
    approver.get("/evals").says("Run the evals").says("No evals yet");
    approver.submit("/evals", "engine=rules").says("Eval 1");
    viewer.get("/evals").says("1 of 1");
}

#[test]
fn the_audit_page_finds_an_edited_entry_and_a_cut_chain() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let viewer = server.person(&desk, "viewer");
    let head = desk.output("audit head", "");
    viewer.get(&format!("/audit?head={}", head.trim())).says("The chain is whole");
    viewer.get(&format!("/audit?head=9{}", head.trim())).says("it was truncated");
    desk.sqlite().execute("UPDATE harness_audit SET actor = 'x' WHERE number = 2", ()).unwrap();
    viewer.get("/audit").says("entry 2 was edited").never_says("is whole");
}

#[test]
fn a_held_command_is_approved_and_the_usage_report_is_drawn() {
    let desk = Desk::on_sqlite();
    fs::write(desk.home().join("harness.toml"), "runtimes = ['codex']").unwrap();
    desk.output("generate", "");
    let call = json!({
        "hook_event_name": "PreToolUse", "session_id": "s1", "turn_id": "t1", "cwd": desk.home(),
        "tool_name": "Bash", "tool_input": { "command": "git stash clear" },
    });
    let hook = || desk.output("hook codex PreToolUse", &call.to_string());
    assert!(hook().contains("harness approve"));

    let server = Server::start(&desk, "");
    let approver = server.person(&desk, "approver");
    let id = approver.get("/").says("<pre>git stash clear</pre>").after(r#"id="action-"#);
    approver.submit(&format!("/approvals/{id}/approve"), "").says("may make this call once");
    assert_eq!(hook(), "");
    approver.get("/usage").expect(200).says("No sessions here yet");
}
