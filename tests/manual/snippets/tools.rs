//! The crate that `docs/reference/tools.md` builds up, and the statements of `docs/reference/storage.md`.

use harness::tools::{Context, Error, Execution, Fixture, Preview, Seed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct KbSearch {
    /// A few key words.
    #[schemars(length(min = 1, max = 500))]
    query: String,
}

/// Searches the help articles.
#[harness::tool(context = ["knowledge-base"])]
fn kb_search(input: KbSearch, context: &Context) -> Result<Vec<String>, Error> {
    context.query("SELECT title FROM article WHERE body LIKE $1", [format!("%{}%", input.query)])
}

#[derive(Deserialize, JsonSchema)]
struct TicketResolve {
    ticket: String,
}

/// Closes a ticket with a reply.
#[harness::tool(approval = "confirm", risk = "low", context = ["tickets"])]
impl TicketResolve {
    fn preview(&self, context: &Context) -> Result<Preview, Error> {
        let ticket = find(&self.ticket, context)?;
        Ok(Preview::new(format!("Resolve {}", ticket.id))
            .change("status", &ticket.status, "resolved")
            .conflict_if(ticket.status == "resolved", "the ticket is already resolved"))
    }

    fn execute(&self, execution: &Execution) -> Result<(), Error> {
        execution.execute("UPDATE ticket SET status = 'resolved' WHERE id = $1", [&self.ticket])?;
        execution.record("ticket.resolved", &self.ticket)
    }
}

/// Search the knowledge base, and reply with the article's steps.
#[harness::skill(description = "Use for how-to tickets.", tools = ["kb_search", "ticket_resolve"])]
struct HowTo;

/// The public help articles.
#[harness::context(kind = "knowledge", tables = ["article"], pii = "none")]
struct KnowledgeBase;

/// What customers wrote.
#[harness::context(kind = "conversation", tables = ["ticket"], pii = "contact_data")]
struct Tickets;

#[harness::database(migrations = [include_str!("../sql/001-tables.sql")])]
fn seed(seed: &Seed) -> Result<(), Error> {
    let insert = "INSERT INTO ticket (id, status, opened_at) VALUES ($1, 'open', $2)";
    seed.execute(insert, ("T-1", seed.now()))?;
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub(super) id: String,
    status: String,
    pub(super) organisation: String,
    pub(super) body: String,
}

fn find(id: &str, context: &Context) -> Result<Ticket, Error> {
    let ticket: Option<Ticket> = context.query_one("SELECT * FROM ticket WHERE id = $1", [id])?;
    ticket.ok_or_else(|| Error::new("there is no such ticket"))
}

#[test]
fn a_resolved_ticket_is_a_conflict() -> Result<(), Error> {
    let resolve = TicketResolve { ticket: "T-1".to_owned() };
    let fixture = Fixture::at(1_800_000_000)?;
    fixture.execute("UPDATE ticket SET status = 'resolved'", ())?;
    let preview = fixture.read(|context| resolve.preview(context))?;
    assert_eq!(preview.conflicts, ["the ticket is already resolved"]);
    Ok(())
}

#[test]
fn the_reads_find_their_rows() -> Result<(), Error> {
    let fixture = Fixture::at(0)?;
    fixture.execute("INSERT INTO article VALUES ('Exports', 'Choose CSV.')", ())?;
    fixture.read(|context| {
        assert_eq!(kb_search(KbSearch { query: "CSV".to_owned() }, context)?, ["Exports"]);
        let open: Vec<String> = context.query("SELECT id FROM ticket WHERE status = 'open'", ())?;
        assert_eq!(open, ["T-1"]);
        Ok(())
    })
}
