//! Signing in and out.

use axum::http::StatusCode;
use harness_project::state::now;
use serde_json::json;

use crate::console::state::FIRST_ACCOUNT;
use crate::console::throttle::Attempt;
use crate::console::visit::{Answer, Reply, Visit};

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    if visit.account.is_some() {
        Ok(redirect_to_next(visit))
    } else {
        form(visit, StatusCode::OK, None)
    }
}

pub(in crate::console) fn submit(visit: &Visit) -> Answer {
    let name = visit.field("name").unwrap_or_default().trim().to_lowercase();
    let password = visit.field("password").unwrap_or_default();
    let check = || visit.cookie.sign_in(visit.store(), &name, password);
    let (status, error) = match visit.console.throttle.attempt(&name, now(), check)? {
        Attempt::Right(cookie) => {
            return Ok(Reply { cookie: Some(cookie), ..redirect_to_next(visit) });
        }
        Attempt::Wrong => (StatusCode::UNAUTHORIZED, "That account or password is wrong."),
        Attempt::TooSoon => (StatusCode::TOO_MANY_REQUESTS, "Too many tries. Wait a minute."),
    };
    form(visit, status, Some(error))
}

/// The form's token is not the cookie's. On a second click, the first has already replaced that cookie.
pub(in crate::console) fn outdated(visit: &Visit) -> Answer {
    if visit.account.is_some() {
        Ok(redirect_to_next(visit))
    } else {
        form(visit, StatusCode::FORBIDDEN, Some("This page was out of date. Sign in again."))
    }
}

pub(in crate::console) fn sign_out(visit: &Visit) -> Answer {
    visit.store().write(|db| visit.cookie.sign_out(db))?;
    Ok(Reply::redirect("/sign-in".to_owned()))
}

fn form(visit: &Visit, status: StatusCode, error: Option<&str>) -> Answer {
    let data = json!({
        "error": error,
        "name": visit.field("name").unwrap_or_default(),
        "next": visit.next().unwrap_or_default(),
        "is_unsent": visit.next().is_some_and(|next| next.contains("notice=unsent")),
        "first_account": (!visit.console.has_people()?).then_some(FIRST_ACCOUNT),
    });
    Ok(Reply { status, cookie: Some(visit.cookie.clone()), ..Reply::page("sign-in.html", data) })
}

fn redirect_to_next(visit: &Visit) -> Reply {
    Reply::redirect(visit.next().unwrap_or("/approvals").to_owned())
}
