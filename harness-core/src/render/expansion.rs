//! Keeps text from being run, imported or substituted by the runtime that reads it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::iter;

use regex_lite::Regex;

use super::output::Each;
use super::runtime::{Runtime, string};
use crate::document::{Node, Table};
use crate::finding::{Findings, Lint, Span};
use crate::markdown::{Code, lines, missing_fence};
use crate::model::{Expansion, Kind, Prose};
use crate::text::shorten;

/// One thing that a runtime expands: a `[[syntax]]` table of its `runtime.toml`.
#[derive(Debug)]
pub(super) struct Syntax {
    /// The name by which an author asks for it.
    expansion: Expansion,
    places: Vec<Each>,
    /// What the runtime does, to follow its title in a message.
    effect: String,
    /// A substring that every match has. Checking it first avoids compiling the pattern for most
    /// texts.
    marker: String,
    /// Matches within one line; the group `at` is the active text, and the escape goes in front of it.
    pattern: String,
    regex: OnceCell<Option<Regex>>,
    spares_code: bool,
    /// Whether fenced blocks are left alone, though code spans are not.
    spares_fences: bool,
    escape: Option<String>,
    /// Whether the runtime takes the escape out again, so that the model sees the text as written.
    is_lossless: bool,
    span: Span,
}

impl Syntax {
    pub(super) fn read(node: &Node, findings: &mut Findings) -> Option<Syntax> {
        let keys = [
            "name",
            "in",
            "effect",
            "marker",
            "pattern",
            "spares_code",
            "spares_fences",
            "escape",
            "lossless",
        ];
        let mut table = Table::open(node, &keys, findings);
        Some(Syntax {
            expansion: table.required("name", Node::keyword)?,
            places: table.required("in", |node| node.list(Node::keyword))?,
            effect: table.required("effect", string)?,
            marker: table.required("marker", string)?,
            pattern: table.required("pattern", string)?,
            regex: OnceCell::new(),
            spares_code: table.flag("spares_code"),
            spares_fences: table.flag("spares_fences"),
            escape: table.optional("escape", string),
            is_lossless: table.flag("lossless"),
            span: node.span.clone(),
        })
    }

    /// The offset and text of each place where the runtime would act.
    fn find<'a>(&self, text: &'a str, findings: &mut Findings) -> Vec<(usize, &'a str)> {
        if !text.contains(&self.marker) {
            return Vec::new();
        }
        let Some(regex) = self.regex.get_or_init(|| Regex::new(&self.pattern).ok()) else {
            let message = "`pattern` is not a regular expression";
            findings.report(Lint::BrokenTemplate, &self.span, message, "fix it");
            return Vec::new();
        };
        let code = (self.spares_code || self.spares_fences).then(|| Code::certain(text));
        let marked = lines(text).filter(|(_, line)| line.contains(&self.marker));
        let found = marked.flat_map(|(start, line)| {
            let mut from = 0;
            iter::from_fn(move || {
                let at = regex.captures_at(line, from)?.name("at").filter(|at| !at.is_empty())?;
                // The regex has no look-behind, so resume at the match's last character, which may
                // be the context for the next match.
                let last = at.as_str().char_indices().skip(1).last();
                from = last.map_or(at.end(), |(last, _)| at.start() + last);
                Some((start + at.start(), at.as_str()))
            })
        });
        let spares = if self.spares_code { Code::contains } else { Code::is_fenced };
        found
            .filter(|(offset, _)| !code.as_ref().is_some_and(|code| spares(code, *offset)))
            .collect()
    }
}

impl Runtime {
    /// What this runtime would expand in `text`, the text of a primitive of `kind`.
    pub fn expansions(&self, kind: Kind, text: &str) -> Vec<Expansion> {
        let places: &[Each] = match kind {
            Kind::Rule => &[Each::Instructions, Each::ScopedRule],
            Kind::Role => &[Each::Role],
            Kind::Skill => &[Each::Skill],
            Kind::Workflow => &[Each::Workflow],
            _ => &[],
        };
        let acts = |syntax: &&Syntax| {
            syntax.places.iter().any(|place| places.contains(place))
                && !syntax.find(text, &mut Findings::default()).is_empty()
        };
        self.syntaxes.iter().filter(acts).map(|syntax| syntax.expansion).collect()
    }
}

/// The text as it must be written for `runtime` to take it literally in a file of this kind.
///
/// With `warn`, reports each text that the model will not see exactly as written.
pub(super) fn literal(
    prose: &Prose,
    runtime: &Runtime,
    place: Each,
    warn: bool,
    findings: &mut Findings,
) -> String {
    // Close an open code fence, or it would swallow the later texts in the shared instructions
    // file.
    let missing = (place == Each::Instructions).then(|| missing_fence(prose.text()));
    let closed = missing.flatten().map(|fence| format!("{}\n{fence}", prose.text()));
    let text = closed.as_deref().unwrap_or(prose.text());
    let mut escapes: BTreeMap<usize, &str> = BTreeMap::new();
    for syntax in runtime.syntaxes.iter().filter(|syntax| {
        syntax.places.contains(&place) && !prose.expand.contains(&syntax.expansion)
    }) {
        let mut found = syntax.find(text, findings);
        found.retain(|(offset, _)| !escapes.contains_key(offset));
        if let Some(escape) = &syntax.escape {
            escapes.extend(found.iter().map(|(offset, _)| (*offset, escape.as_str())));
        }
        if let Some((offset, active)) = found.first().filter(|_| warn && !syntax.is_lossless) {
            let written = &prose.written;
            let span = written
                .span
                .within(&written.text, written.text.trim_end().len() - prose.text().len() + offset);
            let outcome = if syntax.escape.is_some() {
                "so it is escaped, and the model sees the escape"
            } else {
                "and it cannot be escaped"
            };
            let message = format!(
                "{} {} at `{}`, {outcome}",
                runtime.title,
                syntax.effect,
                shorten(active.trim(), 40)
            );
            let reword = if syntax.spares_code { "put it in backticks" } else { "reword it" };
            let help = match place {
                Each::Settings => {
                    "write a variable as `${NAME}`, which is spelt for each runtime".to_owned()
                }
                _ => {
                    format!("{reword}, or ask for this with `expand = [\"{}\"]`", syntax.expansion)
                }
            };
            findings.report(Lint::ExpandedText, &span, message, help);
        }
    }
    let (mut literal, mut copied) = (String::with_capacity(text.len()), 0);
    for (offset, escape) in escapes {
        literal.extend([&text[copied..offset], escape]);
        copied = offset;
    }
    literal + &text[copied..]
}
