//! Bans that name no command or path, and whose meaning depends on what the repository holds.

use serde_json::json;

use super::check::Check;
use super::clause::Clause;
use super::commands::{Proviso, Written};
use super::hedges;
use super::interpreter::{Draft, Interpreter};
use super::phrases::PHRASES;

pub(super) fn draft(of: &Interpreter, clause: &Clause) -> Option<Draft> {
    let draft = |words: &str, checks: fn(&Interpreter, &Draft) -> Vec<Check>| {
        let rest = &clause.text[PHRASES.get(words).find(&clause.text)?.end()..];
        let draft = of.draft(clause, hedges::among(rest, ""), "")?;
        Some(Draft { checks: checks(of, &draft), ..draft })
    };
    draft("the_suite", whole_suite).or_else(|| draft("other_languages", translations))
}

/// "Never run the whole test suite", which is a run with nothing to narrow it.
fn whole_suite(of: &Interpreter, draft: &Draft) -> Vec<Check> {
    let without = PHRASES.filters.iter().map(String::as_str).collect();
    let proviso = Proviso { without, is_whole_run: true, is_at_root: true, ..Proviso::default() };
    let languages = PHRASES.wrapped.iter().filter(|it| of.home.has_file(&it.manifest));
    let commands = languages.flat_map(|it| &it.suite).filter_map(|it| Written::parse(it, true));
    commands.filter_map(|it| of.ban(&it, &proviso, draft.hedge)).collect()
}

/// "Edit only `en.json`, and never the other locales."
fn translations(of: &Interpreter, _: &Draft) -> Vec<Check> {
    let said = format!("{} {}", of.statement.earlier, of.statement.text);
    let files = said.split('`').skip(1).step_by(2).find_map(|it| of.home.translations(it));
    Vec::from_iter(files.map(|files| {
        let violation = json!({ "path": files.globs, "change": "modify" });
        let edit = json!({ "path": files.example, "before": "a", "after": "b" });
        let table =
            json!({ "violation": violation, "fires": [edit], "quiet": [{ "path": "other" }] });
        Check { name: "no edit translations".to_owned(), table }
    }))
}
