//! Warns where a runtime would cut the instructions short without telling the model.

use std::collections::{BTreeMap, VecDeque};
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
            let (top, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let generated = generated_sizes(projection, name);
            if generated.is_empty() {
                continue;
            }
            let mut sizes = sizes_on_disk(root, top, name);
            sizes.extend(generated);
            for (path, total) in overflows(&sizes, name, limit) {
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

/// The size of the file called `name` in each folder that has one.
type Sizes = BTreeMap<String, usize>;

/// The first file of each chain, from the root down, that takes it past `limit`, with the chain's size.
fn overflows(sizes: &Sizes, name: &str, limit: usize) -> Vec<(String, usize)> {
    let overflow = |(folder, size): (&String, &usize)| {
        let above = Path::new(folder).ancestors().skip(1);
        let above = above.filter_map(|folder| sizes.get(folder.to_str()?));
        let above = above.fold(0, |total: usize, size| total.saturating_add(*size));
        let total = above.saturating_add(*size);
        (above <= limit && total > limit).then(|| (under(folder, name), total))
    };
    sizes.iter().filter_map(overflow).collect()
}

fn generated_sizes(projection: &Projection, name: &str) -> Sizes {
    let sizes = projection.outputs.iter().filter_map(|(path, rendered)| {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        match &rendered.content {
            Content::File { bytes, .. } if file == name => Some((folder.to_owned(), bytes.len())),
            _ => None,
        }
    });
    sizes.collect()
}

fn sizes_on_disk(root: &Path, top: &str, name: &str) -> Sizes {
    let (mut sizes, mut queue, mut seen) = (Sizes::new(), VecDeque::from([top.to_owned()]), 0);
    while let Some(folder) = queue.pop_front() {
        if let Ok(metadata) = fs::metadata(root.join(&folder).join(name)) {
            sizes.insert(folder.clone(), usize::try_from(metadata.len()).unwrap_or(usize::MAX));
        }
        if seen >= MOST_FOLDERS {
            continue;
        }
        let entries = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
        let mut children: Vec<String> = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|child| !child.starts_with('.') && !NEVER_SEARCHED.contains(&child.as_str()))
            .collect();
        children.sort();
        seen += children.len();
        queue.extend(children.iter().map(|child| under(&folder, child)));
    }
    sizes
}
