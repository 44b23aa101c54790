//! The routes, the role that each requires, and the checks that run before every page.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{RawPathParams, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use harness_store::accounts::Role;

use super::pages::{approvals, audit, decisions, evals, policies, registry, runs, sign_in, usage};
use super::state::Console;
use super::view;
use super::visit::{Answer, Problem, Reply, Visit, link, with_field};

const LARGEST_FORM: usize = 64 << 10;
const FORM_TIMEOUT: Duration = Duration::from_secs(30);

const GET: MethodFilter = MethodFilter::GET;
const POST: MethodFilter = MethodFilter::POST;
const ANYONE: Option<Role> = None;
const VIEWER: Option<Role> = Some(Role::Viewer);
const APPROVER: Option<Role> = Some(Role::Approver);
const ADMIN: Option<Role> = Some(Role::Admin);

type Page = fn(&Visit) -> Answer;

const ROUTES: &[(MethodFilter, &str, Option<Role>, Page)] = &[
    (GET, "/sign-in", ANYONE, sign_in::show),
    (POST, "/sign-in", ANYONE, sign_in::submit),
    (POST, "/sign-out", VIEWER, sign_in::sign_out),
    (GET, "/", VIEWER, approvals::list),
    (GET, "/approvals", VIEWER, approvals::list),
    (GET, "/approvals/{id}", VIEWER, approvals::show),
    (POST, "/approvals/{id}/approve", APPROVER, decisions::approve),
    (POST, "/approvals/{id}/reject", APPROVER, decisions::reject),
    (POST, "/approvals/{id}/settle", APPROVER, decisions::settle),
    (GET, "/runs", VIEWER, runs::list),
    (POST, "/runs", APPROVER, runs::start),
    (GET, "/runs/{id}", VIEWER, runs::show),
    (POST, "/runs/{id}/replay", APPROVER, runs::replay),
    (GET, "/evals", VIEWER, evals::list),
    (POST, "/evals", APPROVER, evals::start),
    (GET, "/evals/{id}", VIEWER, evals::show),
    (GET, "/registry", VIEWER, registry::show),
    (GET, "/policies", VIEWER, policies::list),
    (POST, "/policies", ADMIN, policies::set_all),
    (POST, "/policies/{id}", ADMIN, policies::set_one),
    (GET, "/audit", VIEWER, audit::list),
    (GET, "/usage", VIEWER, usage::show),
];

pub(super) fn router(console: Arc<Console>) -> Router {
    let mut router = Router::new()
        .route("/console.css", get(async || asset("text/css; charset=utf-8", view::stylesheet())))
        .route("/icon.svg", get(async || asset("image/svg+xml", view::ICON.to_owned())));
    for &(method, path, role, page) in ROUTES {
        let handler = move |State(console), parameters: RawPathParams, request: Request| {
            let id = parameters.iter().next().map(|(_, id)| id.to_owned());
            answer(console, request, id.unwrap_or_default(), role, page)
        };
        router = router.route(path, on(method, handler));
    }
    let missing = |State(console), request: Request| {
        answer(console, request, String::new(), VIEWER, |_| Err(Problem::missing("page")))
    };
    router.fallback(missing).with_state(console)
}

/// Its address holds a digest of the stylesheet, so a browser may keep it.
fn asset(kind: &'static str, text: String) -> Response {
    ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=86400")], text).into_response()
}

async fn answer(
    console: Arc<Console>,
    request: Request,
    id: String,
    role: Option<Role>,
    page: Page,
) -> Response {
    let (head, body) = request.into_parts();
    let form = match tokio::time::timeout(FORM_TIMEOUT, to_bytes(body, LARGEST_FORM)).await {
        Ok(Ok(form)) => form,
        Ok(Err(_)) => {
            return (StatusCode::PAYLOAD_TOO_LARGE, "a form may take 64 KiB\n").into_response();
        }
        Err(_) => return StatusCode::REQUEST_TIMEOUT.into_response(),
    };
    let work = move || {
        let mut visit = Visit::new(&console, &head, id, &form);
        let answer = admit(&mut visit, role, page);
        view::respond(&visit, answer.unwrap_or_else(Reply::from))
    };
    let response = tokio::task::spawn_blocking(work).await;
    response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn admit(visit: &mut Visit, role: Option<Role>, page: Page) -> Answer {
    visit.account = visit.store().read(|db| visit.cookie.account(db))?;
    visit.check_text()?;
    if role.is_some() && visit.account.is_none() {
        return Ok(Reply::redirect(link("/sign-in", [("next", after_sign_in(visit).as_deref())])));
    }
    if visit.is_form && !visit.cookie.matches_form_token(visit.field("csrf").unwrap_or_default()) {
        if role == ANYONE {
            return sign_in::outdated(visit);
        }
        let message = "this form is out of date; help: go back, reload the page and send it again";
        return Err(Problem::new(StatusCode::FORBIDDEN, message));
    }
    match role {
        Some(role) if !visit.has(role) => {
            let message = format!("this takes the role `{role}`; help: ask an admin for it");
            Err(Problem::new(StatusCode::FORBIDDEN, message))
        }
        _ => page(visit),
    }
}

/// Where to go on. A form is not kept, so that is the page which had it, and that says so.
fn after_sign_in(visit: &Visit) -> Option<String> {
    if !visit.is_form {
        return Some(visit.address.clone());
    }
    let is_decision = visit.address.starts_with("/approvals/");
    let card = if is_decision { format!("#action-{}", visit.id) } else { String::new() };
    (visit.address != "/sign-out").then(|| with_field(&visit.back(), "notice", "unsent") + &card)
}
