//! Errors that the build script finds and a macro reports, since only the compiler's errors reach an editor.

use serde::{Deserialize, Serialize};

use crate::document::{Node, Value};
use crate::finding::{Finding, Lint, Span};
use crate::model::Declaration;
use crate::parse::rust::Scan;

/// An error that no attribute can detect alone, and the macro that is to report it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Deferred {
    reporter: Reporter,
    /// Its line and column, if it lies in the reporter's own item.
    position: Option<(usize, usize)>,
    lint: Lint,
    message: String,
    help: String,
}

#[derive(Debug, Serialize, Deserialize)]
enum Reporter {
    /// The attribute of the item with this key, and on this line if there are several.
    Item { key: String, line: Option<u32> },
    /// `harness::main!()`.
    Main,
}

impl Deferred {
    /// `None` if the crate has no macro that could report `finding`.
    pub(super) fn of(finding: &Finding, scan: &Scan) -> Option<Deferred> {
        let Finding { span, lint, message, help, .. } = finding.clone();
        // The compiler drops an item under a false `cfg` before its attribute runs.
        let items = || scan.declarations.iter().filter(|it| !scan.conditional.contains(&it.span));
        let by_item = |item: &Declaration| {
            let namesakes = scan.declarations.iter().filter(|it| it.key == item.key).count();
            let line = (namesakes > 1).then_some(item.span.line);
            Reporter::Item { key: item.key.to_string(), line }
        };
        let is_owner =
            |it: &&Declaration| it.span == span || it.document.iter().any(|it| holds(it, &span));
        if let Some(owner) = items().find(is_owner) {
            let position = Some((span.line as usize, span.column as usize));
            return Some(Deferred { reporter: by_item(owner), position, lint, message, help });
        }
        // Every build compiles the library, and not every build the binary.
        let library = &scan.declarations[..scan.in_library];
        let reporter = match items().next() {
            Some(first) if library.iter().any(|it| it.span == first.span) => by_item(first),
            _ if scan.binary.is_some() => Reporter::Main,
            first => by_item(first?),
        };
        Some(Deferred {
            reporter,
            position: None,
            lint,
            message: format!("{span}: {message}"),
            help,
        })
    }

    /// The finding, if the attribute of `item` is to report it.
    pub fn for_item(&self, item: &Declaration) -> Option<Finding> {
        let Reporter::Item { key, line } = &self.reporter else { return None };
        let span = self.position.map_or(item.span.clone(), |(line, at)| Span::at("", line, at));
        (*key == item.key.to_string() && line.is_none_or(|line| line == item.span.line))
            .then(|| self.at(&span))
    }

    /// The finding, if `harness::main!()` is to report it.
    pub fn for_main(&self) -> Option<Finding> {
        matches!(self.reporter, Reporter::Main).then(|| self.at(&Span::file("")))
    }

    fn at(&self, span: &Span) -> Finding {
        Finding::new(self.lint, span, &self.message, &self.help)
    }
}

fn holds(node: &Node, span: &Span) -> bool {
    node.span.path == span.path && (node.span.line..=node.span.end_line).contains(&span.line)
        || match &node.value {
            Value::Array(items) => items.iter().any(|item| holds(item, span)),
            Value::Table(entries) => {
                entries.iter().any(|(key, it)| key.span == *span || holds(it, span))
            }
            _ => false,
        }
}
