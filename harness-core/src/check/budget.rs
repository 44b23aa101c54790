//! Measures the always-loaded text and checks it against the caps.

use std::cmp::Reverse;
use std::fmt;

use crate::document::Node;
use crate::finding::{Findings, Lint, Span};
use crate::model::{Caps, Catalog, Declaration, Primitive, Prose, Rule};
use crate::render::Runtime;

const CHARACTERS_PER_TOKEN: usize = 4;
const MOST_CONTRIBUTORS: usize = 5;

/// The size of the always-loaded text, whichever variants are chosen.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Characters divided by four, rounded up.
    pub tokens: usize,
    /// Lines.
    pub lines: usize,
    /// The limits on both.
    pub caps: Caps,
    /// The tokens in the names and descriptions of roles and skills. A runtime lists those in
    /// every request too, and the caps leave them out.
    pub description_tokens: usize,
}

struct Contributor<'a> {
    declaration: &'a Declaration,
    characters: usize,
    lines: usize,
}

impl Budget {
    /// The size of one text, as the caps count it.
    pub fn tokens_in(text: &str) -> usize {
        text.chars().count().div_ceil(CHARACTERS_PER_TOKEN)
    }

    /// Whether any runtime that a rule is for loads it in every session.
    pub fn counts(rule: &Primitive<Rule>, runtimes: &[Runtime]) -> bool {
        let mut readers = runtimes.iter().filter(|runtime| rule.aim.includes(&runtime.name));
        rule.aim.source.is_none()
            && (rule.scope().is_empty() || readers.any(|runtime| !runtime.keeps_scope_of(rule)))
    }

    /// Measures the text and reports a cap that it is over.
    pub(crate) fn check(
        catalog: &Catalog,
        caps: Caps,
        config: &Node,
        runtimes: &[Runtime],
        findings: &mut Findings,
    ) -> Budget {
        let rules = catalog.rules.iter().filter(|rule| Budget::counts(rule, runtimes));
        let mut contributors: Vec<_> =
            rules.map(|rule| longest(&rule.declaration, [&rule.text])).collect();
        for stance in &catalog.stances {
            let texts = stance.variants.iter().map(|variant| &variant.text);
            contributors.push(longest(&stance.declaration, texts));
        }
        // One presentation applies at a time, so they count as the variants of a stance do.
        let styles = || catalog.presentations.iter();
        let biggest = styles().max_by_key(|style| style.text.text().len());
        contributors.extend(
            biggest.map(|biggest| longest(&biggest.declaration, styles().map(|style| &style.text))),
        );

        let tokens = |characters: usize| characters.div_ceil(CHARACTERS_PER_TOKEN);
        let roles = catalog.roles.iter().map(|it| (&it.declaration, &it.description));
        let skills = catalog.skills.iter().map(|it| (&it.declaration, &it.description));
        let listed =
            roles.chain(skills).flat_map(|(it, description)| [it.name(), &description.text]);
        let budget = Budget {
            description_tokens: tokens(listed.map(|text| text.chars().count()).sum()),
            tokens: tokens(contributors.iter().map(|contributor| contributor.characters).sum()),
            lines: contributors.iter().map(|contributor| contributor.lines).sum(),
            caps,
        };
        let mut check_cap = |lint,
                             unit: &str,
                             total: usize,
                             cap: usize,
                             size: &dyn Fn(&Contributor) -> usize| {
            if total <= cap {
                return;
            }
            contributors.sort_by_key(|contributor| Reverse(size(contributor)));
            let biggest = contributors.iter().take(MOST_CONTRIBUTORS);
            let biggest: Vec<_> = biggest
                .map(|each| format!("`{}` ({})", each.declaration.key, size(each)))
                .collect();
            let own = contributors.iter().map(|it| it.declaration).find(|it| it.is_own());
            let cap_span =
                config.get("caps").and_then(|caps| caps.get(unit)).map(|node| &node.span);
            let span: &Span =
                cap_span.or(own.map(|declaration| &declaration.span)).unwrap_or(&config.span);
            let message = format!(
                "always-loaded text is {total} {unit}, over the cap of {cap}; the biggest are {}",
                biggest.join(", ")
            );
            let help = format!("shorten them, move detail into a skill, or raise `caps.{unit}`");
            findings.report(lint, span, message, help);
        };
        check_cap(Lint::OverTokenCap, "tokens", budget.tokens, caps.tokens, &|each| {
            tokens(each.characters)
        });
        check_cap(Lint::OverLineCap, "lines", budget.lines, caps.lines, &|each| each.lines);
        budget
    }
}

/// Takes the maximum characters and lines separately, as they may come from different variants.
fn longest<'a>(
    declaration: &'a Declaration,
    texts: impl IntoIterator<Item = &'a Prose>,
) -> Contributor<'a> {
    let sizes =
        texts.into_iter().map(|prose| (prose.text().chars().count(), prose.text().lines().count()));
    let (characters, lines) =
        sizes.fold((0, 0), |most, size| (most.0.max(size.0), most.1.max(size.1)));
    Contributor { declaration, characters, lines }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Budget { tokens, lines, caps, .. } = self;
        write!(
            formatter,
            "always loaded: {tokens} of {} tokens, {lines} of {} lines",
            caps.tokens, caps.lines
        )
    }
}
