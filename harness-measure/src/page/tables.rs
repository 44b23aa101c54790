//! The page's tables, as text. What is unknown is a dash, and what is partial is marked.

use harness_core::text::shorten;
use serde::Serialize;

use super::numbers::{brief, counted, dollars, percent, with_commas};
use crate::interval::Rate;
use crate::report::{DetectorRow, Figures, RuleReport, Spend, Status, TokenReport, TokenRow};
use crate::rulebook::Rulebook;

const UNKNOWN: &str = "–";
const AT_LEAST: &str = "≥\u{202F}";
/// The most characters of a rule's text that its row shows.
const LONGEST_TEXT: usize = 1000;

#[derive(Serialize)]
pub(super) struct Table<'a> {
    by: &'static str,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    /// Of all dollars.
    share: String,
    amounts: Amounts,
}

#[derive(Serialize)]
pub(super) struct Amounts {
    sessions: String,
    /// `None` if nothing in it has a price.
    dollars: Option<String>,
    input: String,
    output: String,
    cache_read: String,
    cache_write: String,
    cache_hit: String,
}

/// A rule or a stance's detector, or a part of one's figures.
#[derive(Serialize)]
pub(super) struct RuleLine {
    name: String,
    /// Whether it belongs to the line above.
    is_part: bool,
    text: Option<String>,
    status: Option<Status>,
    note: Option<String>,
    rate: Option<Interval>,
    /// Violations, opportunities, denials, rewrites and sessions.
    counts: [String; 5],
}

#[derive(Serialize)]
struct Interval {
    value: String,
    low: String,
    high: String,
    /// What it is a share of.
    of: &'static str,
}

impl<'a> Table<'a> {
    pub(super) fn of(by: &'static str, report: &'a TokenReport) -> Table<'a> {
        let total = report.totals.usd.filter(|total| *total > 0.0);
        let rows = largest_first(report).into_iter().map(|TokenRow { key, sessions, spend }| Row {
            name: key,
            share: percent(spend.usd.zip(total).map_or(0.0, |(own, total)| own / total), 1),
            amounts: Amounts::of(*sessions, spend),
        });
        Table { by, rows: rows.collect() }
    }
}

/// By dollars, and then by output.
pub(super) fn largest_first(report: &TokenReport) -> Vec<&TokenRow> {
    let mut rows = Vec::from_iter(&report.rows);
    let usd = |row: &TokenRow| row.spend.usd.unwrap_or(0.0);
    rows.sort_by(|left, right| {
        usd(right).total_cmp(&usd(left)).then(right.spend.output.cmp(&left.spend.output))
    });
    rows
}

impl Amounts {
    pub(super) fn of(sessions: usize, spend: &Spend) -> Amounts {
        let mark = |lacking: u64, text: String| {
            if lacking > 0 { format!("{AT_LEAST}{text}") } else { text }
        };
        let Spend { uncounted_responses: uncounted, unfinished_responses: unfinished, .. } = *spend;
        let tokens = |lacking: u64, count: Option<u64>| {
            or_unknown(count.map(|count| mark(lacking, brief(count as f64))))
        };
        Amounts {
            sessions: with_commas(sessions as u64),
            dollars: spend.usd.map(|usd| match spend.unpriced_responses + unfinished {
                0 => dollars(usd),
                // A lower bound is never rounded up.
                lacking => mark(lacking, dollars((usd * 100.0 + 1e-6).floor() / 100.0)),
            }),
            input: tokens(uncounted, spend.input),
            output: tokens(uncounted + unfinished, spend.output),
            cache_read: tokens(uncounted, spend.cache_read),
            cache_write: tokens(uncounted, spend.cache_write),
            cache_hit: or_unknown(spend.cache_hit.map(|share| percent(share, 0))),
        }
    }
}

/// The rows of `harness usage --rules`. The rules that are broken most often come first.
pub(super) fn rules(report: &RuleReport, rulebook: &Rulebook) -> Vec<RuleLine> {
    let rules = report.rules.iter().zip(&rulebook.rules).map(|(rule, declared)| {
        let saving = rule.tokens_saved.map(|tokens| counted(tokens as u64, "token"));
        let saving = saving.map(|tokens| format!("pruning saves {tokens}"));
        let mut lines = vec![RuleLine {
            is_part: false,
            text: Some(shorten(declared.text.trim(), LONGEST_TEXT)),
            note: saving.or_else(|| rule.reason.clone()),
            ..RuleLine::part(&rule.id, &rule.figures, Some(rule.status))
        }];
        for detector in &rule.detectors {
            let DetectorRow { id, figures, status, .. } = detector;
            let has_own_row = *id != rule.id || rule.detectors.len() > 1;
            lines.extend(has_own_row.then(|| RuleLine::part(id, figures, Some(*status))));
            lines.extend(set_apart(detector));
        }
        (rule.figures.rate, lines)
    });
    let detectors = report.stance_detectors.iter().map(|detector| {
        let DetectorRow { id, figures, status, when, reason, .. } = detector;
        let axes = Vec::from_iter(when.keys().map(String::as_str)).join(", ");
        let note = Some(reason.clone().unwrap_or_else(|| format!("of the stance {axes}")));
        let line = RuleLine { is_part: false, note, ..RuleLine::part(id, figures, Some(*status)) };
        (figures.rate, Vec::from_iter([line].into_iter().chain(set_apart(detector))))
    });
    let mut groups = Vec::from_iter(rules.chain(detectors));
    let rank = |rate: Option<Rate>| rate.map_or(-1.0, |rate| rate.low);
    groups.sort_by(|left, right| rank(right.0).total_cmp(&rank(left.0)));
    groups.into_iter().flat_map(|(_, lines)| lines).collect()
}

/// The figures that a detector's own leave out.
fn set_apart(detector: &DetectorRow) -> impl Iterator<Item = RuleLine> {
    let unknown = detector.stance_unknown.iter();
    let earlier = detector.earlier.iter().map(|version| RuleLine {
        note: Some(version.digest.clone()),
        ..RuleLine::part("earlier version", &version.figures, None)
    });
    unknown.map(|figures| RuleLine::part("stance unknown", figures, None)).chain(earlier)
}

impl RuleLine {
    fn part(name: &str, figures: &Figures, status: Option<Status>) -> RuleLine {
        let Figures { violations, opportunities, denied, rewritten, sessions, rate, .. } = *figures;
        let rate = rate.map(|Rate { value, low, high }| Interval {
            value: percent(value, 1),
            low: percent(low, 1),
            high: percent(high, 1),
            of: if opportunities.is_some() { "opportunities" } else { "sessions" },
        });
        let counts = [violations, opportunities, denied, rewritten, violations.map(|_| sessions)];
        let counts = counts.map(|count| or_unknown(count.map(with_commas)));
        RuleLine {
            name: name.to_owned(),
            is_part: true,
            text: None,
            status,
            note: None,
            rate,
            counts,
        }
    }
}

fn or_unknown(text: Option<String>) -> String {
    text.unwrap_or_else(|| UNKNOWN.to_owned())
}
