//! Reads and edits the user's own `harness.toml`.

use harness_core::document::{Node, Value, parse_toml};
use harness_core::finding::{Finding, Lint, Span};
use harness_core::model::Config;
use harness_core::parse::config;
use harness_core::settings::with_value;
use harness_core::source::SourceFile;
use harness_core::text::decode_utf8;
use serde_json::Value as Json;

use super::Install;

impl Install {
    /// The user's settings as written; an empty table if there is no file.
    pub fn settings(&self) -> Result<Node, Finding> {
        Ok(config::load(&self.sources, &self.settings_path())?
            .unwrap_or_else(|| self.no_settings()))
    }

    pub(super) fn no_settings(&self) -> Node {
        Node { value: Value::Table(Vec::new()), span: Span::file(self.settings_path()) }
    }

    /// The file's bytes with the dotted `key` at `value`, unless that would add a mistake.
    ///
    /// A mistake that is there already does not count, so that this can mend a file that has two.
    pub fn with_setting(
        &self,
        key: &str,
        value: &str,
        stock: &[SourceFile],
    ) -> Result<Vec<u8>, Finding> {
        let (path, keys) = (self.settings_path(), Vec::from_iter(key.split('.')));
        let known = self.compile(&self.settings()?, stock).findings;
        let bytes = match SourceFile::read(&self.sources, Config::FILE)? {
            Some(file) if decode_utf8(&file.bytes).is_some() => file.bytes.into_owned(),
            Some(file) => file.text(&path)?.into_bytes(),
            None => Vec::new(),
        };
        let attempt = |value: &Json| {
            let edited = with_value(&path, &bytes, &keys, value)?;
            let file = SourceFile {
                path: path.clone().into(),
                bytes: edited.into(),
                is_executable: false,
            };
            let findings = self.compile(&parse_toml(&path, &file.text(&path)?)?, stock).findings;
            let is_new = |finding: &&Finding| known.iter().all(|it| it.message != finding.message);
            // An unknown stance is only a warning, since a project may define it, but a near miss is treated as a typo.
            let is_fatal = |it: &&Finding| it.is_error() || it.help.starts_with("did you mean");
            // An include can be pinned only after it has been set.
            let mistakes = findings.iter().filter(|it| it.lint != Lint::UnpinnedInclude);
            let mistake = mistakes.filter(is_new).find(is_fatal).cloned();
            mistake.map_or_else(|| Ok(file.bytes.into_owned()), Err)
        };
        let (likeliest, others) = readings(key, value);
        attempt(&likeliest)
            .or_else(|mistake| others.iter().find_map(|it| attempt(it).ok()).ok_or(mistake))
    }

    fn settings_path(&self) -> String {
        self.sources.join(Config::FILE).display().to_string()
    }
}

/// The likeliest value of a command-line word, and an alternative. The shell strips quotes, so its type is ambiguous.
fn readings(key: &str, word: &str) -> (Json, Option<Json>) {
    let as_toml =
        parse_toml("", &format!("value = {word}")).ok().filter(|_| !word.contains(['\n', '#']));
    match as_toml.as_ref().and_then(|table| table.get("value")) {
        Some(value) => (value.to_json(), Some(word.into())),
        None if ["runtimes", "disable"].contains(&key) => {
            let names = word.trim_matches(['[', ']']).split(',').map(str::trim);
            (names.filter(|name| !name.is_empty()).collect(), None)
        }
        None => (word.into(), None),
    }
}
