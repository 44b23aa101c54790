//! Signing in, and every way in which a session ends.

use super::server::{PASSWORD, Server, add_account};
use crate::desk::Desk;

#[test]
fn the_sign_in_page_says_how_to_add_the_first_account() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    server.stranger().get("/sign-in").says("harness accounts add NAME --role admin");
    add_account(&desk, "ada", "viewer");
    server.stranger().get("/sign-in").never_says("harness accounts add");
}

#[test]
fn signing_in_gives_a_new_cookie_and_leads_only_to_our_own_pages() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    add_account(&desk, "ada", "viewer");
    let stranger = server.stranger();
    let form = format!("csrf={}&name=Ada&password={PASSWORD}", stranger.token);
    let page = stranger.post("/sign-in", &format!("{form}&next=/runs%3Fstatus%3Dfailed"));
    assert_eq!(page.header("location"), "/runs?status=failed");
    assert!(page.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));
    assert_ne!(page.cookie(), stranger.cookie);
    stranger.get("/runs").expect(303);

    let over_tls = server.url.replace("http:", "https:");
    let page = stranger.send("POST", "/sign-in", &[("origin", &over_tls)], &form);
    assert!(page.header("set-cookie").ends_with("; Secure"));
    let page = stranger.send("GET", "/sign-in", &[("x-forwarded-proto", "https")], "");
    assert!(page.header("set-cookie").ends_with("; Secure"));

    let ada = server.sign_in("ada");
    for next in ["https://example.com", "//example.com", "/%5Cexample.com", "/%09/example.com"] {
        assert_eq!(ada.get(&format!("/sign-in?next={next}")).header("location"), "/approvals");
    }
}

#[test]
fn a_session_is_shared_by_servers_and_ends_with_a_sign_out_a_new_password_or_its_account() {
    for desk in Desk::each() {
        let (server, other) = (Server::start(&desk, ""), Server::start(&desk, ""));
        let (first, second) = (server.person(&desk, "viewer"), server.sign_in("viewer"));
        let mut moved = other.stranger();
        moved
            .cookie
            .replace_range(moved.cookie.len() - 64.., &first.cookie[first.cookie.len() - 64..]);
        moved.get("/runs").expect(200);

        first.post("/sign-out", "").expect(303);
        first.get("/runs").expect(303);
        moved.get("/runs").expect(303);
        second.get("/runs").expect(200);

        desk.output("accounts set viewer --password", PASSWORD);
        second.get("/runs").expect(303);

        let third = server.sign_in("viewer");
        desk.output("accounts remove viewer", "");
        add_account(&desk, "viewer", "admin");
        third.get("/runs").expect(303);
    }
}

#[test]
fn a_session_is_stored_as_a_hash_and_expires() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    let (viewer, database) = (server.person(&desk, "viewer"), desk.sqlite());
    let stored: String =
        database.query_row("SELECT hash FROM harness_sessions", (), |row| row.get(0)).unwrap();
    assert!(!viewer.cookie.contains(&stored));
    database.execute("UPDATE harness_sessions SET expires = expires - 11 * 3600", ()).unwrap();
    viewer.get("/runs").expect(200);
    database.execute("UPDATE harness_sessions SET expires = expires - 3600", ()).unwrap();
    viewer.get("/runs").expect(303);
}

#[test]
fn guessing_is_throttled_whether_or_not_the_account_exists() {
    let desk = Desk::on_sqlite();
    let server = Server::start(&desk, "");
    add_account(&desk, "ada", "viewer");
    let stranger = server.stranger();
    for name in ["ada", "nobody"] {
        let attempt =
            |password| stranger.post("/sign-in", &format!("name={name}&password={password}"));
        (0..5).for_each(|_| drop(attempt("a-guess").expect(401).never_says("a-guess")));
        attempt(PASSWORD).expect(429);
    }
}
