//! Tells an agent that edits a generated file where its text comes from.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::compile::{Request, compile};
use harness_core::model::{Declaration, Origin};
use harness_core::source::read_lossy;
use harness_project::user;

use super::lost_lines;
use crate::context::HookContext;

const MOST_NAMED: usize = 3;
/// A shorter line, such as a heading, could be any primitive's.
const SHORTEST_QUOTE: usize = 8;

/// Says what to edit instead of the file at `whole`, if `generate` or `sync` wrote all of it.
pub(super) fn advice(context: &HookContext, whole: &Path) -> Option<String> {
    let project = &context.project;
    let path = whole.strip_prefix(&project.root).ok().and_then(Path::to_str);
    let files = project.own_details().unwrap_or_default().files;
    if let Some(path) = path.filter(|path| files.contains_key(*path)) {
        let sources = sources(context, path).filter(|it| (1..=MOST_NAMED).contains(&it.len()));
        let sources = sources.map_or_else(
            || "the primitive under `primitives/`, or add a rule in `primitives/rules/`".to_owned(),
            |sources| Vec::from_iter(sources).join(" or "),
        );
        return Some(format!("Edit {sources}, and run `harness generate`."));
    }
    let is_synced = project.user.as_ref()?.details().ok()?.files.contains_key(&user::key(whole));
    let sources = user::sources().filter(|_| is_synced)?;
    Some(format!("Edit the user's sources in `{}`, and run `harness sync`.", sources.display()))
}

/// The sources of the lines that the call takes away, or else of the whole file.
fn sources(context: &HookContext, path: &str) -> Option<BTreeSet<String>> {
    let (root, stock) = (&context.project.root, context.installation.stock);
    // The lock file does not map primitives to files. Compiling is slow, but this call waits for
    // the user anyway.
    let compilation = compile(Request { root, stock, packs: None, plan: None }).ok()?;
    let held = &compilation.landings.iter().find(|landing| landing.path == path)?.held;
    let text = read_lossy(&root.join(path)).unwrap_or_default();
    // A declaration's text is searched as JSON, so each line is spelt that way too.
    let lost = lost_lines::of(context, &text).into_iter().filter(|it| it.len() >= SHORTEST_QUOTE);
    let lost =
        Vec::from_iter(lost.map(|it| serde_json::json!(it.trim_start_matches("- ")).to_string()));
    let is_quoted = |declaration: &Declaration| {
        let document = declaration.document.as_ref().map(|it| it.to_json().to_string());
        document.is_some_and(|it| lost.iter().any(|line| it.contains(&line[1..line.len() - 1])))
    };
    let quoted = BTreeSet::from_iter(held.iter().filter(|it| is_quoted(it)).map(|it| source(it)));
    Some(if quoted.is_empty() { held.iter().map(|it| source(it)).collect() } else { quoted })
}

fn source(declaration: &Declaration) -> String {
    match declaration.origin {
        Origin::Project | Origin::Included(_) => {
            let span = declaration.get("text").map_or(&declaration.span, |text| &text.span);
            format!("`{}`", span.path)
        }
        Origin::Stock | Origin::Pack(_) | Origin::Pinned { .. } => {
            format!("a new `primitives/{}.toml` with `overrides = true`", declaration.key)
        }
    }
}
