//! Compares two arms from one figure for each session, by Welch's interval.
//!
//! A session counts once however long it ran, so violations that come in runs cannot pass for
//! independent evidence. Nothing here is random: the same sessions give the same interval.

use serde::Serialize;

/// With fewer sessions in an arm, its spread is too uncertain for an interval.
pub const FEWEST_SESSIONS: usize = 10;
/// The normal quantiles for a two-sided 95% interval, and for 80% power.
const CONFIDENCE: f64 = 1.959_964;
const POWER: f64 = 0.841_621;

/// How the second arm differs from the first in one figure.
///
/// ```
/// use harness_measure::experiments::Comparison;
///
/// let (off, on) = ([0.0, 0.5, 0.5, 1.0].repeat(10), [0.5, 1.0, 1.0, 1.0].repeat(10));
/// let difference = Comparison::of_shares([&off, &on], 0.1).difference.unwrap();
/// assert_eq!(difference.value, 0.375);
/// assert!(difference.low > 0.2);
/// ```
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Comparison {
    /// How many sessions of each arm have the figure.
    pub sessions: [usize; 2],
    /// Each arm's average; `None` if it has no session.
    pub averages: [Option<f64>; 2],
    /// `None` with too few sessions.
    pub difference: Option<Interval>,
    /// How many more sessions, over both arms, find the effect four times in five; `None` with too few to tell.
    pub more_sessions: Option<u64>,
}

/// An estimate with its 95% interval.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Interval {
    /// The estimate.
    pub value: f64,
    /// The low end.
    pub low: f64,
    /// The high end.
    pub high: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    size: usize,
    mean: f64,
    variance: f64,
}

impl Comparison {
    /// Compares the means of shares from 0 to 1. `effect` is the difference that is worth finding.
    pub fn of_shares(arms: [&[f64]; 2], effect: f64) -> Comparison {
        // Equal shares would give a variance of zero, so assume at least one session that wholly
        // differs.
        let samples = arms.map(Sample::of).map(|sample| Sample {
            variance: sample.variance.max(1.0 / sample.size as f64),
            ..sample
        });
        let comparison = Comparison::of(samples, effect);
        let difference = comparison.difference.map(|it| it.map(|end| end.clamp(-1.0, 1.0)));
        Comparison { difference, ..comparison }
    }

    /// Compares the means of amounts. `effect` is a share of the mean over both arms.
    pub fn of_amounts(arms: [&[f64]; 2], effect: f64) -> Comparison {
        Comparison::of(arms.map(Sample::of), effect * Sample::of(&arms.concat()).mean)
    }

    /// Compares the geometric means of positive amounts, which a few huge ones hardly move.
    ///
    /// The difference and `effect` are shares of the first arm's: 0.2 is a fifth more.
    pub fn of_typical_amounts(arms: [&[f64]; 2], effect: f64) -> Comparison {
        let logarithms = arms.map(|arm| Vec::from_iter(arm.iter().map(|amount| amount.ln())));
        let comparison = Comparison::of(logarithms.map(|arm| Sample::of(&arm)), effect.ln_1p());
        Comparison {
            averages: comparison.averages.map(|average| average.map(f64::exp)),
            difference: comparison.difference.map(|difference| difference.map(f64::exp_m1)),
            ..comparison
        }
    }

    fn of(samples: [Sample; 2], effect: f64) -> Comparison {
        let is_enough = samples.iter().all(|sample| sample.size >= FEWEST_SESSIONS);
        Comparison {
            sessions: samples.map(|sample| sample.size),
            averages: samples.map(|sample| (sample.size > 0).then_some(sample.mean)),
            difference: is_enough.then(|| welch(samples)),
            more_sessions: is_enough.then(|| more_sessions(samples, effect)),
        }
    }
}

impl Interval {
    fn map(self, change: impl Fn(f64) -> f64) -> Interval {
        Interval { value: change(self.value), low: change(self.low), high: change(self.high) }
    }
}

impl Sample {
    fn of(values: &[f64]) -> Sample {
        let size = values.len();
        let mean = values.iter().sum::<f64>() / size as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        // A minimum variance keeps rounding errors from looking like a difference between equal
        // arms.
        let rounding = (mean * 1e-9).powi(2) + 1e-30;
        Sample { size, mean, variance: (squares / (size as f64 - 1.0)).max(rounding) }
    }
}

fn welch(samples: [Sample; 2]) -> Interval {
    let squared_error = |sample: &Sample| sample.variance / sample.size as f64;
    let total: f64 = samples.iter().map(squared_error).sum();
    let weight = |sample| (squared_error(sample) / total).powi(2) / (sample.size - 1) as f64;
    let freedom = 1.0 / samples.iter().map(weight).sum::<f64>();
    let (value, margin) = (samples[1].mean - samples[0].mean, student(freedom) * total.sqrt());
    Interval { value, low: value - margin, high: value + margin }
}

/// Student's quantile for a 95% interval, by Fisher's expansion: within 0.001 from 9 degrees of freedom.
fn student(freedom: f64) -> f64 {
    let z = CONFIDENCE;
    z + (z.powi(3) + z) / (4.0 * freedom)
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
        + (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z)
            / (384.0 * freedom.powi(3))
}

/// How many more sessions give 80% power. This depends on the variance and not on the observed
/// difference, so stopping when it reaches 0 adds no bias.
fn more_sessions(samples: [Sample; 2], effect: f64) -> u64 {
    let variances: f64 = samples.iter().map(|sample| sample.variance).sum();
    // One more than the normal formula gives makes up for estimating the spread.
    let each = ((CONFIDENCE + POWER).powi(2) * variances / effect.powi(2)).ceil() + 1.0;
    samples.iter().map(|sample| (each - sample.size as f64).max(0.0)).sum::<f64>() as u64
}
