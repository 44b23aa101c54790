//! `--budgets`: shows what each role's runs use, and re-seeds the soft budgets from that.

use std::path::Path;

use harness_core::compile::Compilation;
use harness_core::install::write_atomically;
use harness_core::model::{COST, Origin, Spend};
use harness_core::posture::Posture;
use harness_core::resolve::{Layer, Stances};
use harness_core::source::SourceFile;
use harness_measure::History;
use harness_measure::report::{Percentiles, RoleRuns};
use serde_json::json;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use super::table::{Cell, print_aligned, print_csv};
use super::{Format, View};
use crate::cli::report::{Failure, counted, print, print_json};

const FILE: &str = "primitives/stances/cost.toml";
const HEADER: [&str; 11] = [
    "role",
    "runs",
    "tokens_p50",
    "tokens_p75",
    "tokens_p90",
    "tokens_budget",
    "calls_p50",
    "calls_p75",
    "calls_p90",
    "calls_budget",
    "status",
];

/// Each role's runs, against the project's own choice of `cost`, which its role files hold.
pub(super) struct Budgets {
    variant: Option<String>,
    roles: Vec<RoleRuns>,
    partial_runs: usize,
}

impl Budgets {
    pub(super) fn of(history: &History, compilation: &Compilation) -> Budgets {
        let layers = [(Layer::Project, &compilation.config.stances)];
        let stances =
            Stances::resolve(&compilation.facts.stances, &layers, &mut Default::default());
        let (roles, partial_runs) =
            RoleRuns::all(history, &Posture::of(&compilation.catalog, &stances));
        Budgets { variant: stances.variant(COST).map(str::to_owned), roles, partial_runs }
    }

    pub(super) fn show(&self, view: &View, history: &History) {
        let rows = Vec::from_iter(self.roles.iter().map(cells));
        match view.format {
            Format::Json => {
                let object = json!({
                    "variant": self.variant,
                    "roles": self.roles,
                    "partial_runs": self.partial_runs,
                });
                print_json(&view.with_scope(&history.scope, object));
            }
            Format::Csv => print_csv(&HEADER, &rows),
            Format::Table => {
                print(view.heading(&history.scope));
                if rows.is_empty() {
                    print("no run is wholly known; `--all` covers every date and repository");
                } else {
                    print_aligned(&HEADER, &rows);
                }
                if self.partial_runs > 0 {
                    let runs = counted(self.partial_runs, "run");
                    print(format_args!("left out: {runs} with a response that has no final count"));
                }
            }
        }
    }

    /// The rows as `--write` would put them.
    pub(super) fn print_seeds(&self) {
        let Some(variant) = self.variant.as_ref().filter(|_| self.seeds().next().is_some()) else {
            return;
        };
        print(format_args!("\n# `--write` puts these in {FILE}\n[variants.{variant}.roles]"));
        for (role, seed) in self.seeds() {
            let mut row = InlineTable::new();
            set_budget(&mut row, seed);
            print(format_args!("{role} = {row}"));
        }
    }

    pub(super) fn write(&self, root: &Path, compilation: &Compilation) -> Result<(), Failure> {
        let count = self.seeds().count();
        if count == 0 {
            print(format_args!(
                "\nnothing written: no role of the catalog has {} runs",
                RoleRuns::ENOUGH
            ));
            return Ok(());
        }
        let by_hand = |message: &str| {
            Failure::new(
                message,
                "run it without `--write`, and copy the rows to where the stance is declared",
            )
        };
        let (variant, stance) = (self.variant.as_ref().zip(compilation.catalog.stance(COST)))
            .ok_or_else(|| {
                Failure::new(
                    "this project has no `cost` stance",
                    "take it out of `disable`, or declare one",
                )
            })?;
        let text = source(root, &stance.declaration.origin).ok_or_else(|| {
            by_hand(&format!("the `cost` stance is declared in a pack or in Rust, not in {FILE}"))
        })?;
        let edited =
            self.edit(&text, variant).ok_or_else(|| by_hand(&format!("cannot edit {FILE}")))?;
        write_atomically(&root.join(FILE), edited.as_bytes(), None)
            .map_err(|cause| by_hand(&format!("cannot write {FILE}: {cause}")))?;
        print(format_args!(
            "\nre-seeded {} of `{variant}` in {FILE}; run `harness generate` to put that in force",
            counted(count, "role")
        ));
        Ok(())
    }

    fn seeds(&self) -> impl Iterator<Item = (&str, Spend)> {
        self.roles.iter().filter_map(|runs| Some((runs.role.as_str(), runs.seed?)))
    }

    /// Changes the budgets' cells, and keeps every other key and comment.
    fn edit(&self, text: &str, variant: &str) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let variant = document.get_mut("variants")?.get_mut(variant)?;
        let rows = if variant.is_table() { toml_edit::table() } else { inline_table() };
        let rows =
            variant.as_table_like_mut()?.entry("roles").or_insert(rows).as_table_like_mut()?;
        for (role, seed) in self.seeds() {
            let row = rows.entry(role).or_insert_with(inline_table);
            set_budget(row.as_table_like_mut()?, seed);
            row.as_inline_table_mut().into_iter().for_each(InlineTable::fmt);
        }
        Some(document.to_string())
    }
}

/// The project's own file, or else the stock one made ready to be the project's.
fn source(root: &Path, origin: &Origin) -> Option<String> {
    match origin {
        Origin::Project => SourceFile::read(root, FILE).ok()??.text(FILE).ok(),
        Origin::Stock => {
            let stock = crate::STOCK.iter().find(|file| file.path == FILE)?;
            Some(format!("overrides = true\n{}", stock.text(FILE).ok()?))
        }
        Origin::Pack(_) | Origin::Pinned { .. } | Origin::Included(_) => None,
    }
}

fn inline_table() -> Item {
    toml_edit::value(InlineTable::new())
}

fn set_budget(row: &mut dyn TableLike, budget: Spend) {
    for (key, count) in [("output_tokens", budget.output_tokens), ("tool_calls", budget.tool_calls)]
    {
        let Some(count) = count.and_then(|count| i64::try_from(count).ok()) else { continue };
        let (cell, mut value) = (row.entry(key).or_insert(toml_edit::value(0)), Value::from(count));
        *value.decor_mut() = cell.as_value().map(Value::decor).cloned().unwrap_or_default();
        *cell = Item::Value(value);
    }
}

fn cells(runs: &RoleRuns) -> Vec<Cell> {
    let figures = |Percentiles { p50, p75, p90 }, budget: Option<usize>| {
        [Some(p50), Some(p75), Some(p90), budget.map(|count| count as u64)].map(Cell::Count)
    };
    let status = match (runs.budget, runs.seed) {
        (None, _) => "not in the catalog".to_owned(),
        (_, None) => format!("under {} runs", RoleRuns::ENOUGH),
        _ => "re-seed".to_owned(),
    };
    let budget = runs.budget.unwrap_or_default();
    let mut cells = vec![Cell::from(&runs.role), Cell::Count(Some(runs.runs as u64))];
    cells.extend(figures(runs.output_tokens, budget.output_tokens));
    cells.extend(figures(runs.tool_calls, budget.tool_calls));
    cells.push(status.into());
    cells
}
