//! What a page is given, and what it gives back.

use std::collections::BTreeMap;
use std::fmt::Display;

use axum::http::StatusCode;
use axum::http::request::Parts;
use harness_core::finding::suggest;
use harness_core::keyword::Keyword;
use harness_core::text::digest;
use harness_store::accounts::{Account, Person, Role};
use harness_store::refusal::{Refusal, RefusalKind};
use harness_store::{Store, StoreError};
use serde_json::{Value as Json, json};

use super::sessions::Cookie;
use super::state::Console;

/// Fields of a query that report on the form that led there, which no link or form passes on.
const REPORTS: [&str; 2] = ["decided", "notice"];

/// One request.
pub(super) struct Visit<'a> {
    pub(super) console: &'a Console,
    pub(super) cookie: Cookie,
    pub(super) account: Option<Account>,
    /// Its path and query.
    pub(super) address: String,
    /// The `{id}` of its route.
    pub(super) id: String,
    pub(super) is_form: bool,
    /// A POST's form, or else the query.
    fields: BTreeMap<String, String>,
}

pub(super) type Answer = Result<Reply, Problem>;

pub(super) struct Reply {
    pub(super) status: StatusCode,
    pub(super) body: Body,
    pub(super) cookie: Option<Cookie>,
}

pub(super) enum Body {
    /// A template's name, and its data.
    Page(&'static str, Json),
    Redirect(String),
}

/// Why a request did nothing.
pub(super) struct Problem {
    status: StatusCode,
    message: String,
}

impl<'a> Visit<'a> {
    pub(super) fn new(console: &'a Console, head: &Parts, id: String, form: &[u8]) -> Visit<'a> {
        let query = head.uri.query().unwrap_or_default().as_bytes();
        let fields = form_urlencoded::parse(if head.method.is_safe() { query } else { form });
        Visit {
            console,
            cookie: Cookie::of(&head.headers),
            account: None,
            address: head.uri.path_and_query().map_or("/", |it| it.as_str()).to_owned(),
            id,
            is_form: !head.method.is_safe(),
            fields: fields.into_owned().collect(),
        }
    }

    pub(super) fn store(&self) -> &'a Store {
        self.console.store()
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.account.as_ref().is_some_and(|account| account.role >= role)
    }

    pub(super) fn person(&self) -> Result<Person, Problem> {
        let person = self.account.as_ref().map(|account| Person::signed_in(&account.name));
        person.ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, "nobody is signed in"))
    }

    /// Refuses NUL characters, which the store cannot hold.
    pub(super) fn check_text(&self) -> Result<(), Problem> {
        let has_nul = self.fields.values().chain([&self.id]).any(|text| text.contains('\0'));
        if has_nul { Err(Problem::invalid("text cannot hold a NUL character")) } else { Ok(()) }
    }

    /// An empty field counts as absent.
    pub(super) fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn keyword<K: Keyword>(&self, name: &str) -> Result<Option<K>, Problem> {
        let unknown = |word| format!("unknown `{name}`; help: {}", suggest(word, K::words()));
        let read = |word| K::from_word(word).ok_or_else(|| Problem::invalid(unknown(word)));
        self.field(name).map(read).transpose()
    }

    pub(super) fn parsed<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        let value = self.field(name).map(|text| text.trim().parse()).transpose();
        value.map_err(|_| Problem::invalid(format!("`{name}` cannot be read")))
    }

    /// The field `next`, if it is a page of this console.
    pub(super) fn next(&self) -> Option<&str> {
        // Browsers take `\` for `/`, and drop tabs and line breaks.
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        let is_local = |path: &&str| path.starts_with('/') && !path.starts_with("//");
        self.field("next").filter(is_local).filter(|path| path.bytes().all(is_plain))
    }

    /// The entry of the menu that it is under.
    pub(super) fn section(&self) -> &'static str {
        let first = self.address.split(['/', '?']).nth(1);
        let others = ["runs", "evals", "registry", "policies", "audit", "usage"];
        others.into_iter().find(|name| first == Some(name)).unwrap_or("approvals")
    }

    /// The page that a form was on, or else the first of its section.
    pub(super) fn back(&self) -> String {
        self.next().map_or_else(|| format!("/{}", self.section()), str::to_owned)
    }

    /// The page to which the forms of the reply come back.
    pub(super) fn here(&self) -> String {
        if self.is_form { self.back() } else { self.page(self.field("before")) }
    }

    /// The same for two sendings of one form, and for no others.
    pub(super) fn form_digest(&self) -> String {
        digest(json!([self.address, self.fields]).to_string().as_bytes())
    }

    /// Cuts a list that was asked for one row more than `size`, and links to the pages around it.
    pub(super) fn pager<T>(
        &self,
        rows: &mut Vec<T>,
        size: u32,
        key: impl Fn(&T) -> String,
    ) -> Json {
        let has_more = rows.len() > size as usize;
        rows.truncate(size as usize);
        json!({
            "newest": self.field("before").map(|_| self.page(None)),
            "older": rows.last().filter(|_| has_more).map(|last| self.page(Some(&key(last)))),
        })
    }

    /// This list with its filters, from the row after `before`.
    fn page(&self, before: Option<&str>) -> String {
        let path = self.address.split('?').next().unwrap_or_default();
        let names = self.fields.keys().map(String::as_str);
        let kept = names.filter(|name| *name != "before" && !REPORTS.contains(name));
        link(path, kept.map(|name| (name, self.field(name))).chain([("before", before)]))
    }
}

/// `path`, with each field that has a value as its query.
pub(super) fn link<'a>(
    path: &str,
    fields: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
) -> String {
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// `address` without its fragment, and with one more field in its query.
pub(super) fn with_field(address: &str, name: &str, value: &str) -> String {
    let page = address.split('#').next().unwrap_or_default();
    let field = form_urlencoded::Serializer::new(String::new()).append_pair(name, value).finish();
    format!("{page}{}{field}", if page.contains('?') { '&' } else { '?' })
}

impl Reply {
    pub(super) fn page(template: &'static str, data: Json) -> Reply {
        Reply { status: StatusCode::OK, body: Body::Page(template, data), cookie: None }
    }

    pub(super) fn redirect(address: String) -> Reply {
        Reply { status: StatusCode::SEE_OTHER, body: Body::Redirect(address), cookie: None }
    }
}

impl Problem {
    pub(super) fn new(status: StatusCode, message: impl Display) -> Problem {
        Problem { status, message: message.to_string() }
    }

    pub(super) fn invalid(message: impl Display) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, message)
    }

    pub(super) fn missing(what: &str) -> Problem {
        Problem::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    /// The error is logged and not shown, since it may name a path and the visitor may not be signed in.
    fn of_the_database(error: impl Display) -> Problem {
        eprintln!("error: {error}");
        let message =
            "the database failed; help: try again, or ask whoever runs this server to read its log";
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }
}

impl From<Problem> for Reply {
    fn from(Problem { status, message }: Problem) -> Reply {
        let (cause, help) = message.split_once("; help: ").unwrap_or((&message, ""));
        let data = json!({ "status": status.as_u16(), "cause": cause, "help": help });
        Reply { status, ..Reply::page("problem.html", data) }
    }
}

/// A refusal's own help is for a terminal, so it is replaced with what can be done in the console.
impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Problem {
        let (status, help) = match refusal.kind {
            RefusalKind::Invalid => return Problem::invalid(refusal),
            RefusalKind::Store => return Problem::of_the_database(refusal),
            RefusalKind::NotFound => (StatusCode::NOT_FOUND, ""),
            RefusalKind::Forbidden => (StatusCode::FORBIDDEN, "leave it to someone else"),
            RefusalKind::Decided | RefusalKind::Outdated => (StatusCode::CONFLICT, ""),
            RefusalKind::Altered => (StatusCode::CONFLICT, "show an admin the Audit page"),
            RefusalKind::Disabled => {
                (StatusCode::CONFLICT, "an admin can enable it under Policies")
            }
            RefusalKind::Conflicts => (StatusCode::CONFLICT, "it can only be rejected"),
            RefusalKind::OutOfTurn => (StatusCode::CONFLICT, "decide that step first"),
            RefusalKind::MissingTool => (StatusCode::CONFLICT, "reject it, or use a newer server"),
        };
        let message = refusal.to_string();
        let cause = message.rsplit_once("; help: ").map_or(message.as_str(), |(cause, _)| cause);
        Problem::new(status, format!("{cause}; help: {help}"))
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Problem {
        Problem::of_the_database(error)
    }
}
