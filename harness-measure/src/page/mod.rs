//! The reports as one page, which needs no network and no script.
//!
//! Names come from transcripts, so they reach the page only through the template's escaping.

mod chart;
mod numbers;
mod tables;

use serde_json::{Value, json};
use tera::{Context, Tera};

use self::chart::Trend;
pub use self::numbers::with_commas;
use self::tables::{Amounts, Table};
use crate::calendar::Calendar;
use crate::history::History;
use crate::prices::Prices;
use crate::report::{Grouping, RuleReport, RuleResults, TokenReport, breakdown};

const DOCUMENT: &str = include_str!("page.html.tera");
const REPORT: &str = include_str!("report.html.tera");

/// All that the page is drawn from.
#[derive(Debug)]
pub struct Page<'a> {
    /// The repositories and dates that it covers, in words.
    pub heading: &'a str,
    /// The sessions.
    pub history: &'a History,
    /// How they kept the rules.
    pub results: &'a RuleResults<'a>,
    /// What tokens cost.
    pub prices: &'a Prices,
    /// Where days begin.
    pub calendar: &'a Calendar,
    /// How many transcripts the scan could not read.
    pub unreadable_files: usize,
}

impl Page<'_> {
    /// The palette, and the rules that [`Page::report`] needs.
    pub const STYLE: &'static str = include_str!("report.css");

    /// The whole document.
    pub fn render(&self) -> String {
        let view =
            json!({ "heading": self.heading, "style": Page::STYLE, "report": self.report() });
        fill(DOCUMENT, &view)
    }

    /// The charts and tables alone, for another page to hold.
    pub fn report(&self) -> String {
        let Page { history, prices, calendar, .. } = *self;
        let [models, repositories, roles] = [Grouping::Model, Grouping::Repository, Grouping::Role]
            .map(|grouping| TokenReport::of(history, &grouping, prices, calendar));
        let days = breakdown(history, [Grouping::Day, Grouping::Model], prices, calendar);
        let trend = Trend::of(&days, &models);
        let view = json!({
            "has_sessions": models.sessions > 0,
            "totals": Amounts::of(models.sessions, &models.totals),
            "gaps": self.gaps(&models),
            "unpriced_models": models.unpriced_models,
            "legend": trend.legend,
            "charts": trend.charts(),
            "tables": [
                Table::of("model", &models),
                Table::of("repository", &repositories),
                Table::of("role", &roles),
            ],
            "rules": tables::rules(&RuleReport::of(self.results), self.results.rulebook),
            "prices_date": prices.date,
            "has_own_prices": prices.overridden_by.is_some(),
        });
        fill(REPORT, &view)
    }

    /// What is known to be missing from the totals.
    fn gaps(&self, report: &TokenReport) -> Vec<String> {
        let gaps = [
            (report.totals.uncounted_responses, "response", "without token counts"),
            (report.totals.unfinished_responses, "response", "without a final count"),
            (report.unreadable_lines, "line", "that could not be read"),
            (self.unreadable_files as u64, "file", "that could not be read"),
        ];
        let gaps = gaps.into_iter().filter(|(count, ..)| *count > 0);
        gaps.map(|(count, noun, how)| format!("{} {how}", numbers::counted(count, noun))).collect()
    }
}

fn fill(template: &str, view: &Value) -> String {
    Context::from_serialize(view)
        .and_then(|context| Tera::one_off(template, &context, true))
        .expect("tests render every branch of the embedded templates")
}
