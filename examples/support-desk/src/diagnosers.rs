//! The rules for each category of ticket. They decide on the data, never on what a ticket claims.

use harness::engine::{Diagnosis, Inquiry};
use harness::tools::Error;
use serde_json::json;

use crate::billing::Payment;
use crate::exports::Export;
use crate::knowledge::Article;
use crate::sign_in::Member;
use crate::tickets::Ticket;
use crate::webhooks::Webhook;

/// An export that has run for this many hours has hung.
const LONGEST_EXPORT: i64 = 2;
/// An article with a lower score only shares a word or two with the question.
const CONVINCING: usize = 6;

#[harness::diagnoser(skill = "sign-in")]
fn sign_in(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let account = json!({ "organisation": ticket.organisation, "email": ticket.requester });
    let member: Member = inquiry.read("member_get", account.clone())?;
    Ok(match member.status.as_str() {
        "locked" => Diagnosis::new("Wrong passwords had locked your account. It is unlocked now.")
            .cause("account_locked")
            .propose("member_unlock", account),
        "invited" if member.has_invite_expired => {
            Diagnosis::new("Your invitation had expired. A new one is on its way.")
                .cause("invite_expired")
                .propose("invite_resend", account)
        }
        status => Diagnosis::unsure(format!("The account is {status}, which explains nothing.")),
    })
}

#[harness::diagnoser(skill = "billing")]
fn billing(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let organisation = &ticket.organisation;
    let payments: Vec<Payment> =
        inquiry.read("payment_list", json!({ "organisation": organisation }))?;
    let paid = Vec::from_iter(payments.iter().filter(|payment| payment.status == "paid"));
    let repeats = |later: &Payment, earlier: &Payment| {
        (&later.invoice, later.cents) == (&earlier.invoice, earlier.cents)
    };
    let duplicates = paid
        .iter()
        .enumerate()
        .filter(|(index, later)| paid[index + 1..].iter().any(|earlier| repeats(later, earlier)));
    let failure = payments.first().and_then(|latest| latest.failure.as_deref());
    Ok(match Vec::from_iter(duplicates)[..] {
        [(_, Payment { id, invoice, .. })] => {
            Diagnosis::new(format!("{invoice} was paid twice. We are refunding the later payment."))
                .cause("duplicate_charge")
                .propose("payment_refund", json!({ "organisation": organisation, "payment": id }))
        }
        [] if failure == Some("card_expired") => {
            Diagnosis::new(advice("Your card has expired.", "expired card", inquiry)?)
                .cause("card_expired")
        }
        [] => Diagnosis::unsure("No invoice was paid twice, and no card has expired."),
        _ => {
            Diagnosis::unsure("Several payments are duplicates, so finance should check them all.")
        }
    })
}

#[harness::diagnoser(skill = "integrations")]
fn integrations(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let organisation = &ticket.organisation;
    let mut webhooks: Vec<Webhook> =
        inquiry.read("webhook_list", json!({ "organisation": organisation }))?;
    webhooks.retain(|webhook| !webhook.is_enabled || webhook.failures > 0);
    Ok(match &webhooks[..] {
        [Webhook { id, is_enabled: false, last_status: 200..300, .. }] => {
            Diagnosis::new("Failed deliveries had paused your webhook. They are resuming.")
                .cause("webhook_paused")
                .propose("webhook_enable", json!({ "organisation": organisation, "webhook": id }))
        }
        [Webhook { last_status: status @ (401 | 403), .. }] => {
            let finding = format!("Our deliveries get a {status}.");
            Diagnosis::new(advice(&finding, "webhook 401 signature", inquiry)?)
                .cause("signature_refused")
        }
        [] => Diagnosis::unsure("No webhook is paused or failing."),
        _ => Diagnosis::unsure("The webhooks fail in a way that support cannot mend."),
    })
}

#[harness::diagnoser(skill = "data-export")]
fn data_export(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let organisation = &ticket.organisation;
    let exports: Vec<Export> =
        inquiry.read("export_list", json!({ "organisation": organisation }))?;
    let Some(newest) = exports.first() else { return Ok(Diagnosis::unsure("There is no export.")) };
    let export = json!({ "organisation": organisation, "export": newest.id });
    Ok(match (newest.status.as_str(), newest.failure.as_deref()) {
        ("running", _) if newest.hours_since_start >= LONGEST_EXPORT => {
            Diagnosis::new("Your export had hung. We have started it afresh.")
                .cause("export_hung")
                .propose("export_restart", export)
        }
        ("done", _) if newest.has_link_expired => {
            Diagnosis::new("The link had expired. It now works for another seven days.")
                .cause("link_expired")
                .propose("export_link_renew", export)
        }
        ("failed", Some("too_large")) => {
            let reply = advice("Your export is too large.", "split large export", inquiry)?;
            Diagnosis::new(reply).cause("export_too_large")
        }
        (status, _) => {
            Diagnosis::unsure(format!("The newest export is {status}, with no known fault."))
        }
    })
}

#[harness::diagnoser(skill = "how-to")]
fn how_to(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
    let query = String::from_iter(format!("{} {}", ticket.subject, ticket.body).chars().take(500));
    let articles: Vec<Article> = inquiry.read("kb_search", json!({ "query": query }))?;
    Ok(match articles.first().filter(|article| article.score >= CONVINCING) {
        Some(article) => Diagnosis::new(&article.body).cause("documented"),
        None => Diagnosis::unsure("No article answers this."),
    })
}

/// What was found, and then the steps of the article that best matches `query`.
fn advice(finding: &str, query: &str, inquiry: &Inquiry) -> Result<String, Error> {
    let articles: Vec<Article> =
        inquiry.read("kb_search", json!({ "query": query, "limit": 1 }))?;
    let article =
        articles.first().ok_or_else(|| Error::new(format!("no article is about {query}")))?;
    Ok(format!("{finding} {}", article.body))
}
