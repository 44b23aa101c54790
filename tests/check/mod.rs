//! `harness check` and `backtest --commits`, on real repositories.

mod commands;
mod formats;
mod history;
mod messages;
mod rules;
mod sources;
mod tools;

use serde_json::Value as Json;

use crate::changes::Session;
use crate::support::Run;

const NO_TODO: &str = "violation = { path = '*.py', content = 'TODO' }";

impl Session {
    /// The report of `check` with `flags`, which must end with `status`.
    #[track_caller]
    fn report(&self, flags: &str, status: i32) -> Json {
        self.run(&format!("check --format json {flags}")).expect(status).json()
    }

    /// Asserts the places of the violations, as `path:line`, and the exit status that follows from them.
    #[track_caller]
    fn finds(&self, flags: &str, expected: &[&str]) -> &Session {
        self.run(&format!("check --format json {flags}")).lists(expected);
        self
    }

    #[track_caller]
    fn commit(&self, message: &str) -> &Session {
        self.write(self.home.join("message"), message);
        self.by_hand("git add -A && git commit -q --allow-empty --cleanup=verbatim -F ~/message")
    }

    /// Adds a rule to the sources, and generates nothing.
    fn rule(&self, id: &str, level: &str, detector: &str) -> &Session {
        let rule = format!("text = 'Mind {id}.'\nenforce = '{level}'\n[detector]\n{detector}\n");
        self.write(format!("primitives/rules/{id}.toml"), rule);
        self
    }
}

impl Run {
    #[track_caller]
    fn lists(&self, expected: &[&str]) {
        let report = self.expect(i32::from(!expected.is_empty())).json();
        assert_eq!(places(&report["violations"]), expected, "{report:#}");
    }
}

fn places(violations: &Json) -> Vec<String> {
    let place = |violation: &Json| match (violation["path"].as_str(), violation["line"].as_u64()) {
        (Some(path), Some(line)) => format!("{path}:{line}"),
        (path, _) => path.unwrap_or("-").to_owned(),
    };
    violations.as_array().unwrap().iter().map(place).collect()
}
