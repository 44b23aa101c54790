//! Warns where a runtime would cut the instructions short without telling the model.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use super::{Content, Projection, Templates};
use crate::finding::{Findings, Lint, Span};
use crate::model::Config;
use crate::source::under;

/// The search for nested instruction files is a courtesy, so it stops before it slows a large repository's build.
const MOST_FOLDERS: usize = 2_000;
const NEVER_SEARCHED: [&str; 5] = ["target", "node_modules", "vendor", "primitives", "templates"];

pub(crate) fn check_limits(
    root: &Path,
    config: &Config,
    templates: &Templates,
    projection: &Projection,
    findings: &mut Findings,
) {
    for runtime in &templates.runtimes {
        for (output, limit) in
            runtime.outputs.iter().filter_map(|output| Some((output, output.byte_limit?)))
        {
            let path = under(&config.out, &output.path);
            let Some(Content::File { bytes, .. }) =
                projection.outputs.get(&path).map(|rendered| &rendered.content)
            else {
                continue;
            };
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let overflows = if bytes.len() > limit {
                vec![(path.clone(), bytes.len())]
            } else {
                nested(root, folder, name, bytes.len(), limit)
            };
            for (path, total) in overflows {
                let message = format!(
                    "{} reads {limit} bytes of `{name}` from the root down, so it cuts the last {} of `{path}`",
                    runtime.title,
                    total - limit
                );
                findings.report(
                    Lint::TruncatedOutput,
                    &Span::file(path),
                    message,
                    "shorten the text, or move detail into a skill",
                );
            }
        }
    }
}

/// Each file called `name` below `top` that takes its chain of files past `limit`, with the chain's size.
fn nested(
    root: &Path,
    top: &str,
    name: &str,
    top_size: usize,
    limit: usize,
) -> Vec<(String, usize)> {
    let mut overflows = Vec::new();
    let mut queue = VecDeque::from([(top.to_owned(), top_size)]);
    let mut seen = 0;
    while let Some((folder, above)) = queue.pop_front().filter(|_| seen < MOST_FOLDERS) {
        let entries = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
        let mut children: Vec<String> = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|child| !child.starts_with('.') && !NEVER_SEARCHED.contains(&child.as_str()))
            .collect();
        children.sort();
        for child in children.iter().map(|child| under(&folder, child)) {
            seen += 1;
            let path = under(&child, name);
            let size = fs::metadata(root.join(&path))
                .map_or(0, |metadata| usize::try_from(metadata.len()).unwrap_or(usize::MAX));
            match above.saturating_add(size) {
                total if total > limit => overflows.push((path, total)),
                total => queue.push_back((child, total)),
            }
        }
    }
    overflows
}
