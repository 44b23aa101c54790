//! A policy's result, and how the results of all policies combine into one reply.

use harness_adapters::port::{CallOutcome, Reply, Rewrite};
use harness_project::error::EnforcementError;
use harness_project::state::log::LoggedDecision;

/// What a policy says of an event. On an error the hook fails closed.
pub(crate) type Opinions = Result<Vec<Opinion>, EnforcementError>;

/// What one policy says of one event.
#[derive(Debug, Clone)]
pub(crate) struct Opinion {
    /// The policy's name, or the rule's key. It is logged, so it holds nothing from the payload.
    pub(crate) source: String,
    /// Why, for the log: figures and our own words only.
    pub(crate) cause: Option<String>,
    pub(crate) ruling: Ruling,
}

#[derive(Debug, Clone)]
pub(crate) enum Ruling {
    /// Refuse the call, or block the stop.
    Deny(String),
    /// Put the call to the user.
    Ask(String),
    /// Tell the model.
    Context(String),
    /// Tell the user.
    Notice(String),
    /// Change the call.
    Rewrite(Rewrite),
    /// Only log it.
    Logged,
}

impl Ruling {
    pub(crate) fn by(self, source: impl Into<String>) -> Opinion {
        Opinion { source: source.into(), cause: None, ruling: self }
    }
}

impl Opinion {
    pub(crate) fn because(self, cause: impl Into<String>) -> Opinion {
        Opinion { cause: Some(cause.into()), ..self }
    }

    /// Whether it would keep a call from running, or an agent from stopping.
    pub(crate) fn blocks(&self) -> bool {
        matches!(self.ruling, Ruling::Deny(_) | Ruling::Ask(_))
    }

    /// A key that is equal when two hook processes reach the same opinion.
    pub(crate) fn identity(&self) -> String {
        serde_json::json!([self.to_logged(), self.words()]).to_string()
    }

    /// What the model or the user is told.
    pub(crate) fn words(&self) -> &str {
        match &self.ruling {
            Ruling::Deny(words)
            | Ruling::Ask(words)
            | Ruling::Context(words)
            | Ruling::Notice(words) => words,
            Ruling::Rewrite(_) | Ruling::Logged => "",
        }
    }

    pub(crate) fn to_logged(&self) -> LoggedDecision {
        let ruling = match self.ruling {
            Ruling::Deny(_) => "deny",
            Ruling::Ask(_) => "ask",
            Ruling::Context(_) => "context",
            Ruling::Notice(_) => "notice",
            Ruling::Rewrite(_) => "rewrite",
            Ruling::Logged => "note",
        };
        LoggedDecision {
            source: self.source.clone(),
            ruling: ruling.to_owned(),
            cause: self.cause.clone(),
        }
    }
}

/// Combines opinions into a reply. A denial overrides a question, and the reply lists every reason
/// of the winning kind in order. Rewrites merge by field, where the first wins, and apply only if
/// nothing blocks the call.
pub(crate) fn combine(opinions: &[Opinion]) -> Reply {
    let (mut denials, mut questions, mut context, mut notices) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut rewrite: Option<Rewrite> = None;
    for opinion in opinions {
        match &opinion.ruling {
            Ruling::Deny(reason) => denials.push(reason.as_str()),
            Ruling::Ask(reason) => questions.push(reason.as_str()),
            Ruling::Context(text) => context.push(text.as_str()),
            Ruling::Notice(text) => notices.push(text.as_str()),
            Ruling::Logged => {}
            Ruling::Rewrite(later) => {
                let (first, later) = (rewrite.unwrap_or_default(), later.clone());
                rewrite = Some(Rewrite {
                    command: first.command.or(later.command),
                    role: first.role.or(later.role),
                    model: first.model.or(later.model),
                    brief: first.brief.or(later.brief),
                });
            }
        }
    }
    let joined = |mut texts: Vec<&str>| {
        texts.dedup();
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    };
    let decision = joined(denials)
        .map(CallOutcome::Deny)
        .or_else(|| joined(questions).map(CallOutcome::Ask))
        .unwrap_or_default();
    let rewrite = rewrite.filter(|_| decision == CallOutcome::Silent);
    Reply { decision, context: joined(context), notice: joined(notices), rewrite }
}
