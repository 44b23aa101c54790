//! The console in real Chromium. These are ignored by default, and `.ci/run` runs them.

use serde_json::json;

use super::chromium::{Chromium, ENTER, TAB};
use super::proxy;
use super::server::{PASSWORD, Server, add_account};
use crate::agent::Agent;
use crate::desk::Desk;

/// An expression for the words in tables that are split over two lines, though they are not very long.
const BROKEN_WORDS: &str = r#"[...document.querySelectorAll("table, table *")]
    .flatMap(element => [...element.childNodes].filter(node => node.nodeType == Node.TEXT_NODE))
    .flatMap(node => [...node.data.matchAll(/\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return word[0].length < 30 && new Set([...range.getClientRects()].map(box => box.top)).size > 1;
    })).map(word => word[0])"#;

fn sign_in(browser: &Chromium, name: &str) {
    browser.find("h1", "Sign in");
    browser.fill("name", name);
    browser.fill("password", &format!("{PASSWORD}{ENTER}"));
    browser.find("form[@class='me']", name);
}

#[test]
#[ignore = "needs Chromium"]
fn a_refund_is_proposed_by_one_person_and_runs_when_two_others_approve() {
    let browser = Chromium::start();
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    ["ada", "bob", "cleo"].iter().for_each(|name| add_account(&desk, name, "approver"));
    let mut is_refunded = || {
        let organisation =
            agent.call("ticket_get", json!({ "ticket": "T-1004" }))["organisation"].take();
        agent
            .call("payment_list", json!({ "organisation": organisation }))
            .to_string()
            .contains("refunded")
    };
    let approve = "article[contains(., 'payment_refund')]//button";

    browser.open(&format!("{}/runs", server.url));
    sign_in(&browser, "ada");
    browser.fill("input", &format!("T-1004{ENTER}"));
    browser.find("article", "You proposed this");

    browser.click("button", "Sign out");
    sign_in(&browser, "bob");
    browser.find("article//ins", "refunded");
    browser.click(approve, "Approve");
    browser.find("p[@role='status']", "Waiting for a second approver");
    browser.find("article", "Approved by bob. It runs when a second person");
    assert!(!is_refunded());

    browser.click("button", "Sign out");
    sign_in(&browser, "cleo");
    browser.click(approve, "Approve");
    browser.find("p[@role='status']", "Approved and executed");
    assert!(is_refunded());

    browser.click("a", "Audit");
    browser.find("p", "The chain is whole");
    browser.find("summary", "payment.refunded");
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_agents_proposal_is_approved_by_keyboard_and_every_page_fits_its_screen() {
    let browser = Chromium::start();
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    add_account(&desk, "ada", "admin");
    let reply = format!("<img src=x>{}", "w".repeat(200));
    let id = agent.propose("ticket_resolve", json!({ "ticket": "T-1016", "reply": reply }));

    browser.resize(390);
    browser.open(&server.url);
    sign_in(&browser, "ada");
    browser.find("ins", &reply);
    let focused = || browser.evaluate("document.activeElement.textContent");
    browser.press(TAB);
    assert_eq!(focused(), "Skip to the content");
    browser.press(ENTER);
    let reaches_approve = (0..15).any(|_| {
        browser.press(TAB);
        focused() == "Approve"
    });
    assert!(reaches_approve);
    browser.press(ENTER);
    browser.find("p[@role='status']", "Approved and executed");
    assert_eq!(agent.call("ticket_get", json!({ "ticket": "T-1016" }))["status"], "resolved");

    for command in ["run T-1001", "run T-1004", "run T-1009", "replay 2"] {
        desk.output(command, "");
    }
    let pages =
        format!("approvals approvals/{id} runs runs/1 runs/4 evals registry policies audit usage");
    for width in [390, 1280] {
        browser.resize(width);
        for page in pages.split(' ') {
            browser.open(&format!("{}/{page}", server.url));
            let used = browser.evaluate("document.documentElement.scrollWidth");
            assert!(used.as_u64() <= Some(width.into()), "/{page} takes {used} of {width}");
            assert_eq!(browser.evaluate(BROKEN_WORDS), json!([]), "/{page} at {width}");
        }
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_second_click_never_decides_another_action() {
    let browser = Chromium::start();
    let desk = Desk::on_sqlite();
    let (server, mut agent) = (Server::start(&desk, ""), Agent::start(&desk, ""));
    add_account(&desk, "ada", "approver");
    for ticket in 1001..1013 {
        agent.propose(
            "ticket_resolve",
            json!({ "ticket": format!("T-{ticket}"), "reply": "Done." }),
        );
    }
    browser.open(&server.url);
    sign_in(&browser, "ada");
    let clicks = [(1280, 0), (1280, 450), (1280, 2000), (390, 450)];
    for (done, (width, pause)) in clicks.into_iter().enumerate() {
        browser.resize(width);
        browser.open(&server.url);
        browser.click_twice("button", "Approve", pause);
        browser.find("p[@role='status']", "Approved and executed");
        let decided = desk.statuses().into_iter().filter(|status| status != "pending");
        assert_eq!(decided.count(), done + 1, "{pause} ms apart, at {width}");
    }
    browser.click_twice("a", "Next", 300);
    browser.click("article[.//a[contains(., 'T-1008')]]//button", "Reject");
    browser.find("p[@role='status']", "Rejected by ada");
    assert_eq!(desk.statuses().iter().filter(|status| *status == "pending").count(), 7);
}

#[test]
#[ignore = "needs Chromium"]
fn behind_a_tls_proxy_a_person_approves_and_the_cookie_never_travels_in_the_clear() {
    let browser = Chromium::start();
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "--allow-host desk.test");
    let address = format!("desk.test:{}/", proxy::start(&server, desk.home()));
    add_account(&desk, "ada", "approver");
    desk.plan("T-1006");

    browser.open(&format!("https://{address}"));
    sign_in(&browser, "ada");
    browser.click("button", "Approve");
    browser.find("p[@role='status']", "Approved and executed");
    let cookie = browser.cookies(&format!("https://{address}"))[0].take();
    assert_eq!([&cookie["secure"], &cookie["httpOnly"]], [true; 2]);
    assert_eq!(browser.cookies(&format!("http://{address}")), json!([]));
}
