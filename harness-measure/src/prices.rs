//! List prices: a dated stock table, and the user's own over it. An unknown model has no price.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use harness_adapters::port::transcript::{FAST, Tokens};
use harness_core::document::parse_toml_table;
use harness_core::finding::{Finding, Lint, Span};
use harness_core::resolve::user_folder;
use harness_core::source::SourceFile;
use harness_core::text::position;
use serde::Deserialize;

const FILE: &str = "prices.toml";
const PER: f64 = 1_000_000.0;
/// What Amazon Bedrock charges for keeping a request in one region, against the vendor's price.
const REGIONAL_PREMIUM: f64 = 1.1;
const GOVERNMENT_PREMIUM: f64 = 1.2;

/// Dollars for each model's tokens.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    /// When the stock table was compiled.
    #[serde(default)]
    pub date: String,
    /// The user's file, if there is one.
    #[serde(skip)]
    pub overridden_by: Option<PathBuf>,
    /// By name, in lower case.
    #[serde(default)]
    models: BTreeMap<String, Price>,
}

/// Dollars for a million tokens.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: Amount,
    output: Amount,
    cache_read: Option<Amount>,
    cache_write: Option<Amount>,
    cache_write_hour: Option<Amount>,
    /// The size of prompt above which this price holds, for the whole response.
    #[serde(default)]
    above: u64,
    long: Option<Box<Price>>,
    /// How many times as much it costs in fast mode, and in one of Bedrock's regions.
    fast: Option<Amount>,
    regional: Option<Amount>,
}

/// A model's price, with the multiplier for its region and speed.
#[derive(Clone, Copy)]
pub(super) struct Tariff<'a> {
    price: &'a Price,
    factor: f64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Amount(f64);

impl Prices {
    /// The table that ships with `harness`.
    pub fn stock() -> Prices {
        toml::from_str(include_str!("prices.toml")).expect("a test reads the stock prices")
    }

    /// The stock table, with the `prices.toml` of the user's config folder over it.
    pub fn load() -> Result<Prices, Finding> {
        let mut prices = Prices::stock();
        if let Some(path) =
            user_folder("XDG_CONFIG_HOME", ".config").map(|folder| folder.join(FILE))
            && let Some(own) = Prices::read(&path)?
        {
            let own = own.models.into_iter();
            prices.models.extend(own.map(|(model, price)| (model.to_ascii_lowercase(), price)));
            prices.overridden_by = Some(path);
        }
        Ok(prices)
    }

    /// What one response cost; `None` if its model, or a kind of token that it used, has no price.
    pub fn cost(&self, model: &str, tokens: Tokens) -> Option<f64> {
        self.of(model)?.cost(tokens)
    }

    /// The most that one response would cost on any listed model. Cached input with no price counts as input.
    pub fn highest_cost(&self, tokens: Tokens) -> f64 {
        let input = tokens.input.saturating_add(tokens.cache_read);
        let uncached = Tokens { input, cache_read: 0, ..tokens };
        let costs = self.models.values().filter_map(|it| it.cost(tokens).or(it.cost(uncached)));
        costs.fold(0.0, f64::max)
    }

    /// Looks a model up. A known name with a suffix matches only if the suffix is a date or a
    /// version.
    pub(super) fn of(&self, model: &str) -> Option<Tariff<'_>> {
        let model = model.to_ascii_lowercase();
        let listed = |name: &str| self.models.get(name).map(|price| Tariff { price, factor: 1.0 });
        let bare = model.rsplit('/').next().unwrap_or(&model);
        let bare = bare.split(['@', '[']).next().unwrap_or(bare);
        listed(&model).or_else(|| match model.strip_suffix(FAST) {
            Some(standard) => {
                let tariff = self.of(standard)?;
                Some(tariff.times(tariff.price.fast?.0))
            }
            None => listed(bare).or_else(|| listed(undated(bare))).or_else(|| {
                let (region, name) = without_bedrock_affixes(bare);
                let name = undated(name);
                // Gateways write `claude-opus-4.5`.
                let tariff = listed(name).or_else(|| listed(&name.replace('.', "-")))?;
                Some(tariff.times(match region {
                    "" | "global" => 1.0,
                    "us-gov" => GOVERNMENT_PREMIUM,
                    _ => tariff.price.regional.map_or(REGIONAL_PREMIUM, |factor| factor.0),
                }))
            }),
        })
    }

    fn read(path: &Path) -> Result<Option<Prices>, Finding> {
        let name = path.to_string_lossy();
        let help = "write each model as `[models.\"name\"]`, with `input` and `output` in dollars for a million tokens";
        let Some(text) = SourceFile::read_text(Path::new(""), &name)? else { return Ok(None) };
        let table = toml::Deserializer::from(parse_toml_table(&name, &text)?);
        Prices::deserialize(table).map(Some).map_err(|error| {
            let (line, column) = position(&text, error.span().map_or(0, |span| span.start));
            Finding::new(Lint::InvalidValue, &Span::at(&*name, line, column), error.message(), help)
        })
    }
}

fn undated(name: &str) -> &str {
    let is_date = |rest: &str| {
        rest.len() >= 9 && rest.chars().all(|each| each == '-' || each.is_ascii_digit())
    };
    let date = name.match_indices("-20").find(|(at, _)| is_date(&name[*at..]));
    date.map_or(name, |(at, _)| &name[..at])
}

/// The region and the model in a name such as `us.anthropic.claude-opus-4-6-v1:0`.
fn without_bedrock_affixes(name: &str) -> (&str, &str) {
    let parts = ["anthropic.", "openai."].iter().find_map(|vendor| name.split_once(vendor));
    let Some((region, name)) = parts else { return ("", name) };
    let is_version = |rest: &str| rest.chars().all(|each| each == ':' || each.is_ascii_digit());
    let versioned = name.rsplit_once("-v").filter(|(_, rest)| is_version(rest));
    (region.trim_end_matches('.'), versioned.map_or(name, |(name, _)| name))
}

impl Tariff<'_> {
    pub(super) fn cost(self, tokens: Tokens) -> Option<f64> {
        Some(self.price.cost(tokens)? * self.factor)
    }

    fn times(self, factor: f64) -> Self {
        Tariff { factor: self.factor * factor, ..self }
    }
}

impl Price {
    fn cost(&self, tokens: Tokens) -> Option<f64> {
        let price =
            self.long.as_deref().filter(|long| tokens.prompt() > long.above).unwrap_or(self);
        let Amount(input) = price.input;
        let hour = tokens.cache_write_hour.min(tokens.cache_write);
        let cache_read = if tokens.cache_read == 0 { Amount(0.0) } else { price.cache_read? };
        let parts = [
            (tokens.input, price.input),
            (tokens.output, price.output),
            (tokens.cache_read, cache_read),
            (tokens.cache_write - hour, price.cache_write.unwrap_or(Amount(input * 1.25))),
            (hour, price.cache_write_hour.unwrap_or(Amount(input * 2.0))),
        ];
        Some(parts.iter().map(|(count, Amount(each))| *count as f64 * each).sum::<f64>() / PER)
    }
}

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Amount, Self::Error> {
        let is_price = amount.is_finite() && amount >= 0.0;
        is_price.then_some(Amount(amount)).ok_or("a price must be a number, and not below 0")
    }
}
