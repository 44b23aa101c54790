//! Seeded trials, on sessions with skewed costs and violations that come in runs.

use fastrand::Rng;
use harness_hook::enrolment::draw;
use harness_measure::experiments::{Comparison, FEWEST_SESSIONS, Interval};

const TRIALS: usize = 2000;

/// One figure of a session, and how it is compared.
struct Figure {
    name: &'static str,
    /// Simulates it, with `effect` planted or not.
    simulate: fn(&mut Rng, bool) -> f64,
    compare: fn([&[f64]; 2], f64) -> Comparison,
    effect: f64,
    /// The true difference where it is planted.
    truth: f64,
}

const FIGURES: [Figure; 3] = [
    Figure {
        name: "compliance",
        simulate: compliance,
        compare: Comparison::of_shares,
        effect: 0.15,
        truth: 0.15,
    },
    Figure {
        name: "typical cost",
        simulate: cost,
        compare: Comparison::of_typical_amounts,
        effect: 0.5,
        truth: 0.5,
    },
    // A mean of e^(1/2) rises by half, which is two fifths of the mean over both arms.
    Figure {
        name: "mean cost",
        simulate: cost,
        compare: Comparison::of_amounts,
        effect: 0.4,
        truth: 0.824,
    },
];

/// A careless session breaks the rule on 80% of its occasions, and any other on 5%.
fn compliance(random: &mut Rng, is_planted: bool) -> f64 {
    let is_careless = random.f64() < if is_planted { 0.2 } else { 0.4 };
    let (occasions, risk) = (1 << random.u32(0..5), if is_careless { 0.8 } else { 0.05 });
    (0..occasions).filter(|_| random.f64() >= risk).count() as f64 / f64::from(occasions)
}

/// Log-normal: one session in a hundred costs ten times the median.
fn cost(random: &mut Rng, is_planted: bool) -> f64 {
    let radius = (-2.0 * (1.0 - random.f64()).ln()).sqrt();
    (radius * (std::f64::consts::TAU * random.f64()).cos()).exp()
        * if is_planted { 1.5 } else { 1.0 }
}

impl Figure {
    fn trial(&self, random: &mut Rng, sessions: usize, is_planted: bool) -> Comparison {
        let mut arms = [Vec::new(), Vec::new()];
        for _ in 0..sessions {
            let is_second = random.bool();
            arms[usize::from(is_second)].push((self.simulate)(random, is_planted && is_second));
        }
        (self.compare)([&arms[0], &arms[1]], self.effect)
    }
}

fn share<T>(trials: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    trials.iter().filter(|trial| holds(trial)).count() as f64 / trials.len() as f64
}

fn excludes_zero(interval: &Interval) -> bool {
    interval.low > 0.0 || interval.high < 0.0
}

#[test]
fn arms_that_are_alike_seem_to_differ_one_time_in_twenty() {
    let random = &mut Rng::with_seed(1);
    for (figure, sessions) in FIGURES.iter().flat_map(|figure| [30, 200].map(|size| (figure, size)))
    {
        let trials = (0..TRIALS).filter_map(|_| figure.trial(random, sessions, false).difference);
        let rate = share(&Vec::from_iter(trials), excludes_zero);
        println!("{}, {sessions} sessions: {rate:.3} false positives", figure.name);
        // Three standard errors above 5%; skew makes a small trial cautious.
        assert!((0.025..0.065).contains(&rate), "{}, {sessions} sessions: {rate}", figure.name);
    }
}

#[test]
fn a_planted_effect_is_found_four_times_in_five_with_the_sessions_asked_for() {
    let random = &mut Rng::with_seed(2);
    for figure in &FIGURES {
        let trials = Vec::from_iter((0..TRIALS).filter_map(|_| {
            // As a user would: go on until no more sessions are asked for.
            let (mut arms, mut more) = ([Vec::new(), Vec::new()], 40);
            loop {
                for _ in 0..more {
                    let is_second = random.bool();
                    arms[usize::from(is_second)].push((figure.simulate)(random, is_second));
                }
                let comparison = (figure.compare)([&arms[0], &arms[1]], figure.effect);
                match comparison.more_sessions {
                    Some(0) => return comparison.difference,
                    asked => more = asked.unwrap_or(10).clamp(10, 100),
                }
            }
        }));
        let power = share(&trials, |interval| interval.low > 0.0);
        let coverage = share(&trials, |it| (it.low..it.high).contains(&figure.truth));
        println!("{}: power {power:.3}, coverage {coverage:.3}", figure.name);
        assert!((0.75..0.9).contains(&power), "{}: {power}", figure.name);
        assert!((0.92..0.97).contains(&coverage), "{}: {coverage}", figure.name);
    }
}

#[test]
fn the_interval_is_students() {
    // Each arm's variance is 55/6, and the quantile for 18 degrees of freedom is 2.1009.
    let arms = [0, 3].map(|shift| Vec::from_iter((1..=10).map(|value| f64::from(value + shift))));
    let interval = Comparison::of_amounts([&arms[0], &arms[1]], 0.2).difference.unwrap();
    assert!((interval.high - 3.0 - 2.1009 * (11.0_f64 / 6.0).sqrt()).abs() < 1e-3);
}

#[test]
fn too_few_sessions_give_no_interval() {
    let comparison = Comparison::of_shares([&[0.0; FEWEST_SESSIONS - 1], &[1.0; 500]], 0.1);
    assert!(comparison.difference.is_none() && comparison.more_sessions.is_none());
    assert_eq!(Comparison::of_amounts([&[], &[2.0]], 0.2).averages, [None, Some(2.0)]);
}

#[test]
fn sessions_that_all_agree_prove_neither_sameness_nor_a_difference() {
    let interval = Comparison::of_shares([&[1.0; 20], &[1.0; 20]], 0.1).difference.unwrap();
    assert!(interval.low < -0.1 && interval.high > 0.1);
    for compare in [Comparison::of_amounts, Comparison::of_typical_amounts] {
        assert!(!excludes_zero(&compare([&[0.1; 11], &[0.1; 37]], 0.2).difference.unwrap()));
    }
}

#[test]
fn arms_are_uniform_and_independent_between_experiments() {
    let mut cells = [0.0; 4];
    for session in (0..4000).map(|number| format!("session-{number}")) {
        cells[2 * draw("one", &session) + draw("two", &session)] += 1.0;
    }
    let chi_squared: f64 = cells.iter().map(|count: &f64| (count - 1000.0).powi(2) / 1000.0).sum();
    assert!(chi_squared < 11.3, "{cells:?}");
}
