//! What `harness run` needs from a crate: an [`intake`](crate::intake) for each surface, and a
//! [`diagnoser`](crate::diagnoser) for each skill that the rules should run.
//!
//! ```
//! use harness::engine::{Diagnosis, Inquiry, Intake, Triage};
//! use harness::tools::{Context, Error};
//! use serde_json::{Value, json};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Ticket {
//!     id: String,
//!     account: String,
//!     text: String,
//! }
//!
//! #[harness::intake(resolve = "ticket_resolve")]
//! impl Intake for Ticket {
//!     fn load(input: &str, context: &Context) -> Result<Option<Ticket>, Error> {
//!         context.query_one("SELECT * FROM ticket WHERE id = $1", [input])
//!     }
//!
//!     fn scope(&self) -> Value {
//!         json!({ "ticket": self.id, "account": self.account })
//!     }
//!
//!     fn triage(&self) -> Option<Triage> {
//!         self.text.contains("password").then(|| Triage::new("sign_in"))
//!     }
//!
//!     fn resolve(&self, reply: &str) -> Value {
//!         json!({ "ticket": self.id, "reply": reply })
//!     }
//! }
//!
//! #[harness::diagnoser(skill = "sign-in")]
//! fn sign_in(ticket: &Ticket, inquiry: &Inquiry) -> Result<Diagnosis, Error> {
//!     let account = json!({ "account": ticket.account });
//!     let is_locked: bool = inquiry.read("account_is_locked", account.clone())?;
//!     Ok(if is_locked {
//!         Diagnosis::new("It is unlocked.").cause("locked").propose("account_unlock", account)
//!     } else {
//!         Diagnosis::unsure("The account is not locked.")
//!     })
//! }
//! # fn main() {}
//! ```

pub use harness_tools::engine::{Diagnosis, Inquiry, Intake, Triage};
