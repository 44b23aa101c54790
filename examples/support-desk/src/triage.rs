//! How `harness run T-1004` loads a ticket, sorts it and closes it.

use harness::engine::{Intake, Triage};
use harness::tools::{Context, Error};
use serde_json::{Value, json};

use crate::tickets::{self, Team, Ticket};

/// The words that point to each category.
const SIGNS: [(&str, &[&str]); 4] = [
    (
        "sign_in",
        &["sign in", "signed out", "log in", "login", "password", "invitation", "locked out"],
    ),
    ("billing", &["billing", "charge", "invoice", "payment", "refund"]),
    ("integrations", &["webhook", "endpoint", "integration"]),
    ("data_export", &["export", "download", "csv"]),
];
const QUESTIONS: [&str; 5] = ["how do ", "how can ", "can a ", "can i ", "is there a way"];
const PRESSING: [&str; 3] = ["urgent", "asap", "emergency"];

#[harness::intake(
    priorities = ["low", "normal", "urgent"],
    resolve = "ticket_resolve",
    escalate = "support_ticket_escalate"
)]
impl Intake for Ticket {
    fn load(input: &str, context: &Context) -> Result<Option<Ticket>, Error> {
        let number = input.trim_start_matches(['T', 't', '-', '#']);
        if number.parse::<u64>().is_err() {
            return Ok(None);
        }
        tickets::find(&format!("T-{number}"), context).map(Some)
    }

    fn scope(&self) -> Value {
        json!({ "ticket": self.id, "organisation": self.organisation, "email": self.requester })
    }

    fn triage(&self) -> Option<Triage> {
        let (subject, body) = (self.subject.to_lowercase(), self.body.to_lowercase());
        let score = |signs: &[&str]| {
            let hits = |text: &str| signs.iter().filter(|sign| text.contains(*sign)).count();
            2 * hits(&subject) + hits(&body)
        };
        let (category, priority) = match SIGNS.iter().max_by_key(|(_, signs)| score(signs)) {
            Some((category, signs)) if score(signs) > 0 => (*category, "normal"),
            _ if score(&QUESTIONS) > 0 => ("how_to", "low"),
            _ => return None,
        };
        Some(Triage::new(category).priority(if score(&PRESSING) > 0 { "urgent" } else { priority }))
    }

    fn resolve(&self, reply: &str) -> Value {
        json!({ "ticket": self.id, "reply": reply })
    }

    fn escalate(&self, category: Option<&str>, reason: &str) -> Value {
        let team = match category {
            Some("billing") => Team::Finance,
            Some("integrations" | "data_export") => Team::Engineering,
            _ => Team::SecondLine,
        };
        json!({ "ticket": self.id, "team": team, "reason": reason })
    }
}
