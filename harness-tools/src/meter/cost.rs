//! An amount of money.

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

const PER_DOLLAR: f64 = 1_000_000.0;
/// A million dollars. No provider's report can then overflow a day's total.
const MOST: i64 = 1_000_000_000_000;

/// US dollars, in whole millionths so that sums are exact. In JSON it is `{"dollars", "is_estimated"}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub struct Cost {
    pub(super) microdollars: i64,
    /// Whether any of it rests on the fallback price, or on a reservation that no report replaced.
    pub is_estimated: bool,
}

#[derive(Serialize, Deserialize)]
struct Written {
    dollars: f64,
    is_estimated: bool,
}

impl Cost {
    /// The nearest amount.
    pub fn from_dollars(dollars: f64) -> Cost {
        Cost {
            microdollars: ((dollars * PER_DOLLAR).round() as i64).min(MOST),
            is_estimated: false,
        }
    }

    /// The amount.
    pub fn dollars(self) -> f64 {
        self.microdollars as f64 / PER_DOLLAR
    }

    pub(super) fn estimated(self) -> Cost {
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

impl From<Written> for Cost {
    fn from(Written { dollars, is_estimated }: Written) -> Cost {
        Cost { is_estimated, ..Cost::from_dollars(dollars) }
    }
}

impl From<Cost> for Written {
    fn from(cost: Cost) -> Written {
        Written { dollars: cost.dollars(), is_estimated: cost.is_estimated }
    }
}
