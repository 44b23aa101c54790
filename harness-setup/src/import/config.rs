//! Writes `harness.toml`, or changes in an existing one only what the import needs.

use harness_core::check::Budget;
use harness_core::finding::{Findings, Level, Lint};
use toml_edit::{Array, DocumentMut, Item, table, value};

use super::project::Project;
use super::sources::Runtimes;

const NEW: &str = "\
runtimes = []
# No stock text is added to yours. Rules can still name the stock detectors.
catalog = false

# What the imported text measures, with room for more rules.
[caps]
";

/// The least room that a cap leaves above the imported text.
const TOKEN_ROOM: usize = 1_000;
const LINE_ROOM: usize = 100;

/// Lints that imported text often trips, and the lower level that each gets when it does.
const LOWERED: [(Lint, Level); 4] = [
    (Lint::DeadLink, Level::Warn),
    (Lint::ExampleSecret, Level::Allow),
    (Lint::HomePath, Level::Allow),
    (Lint::MissingPath, Level::Allow),
];

pub(super) struct Settings {
    pub(super) document: DocumentMut,
    /// Whether the caps and lints are ours to choose.
    is_new: bool,
}

impl Settings {
    pub(super) fn new(project: &Project, in_force: &Runtimes) -> Settings {
        let mut document =
            project.config.as_deref().unwrap_or(NEW).parse::<DocumentMut>().unwrap_or_default();
        let old = project.runtimes();
        match document.get_mut("runtimes").and_then(Item::as_array_mut) {
            Some(runtimes) => runtimes.extend(in_force.difference(&old)),
            None if old != *in_force => document["runtimes"] = value(Array::from_iter(in_force)),
            None => {}
        }
        Settings { document, is_new: project.is_fresh() }
    }

    /// The settings for the trial compilation, in which nothing that [`Settings::fit`] would adjust is an error.
    pub(super) fn lenient(&self) -> String {
        let mut lenient = Settings { document: self.document.clone(), ..*self };
        ["tokens", "lines"]
            .into_iter()
            .for_each(|unit| lenient.set("caps", unit, value(i64::from(i32::MAX))));
        for (lint, _) in LOWERED.iter().filter(|(lint, _)| lint.default_level() == Level::Deny) {
            lenient.set("lints", &lint.to_string(), value(Level::Warn.to_string()));
        }
        lenient.document.to_string()
    }

    /// Raises caps and lowers lints to fit the imported text, and returns a note for each change.
    pub(super) fn fit(
        &mut self,
        project: &Project,
        budget: Budget,
        findings: &Findings,
    ) -> Vec<String> {
        let mut said = Vec::new();
        let (Budget { tokens, lines, .. }, caps) = (budget, project.before.budget.caps);
        if project.config.is_none() {
            said.push(
                "`catalog = false`: no stock text is added, and the stock detectors stay available"
                    .to_owned(),
            );
        }
        if tokens > caps.tokens || lines > caps.lines || (self.is_new && tokens > 0) {
            for (unit, found, cap, room) in [
                ("tokens", tokens, caps.tokens, TOKEN_ROOM),
                ("lines", lines, caps.lines, LINE_ROOM),
            ] {
                if self.is_new || found > cap {
                    let cap = cap.max((found + room.max(found / 5)).next_multiple_of(room / 10));
                    self.set("caps", unit, value(i64::try_from(cap).unwrap_or(i64::MAX)));
                }
            }
            said.push(format!("the caps are set to leave room for more rules: {tokens} tokens and {lines} lines always load"));
        } else if project.config.is_none() {
            self.document.remove("caps");
            said.push("no text is always loaded, so the caps keep their defaults".to_owned());
        }
        for (lint, level) in LOWERED {
            let count = findings.iter().filter(|finding| finding.lint == lint).count();
            if count > 0 && (self.is_new || project.before.config.level(lint) == Level::Deny) {
                self.set("lints", &lint.to_string(), value(level.to_string()));
                said.push(format!(
                    "`{lint} = \"{level}\"`: the imported text has {count} of these"
                ));
            }
        }
        said
    }

    pub(super) fn text(&self) -> String {
        self.document.to_string()
    }

    fn set(&mut self, section: &str, key: &str, item: Item) {
        self.document.entry(section).or_insert_with(table)[key] = item;
    }
}
