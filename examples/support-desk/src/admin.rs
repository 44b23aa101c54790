//! The `admin` surface: commands that staff type, such as "extend the trial of Acme by 14 days".
//!
//! A caller on the `support` surface can neither see nor call these tools.

use harness::tools::{Context, Error, Execution, Preview};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::database::DAY;

/// Find the organisation by its name, then extend its trial. If several match, ask which is meant.
#[harness::skill(
    description = "Use when staff ask to extend a trial.",
    surface = "admin",
    tools = ["organisation_find", "trial_extend"],
    examples = ["extend the trial of Acme by 14 days"],
    handles = ["extend_trial"]
)]
struct ExtendTrial;

/// Find the organisation by its name, then set its seats. If several match, ask which is meant.
#[harness::skill(
    description = "Use when staff ask to change how many seats a customer has.",
    surface = "admin",
    tools = ["organisation_find", "seats_set"],
    examples = ["set the seats of Lorem Labs to 20"],
    handles = ["set_seats"]
)]
struct SetSeats;

/// Customers, with their plans and seats.
#[harness::context(kind = "database", tables = ["organisation", "member"], pii = "none")]
struct Organisations;

#[derive(Serialize, Deserialize)]
pub struct Organisation {
    pub id: String,
    pub name: String,
    pub plan: String,
    pub seats: i64,
    pub seats_in_use: i64,
    pub trial_ends_at: Option<i64>,
}

const SELECT: &str = "SELECT *, (
    SELECT COUNT(*) FROM member WHERE member.organisation = organisation.id AND status <> 'removed'
) AS seats_in_use FROM organisation";

#[derive(Deserialize, JsonSchema)]
pub struct OrganisationFind {
    /// Any part of its name.
    #[schemars(length(min = 2, max = 100))]
    pub name: String,
}

/// Finds organisations by name.
#[harness::tool(surface = "admin", context = ["organisations"])]
fn organisation_find(
    input: OrganisationFind,
    context: &Context,
) -> Result<Vec<Organisation>, Error> {
    let name = input.name.to_lowercase();
    let mut all: Vec<Organisation> = context.query(&format!("{SELECT} ORDER BY id"), ())?;
    all.retain(|organisation| organisation.name.to_lowercase().contains(&name));
    Ok(all)
}

#[derive(Deserialize, JsonSchema)]
pub struct TrialExtend {
    /// The organisation's id.
    pub organisation: String,
    /// How many days to add to the trial's end.
    #[schemars(range(min = 1, max = 30))]
    pub days: i64,
}

/// Gives an organisation on trial more time.
#[harness::tool(surface = "admin", approval = "confirm", risk = "low", context = ["organisations"])]
impl TrialExtend {
    fn preview(&self, context: &Context) -> Result<Preview, Error> {
        let Organisation { name, plan, trial_ends_at, .. } = find(&self.organisation, context)?;
        Ok(Preview::new(format!("Extend the trial of {name} by {} days", self.days))
            .change("trial_ends_at", trial_ends_at, trial_ends_at.map(|end| end + self.days * DAY))
            .conflict_if(plan != "trial", "the organisation is not on trial"))
    }

    fn execute(&self, execution: &Execution) -> Result<Organisation, Error> {
        let extend = "UPDATE organisation SET trial_ends_at = trial_ends_at + $2 WHERE id = $1";
        execution.execute(extend, (&self.organisation, self.days * DAY))?;
        find(&self.organisation, execution)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SeatsSet {
    /// The organisation's id.
    pub organisation: String,
    /// The new total.
    #[schemars(range(min = 1, max = 1000))]
    pub seats: i64,
}

/// Sets how many seats an organisation pays for.
#[harness::tool(surface = "admin", approval = "confirm", risk = "medium", context = ["organisations"])]
impl SeatsSet {
    fn preview(&self, context: &Context) -> Result<Preview, Error> {
        let Organisation { name, seats, seats_in_use, .. } = find(&self.organisation, context)?;
        Ok(Preview::new(format!("Set the seats of {name} to {}", self.seats))
            .change("seats", seats, self.seats)
            .conflict_if(self.seats < seats_in_use, "more seats than that are in use"))
    }

    fn execute(&self, execution: &Execution) -> Result<Organisation, Error> {
        let set = "UPDATE organisation SET seats = $2 WHERE id = $1";
        execution.execute(set, (&self.organisation, self.seats))?;
        find(&self.organisation, execution)
    }
}

fn find(id: &str, context: &Context) -> Result<Organisation, Error> {
    let organisation = context.query_one(&format!("{SELECT} WHERE id = $1"), [id])?;
    organisation.ok_or_else(|| Error::new(format!("there is no organisation `{id}`")))
}
