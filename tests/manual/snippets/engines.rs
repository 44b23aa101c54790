//! The intake and the diagnoser of `docs/reference/engines.md`.

use harness::engine::{Diagnosis, Inquiry, Intake, Triage};
use harness::tools::{Context, Error, Fixture};
use serde_json::{Value, json};

use super::tools::Ticket;

#[harness::intake(priorities = ["normal", "urgent"], resolve = "ticket_resolve", escalate = "support_ticket_escalate")]
impl Intake for Ticket {
    fn load(input: &str, context: &Context) -> Result<Option<Ticket>, Error> {
        context.query_one("SELECT * FROM ticket WHERE id = $1", [input])
    }

    fn scope(&self) -> Value {
        json!({ "ticket": self.id, "organisation": self.organisation })
    }

    fn triage(&self) -> Option<Triage> {
        self.body.contains("charged").then(|| Triage::new("billing").priority("normal"))
    }

    fn resolve(&self, reply: &str) -> Value {
        json!({ "ticket": self.id, "reply": reply })
    }

    fn escalate(&self, _category: Option<&str>, reason: &str) -> Value {
        json!({ "ticket": self.id, "team": "finance", "reason": reason })
    }
}

#[harness::diagnoser(skill = "billing")]
fn billing(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let organisation = &ticket.organisation;
    let payments: Vec<Payment> =
        inquiry.read("payment_list", json!({ "organisation": organisation }))?;
    let Some(later) = duplicate(&payments) else {
        return Ok(Diagnosis::unsure("No invoice was paid twice."));
    };
    Ok(Diagnosis::new("We are refunding the later payment.")
        .cause("duplicate_charge")
        .propose("payment_refund", json!({ "organisation": organisation, "payment": later.id })))
}

#[derive(serde::Deserialize)]
struct Payment {
    id: String,
    invoice: String,
}

fn duplicate(newest_first: &[Payment]) -> Option<&Payment> {
    newest_first.windows(2).find(|pair| pair[0].invoice == pair[1].invoice)?.first()
}

#[test]
fn the_intake_loads_bounds_and_sorts_a_ticket() -> Result<(), Error> {
    let ticket = Fixture::at(0)?.read(|context| Ticket::load("T-1", context))?.unwrap();
    assert_eq!(ticket.scope(), json!({ "ticket": "T-1", "organisation": "acme" }));
    assert!(ticket.triage().is_some());
    Ok(())
}
