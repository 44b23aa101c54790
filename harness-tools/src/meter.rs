//! Keeps model calls within the run's budget and the day's.
//!
//! Before a call, the most that it should cost is added to the day's total in the store, where every
//! process sees it. The provider's report then replaces that. A call that ends with no report, since
//! it timed out or its process was killed, stays charged in full.

use harness_core::model::Limits;
use harness_measure::Prices;
use harness_store::{StoreError, Transaction};

use crate::runs::{Cost, Fallback, FallbackReason, History, Usage};

/// A call is not made if the budgets leave room for fewer output tokens than this.
const SHORTEST_REPLY: u64 = 1024;
const DAY: u64 = 24 * 60 * 60;

/// The meter of one run.
#[derive(Debug)]
pub struct Meter<'a> {
    history: &'a History,
    prices: &'a Prices,
    limits: &'a Limits,
    model: &'a str,
    spent: Cost,
}

/// Money that is set aside for one call. Dropping it frees nothing.
#[derive(Debug)]
pub struct Reservation {
    day: u64,
    /// How much.
    pub cost: Cost,
    /// The longest reply that it pays for.
    pub output_tokens: u64,
}

impl<'a> Meter<'a> {
    /// A meter with nothing spent.
    pub fn new(
        history: &'a History,
        prices: &'a Prices,
        limits: &'a Limits,
        model: &'a str,
    ) -> Self {
        Meter { history, prices, limits, model, spent: Cost::default() }
    }

    /// Sets aside the price of `most` on the day of `now`, or that of a shorter reply if the budgets have no room for it.
    pub fn reserve(&mut self, most: Usage, now: u64) -> Result<Reservation, Fallback> {
        let day = now / DAY;
        let most = self.fit(most, "run_budget", self.limits.run_budget, self.spent)?;
        let reservation = self.history.store().write(|db| {
            let most = self.fit(most, "day_budget", self.limits.day_budget, spent_on(db, day)?)?;
            let cost = self.price(most).estimated();
            charge(db, day, cost.microdollars)?;
            Ok::<_, Fallback>(Reservation { day, cost, output_tokens: most.output })
        })?;
        self.spent.microdollars += reservation.cost.microdollars;
        Ok(reservation)
    }

    /// Why a reply that was cut off at its shortened reservation is of no use.
    pub fn ran_out_at(&self, output_tokens: u64) -> Fallback {
        self.exceeded(format!(
            "the reply was cut off at the {output_tokens} tokens that the budgets left"
        ))
    }

    /// Replaces a reservation with the price of `usage`, and returns the cost. Without usage, it is charged in full.
    pub fn settle(&mut self, reservation: Reservation, usage: Option<Usage>) -> Cost {
        let Reservation { day, cost: reserved, .. } = reservation;
        let cost = usage.map_or(reserved, |usage| self.price(usage));
        let change = cost.microdollars - reserved.microdollars;
        // If the store cannot be updated it keeps the reserved amount, so the run's total must too.
        let is_stored =
            change == 0 || self.history.store().write(|db| charge(db, day, change)).is_ok();
        let cost = if is_stored { cost } else { reserved };
        self.spent.microdollars -= reserved.microdollars;
        self.spent = self.spent + cost;
        cost
    }

    /// Halves the reply until the call fits in what is left of a budget.
    fn fit(
        &self,
        mut most: Usage,
        budget: &str,
        dollars: f64,
        spent: Cost,
    ) -> Result<Usage, Fallback> {
        while (spent + self.price(most)).microdollars > Cost::from_dollars(dollars).microdollars {
            if most.output <= SHORTEST_REPLY {
                return Err(self.exceeded(format!(
                    "the next call may cost ${:.4}, and ${:.4} of the ${dollars} `{budget}` is spent",
                    self.price(most).dollars(),
                    spent.dollars()
                )));
            }
            most.output = SHORTEST_REPLY.max(most.output / 2);
        }
        Ok(most)
    }

    fn exceeded(&self, mut detail: String) -> Fallback {
        if self.prices.cost(self.model, Usage::default().into()).is_none() {
            detail += &format!(
                "; help: `{}` is metered at the highest known price until `prices.toml` has its own",
                self.model
            );
        }
        FallbackReason::BudgetExceeded.because(detail)
    }

    fn price(&self, usage: Usage) -> Cost {
        match self.prices.cost(self.model, usage.into()) {
            _ if usage == Usage::default() => Cost::default(),
            Some(dollars) => Cost::from_dollars(dollars),
            None => Cost::from_dollars(self.prices.highest_cost(usage.into())).estimated(),
        }
    }
}

impl History {
    /// What runs and evals have spent or reserved on the day of `now`, in UTC.
    pub fn spent_on(&self, now: u64) -> Result<Cost, StoreError> {
        self.store().read(|db| spent_on(db, now / DAY))
    }

    /// The same for that many days, of which the day of `now` is the last.
    pub fn spent_in(&self, days: u32, now: u64) -> Result<Cost, StoreError> {
        let sql = "SELECT microdollars FROM harness_spend WHERE day > $1";
        let before = (now / DAY).saturating_sub(days.into());
        let days: Vec<i64> = self.store().read(|db| db.query(sql, [before]))?;
        Ok(days.into_iter().map(|microdollars| Cost { microdollars, is_estimated: false }).sum())
    }
}

/// A call whose cost cannot be recorded is not made.
impl From<StoreError> for Fallback {
    fn from(error: StoreError) -> Fallback {
        FallbackReason::BudgetExceeded.because(format!("cannot reserve the call's cost: {error}"))
    }
}

fn spent_on(db: &Transaction, day: u64) -> Result<Cost, StoreError> {
    let spent = db.query_one("SELECT microdollars FROM harness_spend WHERE day = $1", [day])?;
    Ok(Cost { microdollars: spent.unwrap_or_default(), is_estimated: false })
}

fn charge(db: &Transaction, day: u64, microdollars: i64) -> Result<(), StoreError> {
    let sql = "INSERT INTO harness_spend VALUES ($1, $2)
               ON CONFLICT (day) DO UPDATE SET microdollars = harness_spend.microdollars + $2";
    db.execute(sql, (day, microdollars)).map(drop)
}
