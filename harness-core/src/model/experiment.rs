//! Experiments: two arms, one of which each new session gets at random.

use crate::document::Spanned;

/// One `[experiments.<id>]` of `harness.toml`.
#[derive(Debug, Clone)]
pub struct Experiment {
    /// Its id.
    pub id: Spanned,
    /// What differs between its arms.
    pub varied: Varied,
    /// The rules whose compliance is compared; none if only cost is.
    pub outcome: Vec<Spanned>,
    /// The smallest difference in compliance that is worth finding, as a share.
    pub compliance_effect: f64,
    /// The smallest rise in cost that is worth finding, as a share.
    pub cost_effect: f64,
}

/// What an experiment varies.
#[derive(Debug, Clone)]
pub enum Varied {
    /// A stance, between two variants; the first is the baseline.
    Stance(Spanned, [Spanned; 2]),
    /// A rule, between off and on.
    Rule(Spanned),
}

impl Experiment {
    /// The id of the stance that it varies, if it varies one.
    pub fn stance(&self) -> Option<&str> {
        match &self.varied {
            Varied::Stance(axis, _) => Some(&axis.text),
            Varied::Rule(_) => None,
        }
    }

    /// The id of the rule that it varies, if it varies one.
    pub fn rule(&self) -> Option<&str> {
        match &self.varied {
            Varied::Rule(rule) => Some(&rule.text),
            Varied::Stance(..) => None,
        }
    }
}
