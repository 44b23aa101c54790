//! The compiler as its users meet it: a project folder in, files and findings out.

mod aiming;
mod caps;
mod expansion;
mod files;
mod findings;
mod include;
mod layering;
mod lints;
mod lock;
mod min_version;
mod private;
mod projection;
mod properties;
mod round_trip;
mod rule_layout;
mod runtimes;
mod settings;
mod stances;
mod stock;
mod templates;
mod text_files;
mod tools;
mod uninstall;

use crate::support::{Run, Sandbox};

const SETTINGS: &str = ".claude/settings.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const INSTRUCTIONS: &str = ".claude/CLAUDE.md";
const SIX: &str =
    "runtimes = ['claude-code', 'codex', 'gemini-cli', 'opencode', 'copilot', 'cursor']";
const RULE: &str = "primitives/rules/a.toml";
const SERVER: &str = "primitives/mcp/wiki.toml";

/// A project without the stock catalog, and with `config` in its `harness.toml`.
fn bare(config: &str) -> Sandbox {
    Sandbox::new(&format!("catalog = false\n{config}"))
}

/// A project with one enforced rule, so that it registers the hook.
fn guarded() -> Sandbox {
    let project = bare("");
    project.write(RULE, crate::support::NO_FORCE_PUSH);
    project
}

fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

fn rule(text: &str) -> String {
    format!("text = {}\nopt_out = \"taste\"\n", quoted(text))
}

/// A skill, a workflow or a presentation.
fn described(text: &str) -> String {
    format!("text = {}\ndescription = \"Use it.\"\n", quoted(text))
}

fn role(class: &str, authority: &str) -> String {
    format!("{}class = \"{class}\"\nauthority = \"{authority}\"\n", described("Look."))
}

impl Sandbox {
    #[track_caller]
    fn assert_holds(&self, path: &str, part: &str) -> &Sandbox {
        let text = self.read(path);
        assert!(text.contains(part), "no `{part}` in:\n{text}");
        self
    }

    fn files(&self) -> std::collections::BTreeMap<String, Vec<u8>> {
        crate::support::snapshot(&self.root)
    }

    /// The generated files that hold `text`.
    fn holders(&self, text: &str) -> Vec<String> {
        let mut files = self.files();
        files.retain(|path, _| !path.starts_with("primitives/") && path != "harness.lock");
        files.retain(|_, bytes| String::from_utf8_lossy(bytes).contains(text));
        files.into_keys().collect()
    }

    #[track_caller]
    fn toml(&self, path: &str) -> toml_edit::DocumentMut {
        self.read(path).parse().unwrap()
    }
}

impl Run {
    /// The name of each finding shown, in order.
    fn lints(&self) -> Vec<&str> {
        let titles = self.stderr.lines();
        let titles =
            titles.filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
        titles.map(|title| title.split(']').next().unwrap()).collect()
    }

    #[track_caller]
    fn finds(&self, lints: &[&str]) -> &Run {
        assert_eq!(self.lints(), lints, "{}", self.stderr);
        self
    }
}
