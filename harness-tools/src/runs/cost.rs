//! What a model call used, in money and in tokens.

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Add;

use harness_adapters::port::transcript::Tokens;
use serde::{Deserialize, Serialize};

const PER_DOLLAR: f64 = 1_000_000.0;
/// A million dollars. No provider's report can then overflow a day's total.
const MAX_MICRODOLLARS: i64 = 1_000_000_000_000;

/// US dollars, in whole millionths so that sums are exact. In JSON it is `{"dollars", "is_estimated"}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "JsonCost", into = "JsonCost")]
pub struct Cost {
    pub(crate) microdollars: i64,
    /// Whether any part uses the highest known price for want of its own, or is a reservation that no usage report replaced.
    pub is_estimated: bool,
}

#[derive(Serialize, Deserialize)]
struct JsonCost {
    dollars: f64,
    is_estimated: bool,
}

impl Cost {
    /// The nearest amount.
    pub fn from_dollars(dollars: f64) -> Cost {
        Cost {
            microdollars: ((dollars * PER_DOLLAR).round() as i64).min(MAX_MICRODOLLARS),
            is_estimated: false,
        }
    }

    /// The amount.
    pub fn dollars(self) -> f64 {
        self.microdollars as f64 / PER_DOLLAR
    }

    pub(crate) fn estimated(self) -> Cost {
        Cost { is_estimated: true, ..self }
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            microdollars: self.microdollars.saturating_add(other.microdollars),
            is_estimated: self.is_estimated || other.is_estimated,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Add::add)
    }
}

impl Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_estimated { " (estimated)" } else { "" };
        write!(formatter, "${:.4}{mark}", self.dollars())
    }
}

impl From<JsonCost> for Cost {
    fn from(JsonCost { dollars, is_estimated }: JsonCost) -> Cost {
        Cost { is_estimated, ..Cost::from_dollars(dollars) }
    }
}

impl From<Cost> for JsonCost {
    fn from(cost: Cost) -> JsonCost {
        JsonCost { dollars: cost.dollars(), is_estimated: cost.is_estimated }
    }
}

/// Tokens by how they are billed. The first four do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Output, reasoning included.
    pub output: u64,
    /// Input that was read from the cache.
    pub cache_read: u64,
    /// Input that was written to the cache.
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour.
    pub cache_write_hour: u64,
    /// The part of `output` that was reasoning, if the provider says.
    pub reasoning: Option<u64>,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Tokens {
        let Usage { input, output, cache_read, cache_write, cache_write_hour, .. } = usage;
        Tokens { input, output, cache_read, cache_write, cache_write_hour }
    }
}
