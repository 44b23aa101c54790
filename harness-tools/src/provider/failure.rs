//! Why an attempt failed, and whether to make another. The rules are those of both vendors' own clients.

use std::time::Duration;

use harness_core::text::{one_line, shorten};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::{HeaderMap, StatusCode};

use super::Complaint;
use crate::runs::FallbackReason;

const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_MESSAGE: usize = 400;
const NOT_FOUND_HELP: &str =
    "; help: check HARNESS_MODEL and the base URL, which for `openai` mostly ends in `/v1`";
const WORKSPACE_HELP: &str = "; help: set ANTHROPIC_WORKSPACE_ID";
/// Billing errors. They have status 429, but retrying does not help.
const OUT_OF_MONEY: [&str; 7] = [
    "billing_not_active",
    "credit_balance_exhausted",
    "enforced_spend_limit_reached",
    "insufficient_quota",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
];

/// An attempt that gave no reply.
#[derive(Debug, Clone)]
pub struct Failure {
    /// A timeout, or a provider's error.
    pub reason: FallbackReason,
    /// What happened. It holds neither the key nor the address.
    pub message: String,
    /// Whether the provider may have done the work, and so may bill it.
    pub may_be_billed: bool,
    /// The fault that the provider found with the request itself.
    pub(super) complaint: Option<Complaint>,
    retry: Retry,
}

#[derive(Debug, Clone, Copy)]
enum Retry {
    Never,
    Backoff,
    After(Duration),
    /// At once, with a request that the server should like better.
    Rephrased,
}

impl Failure {
    /// How long to wait before the next attempt, after `retries` earlier retries; `None` to give up.
    pub fn pause(&self, retries: u32) -> Option<Duration> {
        match self.retry {
            Retry::Rephrased => Some(Duration::ZERO),
            _ if retries >= RETRIES => None,
            Retry::Never => None,
            Retry::After(pause) => Some(pause),
            // The jitter keeps runs that failed together from retrying together.
            Retry::Backoff => {
                Some((FIRST_PAUSE * (1 << retries)).mul_f64(1.0 - fastrand::f64() / 4.0))
            }
        }
    }

    /// Whether the next attempt is another request, and so uses up no retry.
    pub fn is_rephrased(&self) -> bool {
        matches!(self.retry, Retry::Rephrased)
    }

    pub(super) fn new(reason: FallbackReason, message: &str) -> Failure {
        let message = one_line(&shorten(message, LONGEST_MESSAGE));
        Failure { reason, message, may_be_billed: true, complaint: None, retry: Retry::Never }
    }

    pub(super) fn rephrased(self) -> Failure {
        Failure { retry: Retry::Rephrased, ..self }
    }

    /// The provider answered, but not with success.
    pub(super) fn of_status(status: StatusCode, headers: &HeaderMap, body: &str) -> Failure {
        let error = serde_json::from_str::<Value>(body).unwrap_or_default()["error"].clone();
        let codes = [&error["details"]["error_code"], &error["code"], &error["type"]];
        let codes = Vec::from_iter(codes.into_iter().filter_map(Value::as_str));
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let is_transient = match header("x-should-retry") {
            _ if codes.iter().any(|code| OUT_OF_MONEY.contains(code)) => false,
            Some("true") => true,
            Some("false") => false,
            _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
        };
        let retry = match asked_pause(header("retry-after-ms"), header("retry-after")) {
            _ if !is_transient => Retry::Never,
            Some(pause) => Retry::After(pause),
            None => Retry::Backoff,
        };
        let explanation = match error["message"].as_str().or(error.as_str()) {
            _ if status.is_redirection() => {
                "redirects are not followed; help: correct the base URL"
            }
            message => message.unwrap_or(body),
        };
        let code = codes.first().map(|code| format!(" {code}")).unwrap_or_default();
        let help = match status {
            StatusCode::NOT_FOUND => NOT_FOUND_HELP,
            _ if explanation.contains("anthropic-workspace-id") => WORKSPACE_HELP,
            _ => "",
        };
        let parameter = error["param"].as_str().unwrap_or_default();
        let complaint = match status.as_u16() {
            // OpenAI gives a 404 for an unknown model too, and for one that needs another API.
            404 | 405 | 501 if parameter != "model" && !codes.contains(&"model_not_found") => {
                Some(Complaint::NoSuchPath)
            }
            400 | 404 | 422 => {
                let words = shorten(explanation, LONGEST_MESSAGE);
                Some(Complaint::Says(format!("{words} `{parameter}`")))
            }
            _ => None,
        };
        let explanation = shorten(explanation, LONGEST_MESSAGE - 2 * help.len());
        let message = format!("HTTP {}{code}: {explanation}{help}", status.as_u16());
        // A gateway that gave up waiting has not stopped the model behind it.
        let may_be_billed = status == StatusCode::GATEWAY_TIMEOUT;
        let failure = Failure::new(FallbackReason::ProviderError, &message);
        Failure { may_be_billed, complaint, retry, ..failure }
    }

    /// No whole answer came.
    pub(super) fn of_transport(error: &ureq::Error) -> Failure {
        use std::io::ErrorKind::{
            ConnectionRefused, HostUnreachable, NetworkUnreachable, TimedOut,
        };

        use ureq::Error::{BodyExceedsLimit, ConnectionFailed, HostNotFound, Io, Rustls, Timeout};

        let failure = Failure::new(FallbackReason::ProviderError, &format!("no answer: {error}"));
        let cause = if let Io(cause) = error { Some(cause.kind()) } else { None };
        match (error, cause) {
            (Timeout(_), _) | (_, Some(TimedOut)) => Failure::timeout(),
            (BodyExceedsLimit(_), _) => failure,
            (Rustls(_), _) => Failure { may_be_billed: false, ..failure },
            (HostNotFound | ConnectionFailed, _)
            | (_, Some(ConnectionRefused | HostUnreachable | NetworkUnreachable)) => {
                Failure { may_be_billed: false, retry: Retry::Backoff, ..failure }
            }
            _ => Failure { retry: Retry::Backoff, ..failure },
        }
    }

    fn timeout() -> Failure {
        Failure::new(FallbackReason::Timeout, "the model did not answer in time")
    }
}

/// `retry-after` is seconds or a date.
fn asked_pause(milliseconds: Option<&str>, after: Option<&str>) -> Option<Duration> {
    let number = |text: Option<&str>| text?.trim().parse::<f64>().ok().filter(|it| *it >= 0.0);
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(after?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64().max(0.0))
    };
    let seconds =
        number(milliseconds).map(|it| it / 1000.0).or(number(after)).or_else(until_date)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
