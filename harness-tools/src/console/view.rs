//! Turns a page's data into HTML. Every value reaches it through [`escape`].

use std::io::{self, Write};

use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, Html, IntoResponse, Response};
use harness_core::text::digest;
use harness_measure::Page;
use harness_project::state::now;
use harness_store::accounts::Role;
use harness_store::{queue, random};
use jiff::Timestamp;
use serde_json::{Value as Json, json};
use tera::{Context, Kwargs, State, Tera, TeraResult};

use super::visit::{Body, Reply, Visit};

pub(super) const ICON: &str = include_str!("templates/icon.svg");
/// The count beside "Approvals" stops here.
const MOST_COUNTED: u32 = 100;

macro_rules! embedded {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("templates/", $name)))),+] };
}

const TEMPLATES: [(&str, &str); 17] = embedded! {
    "action.html", "approvals.html", "audit.html", "card.html", "eval.html", "evals.html",
    "layout.html", "parts.html", "plan.html", "policies.html", "problem.html", "registry.html", "run.html",
    "runs.html", "sign-in.html", "terms.html", "usage.html"
};

pub(super) struct Templates(Tera);

impl Templates {
    pub(super) fn new() -> Templates {
        let mut tera = Tera::new();
        tera.set_escape_fn(escape);
        tera.register_filter("ago", |time: i64, _: Kwargs, _: &State| ago(time));
        tera.register_filter("utc", |time: i64, _: Kwargs, _: &State| utc(time, "%FT%TZ"));
        tera.register_filter("date", |time: i64, _: Kwargs, _: &State| utc(time, "%F %R"));
        tera.register_filter("duration", |time: u64, _: Kwargs, _: &State| duration(time));
        tera.register_filter("dollars", |sum: f64, _: Kwargs, _: &State| dollars(sum));
        tera.register_filter("words", |name: &str, _: Kwargs, _: &State| name.replace('_', " "));
        tera.register_filter("query", |text: &str, _: Kwargs, _: &State| {
            String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()))
        });
        tera.global_context().insert("style_version", &digest(stylesheet().as_bytes()));
        tera.add_raw_templates(TEMPLATES).expect("tests load the embedded templates");
        Templates(tera)
    }
}

pub(super) fn stylesheet() -> String {
    [Page::STYLE, include_str!("templates/console.css")].concat()
}

pub(super) fn respond(visit: &Visit, Reply { status, body, cookie }: Reply) -> Response {
    let cookie = AppendHeaders(cookie.map(|cookie| (header::SET_COOKIE, cookie.header())));
    match body {
        Body::Redirect(address) => (status, cookie, [(header::LOCATION, address)]).into_response(),
        Body::Page(template, data) => match render(visit, template, data) {
            Ok(html) => (status, cookie, Html(html)).into_response(),
            Err(error) => {
                eprintln!("error: cannot draw {template}: {error}");
                StatusCode::INTERNAL_SERVER_ERROR.into_response()
            }
        },
    }
}

fn render(visit: &Visit, template: &str, mut data: Json) -> TeraResult<String> {
    let waiting = || visit.store().read(|db| queue::count_waiting(db, MOST_COUNTED)).ok();
    data["project"] = json!(visit.console.project);
    data["section"] = json!(visit.section());
    data["back"] = json!(visit.back());
    data["notice"] = json!(visit.field("notice"));
    data["form"] =
        json!({ "csrf": visit.cookie.form_token(), "here": visit.here(), "once": random::id() });
    data["me"] = json!(visit.account.as_ref().map(|account| json!({
        "name": account.name,
        "role": account.role,
        "is_approver": visit.has(Role::Approver),
        "is_admin": visit.has(Role::Admin),
        "waiting": waiting().unwrap_or_default(),
    })));
    visit.console.templates.0.render(template, &Context::from_serialize(&data)?)
}

/// Escapes HTML, and spells out the characters that hide or reorder what an approver reads.
fn escape(text: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut start = 0;
    for (at, hidden) in text.char_indices().filter(|(_, character)| is_hidden(*character)) {
        if !text[at..].starts_with("\r\n") {
            tera::escape_html(&text[start..at], out)?;
            write!(out, "{}", hidden.escape_unicode())?;
            start = at + hidden.len_utf8();
        }
    }
    tera::escape_html(&text[start..], out)
}

fn is_hidden(character: char) -> bool {
    harness_core::text::is_hidden(character) && !matches!(character, '\n' | '\t')
}

/// JSON for a person to read.
pub(super) fn pretty(value: &Json) -> String {
    format!("{value:#}")
}

/// The same for text that may be JSON.
pub(super) fn pretty_text(text: &str) -> String {
    serde_json::from_str(text).map_or_else(|_| text.to_owned(), |value| pretty(&value))
}

pub(super) fn utc(time: i64, format: &str) -> String {
    Timestamp::from_second(time).map_or(time.to_string(), |time| time.strftime(format).to_string())
}

fn ago(time: i64) -> String {
    match now().cast_signed().saturating_sub(time) / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..1440 => format!("{} h ago", minutes / 60),
        _ => utc(time, "%b %-d, %Y"),
    }
}

fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        _ => format!("{:.1} s", milliseconds as f64 / 1000.0),
    }
}

/// To a hundredth of a cent, unless the sum is whole cents.
fn dollars(sum: f64) -> String {
    let exact = format!("${sum:.4}");
    exact.strip_suffix("00").unwrap_or(&exact).to_owned()
}
