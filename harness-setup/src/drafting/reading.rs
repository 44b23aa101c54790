//! A statement in the form that the patterns read.

use regex_lite::Captures;

use super::LONGEST_STATEMENT;
use super::clause::{Clause, Polarity, clauses};
use super::phrases::{PHRASES, as_typed};

/// The first code span becomes this private-use character, and so on.
const FIRST_MARK: u32 = 0xE000;
const MOST_SPANS: usize = 256;

/// A sentence in lower case, without emphasis or idle asides, and with one character for each code span.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) masked: String,
    /// None if it names nothing that a detector can see, or has no word of a demand.
    pub(super) clauses: Vec<Clause>,
    spans: Vec<String>,
    /// The asides, which may hold an exception.
    pub(super) asides: String,
    /// What the rule will quote: the statement, after the line that it completes, if any.
    pub(super) quote: String,
    /// Whether that line only gives it an occasion.
    pub(super) is_only_duty: bool,
}

impl Reading {
    pub(super) fn of(text: &str) -> Reading {
        let mut reading = Reading::default();
        let masked = reading.mask(&with_backticks(text));
        let masked = PHRASES.get("crossed_line").replace(&masked, "$1 | never |");
        let masked = PHRASES.get("cross").replace(&masked, "never ");
        let masked = PHRASES.get("ornament").replace_all(&masked, "");
        let part = if PHRASES.says("occasion_cue", &masked) { "$1 for $2 changes" } else { "$0" };
        let masked = PHRASES.get("part_aside").replace_all(&masked, part);
        let masked = reading.sort_asides(&PHRASES.get("dash").replace_all(&masked, " | "));
        let mut masked = Vec::from_iter(masked.split_whitespace()).join(" ");
        if (!reading.spans.is_empty() || PHRASES.get("idiom_cue").is_match(&masked))
            && masked.len() <= 2 * LONGEST_STATEMENT
            && PHRASES.get("cue").is_match(&masked)
        {
            masked = PHRASES.reworded(&masked);
            reading.clauses = clauses(&masked);
        }
        Reading { masked, ..reading }
    }

    fn mask(&mut self, text: &str) -> String {
        let mut masked = String::new();
        let mut mark = |span: &str| {
            let mark = char::from_u32(FIRST_MARK + self.spans.len().min(MOST_SPANS) as u32);
            let git = if PHRASES.get("git_verb").is_match(span) { "git " } else { "" };
            self.spans.push(format!("{git}{}", span.trim()));
            String::from_iter(mark)
        };
        for (index, piece) in text.split('`').enumerate() {
            if index % 2 == 1 {
                masked += &mark(piece);
                continue;
            }
            let piece = as_typed(piece).replace("**", "").replace("__", "");
            let piece = PHRASES.get("unquoted").replace_all(&piece, |found: &Captures| {
                let before = found.get(1).map_or("", |it| it.as_str());
                let span = &found[0][before.len()..];
                let is_name = span.chars().all(char::is_alphabetic);
                format!("{before}{}", if is_name { mark(&span.to_lowercase()) } else { mark(span) })
            });
            masked += &piece.to_lowercase().replace("e.g.", "such as").replace("i.e.", "such as");
        }
        masked.replace("such as,", "such as")
    }

    /// An aside names or narrows what it follows, or is a clause of its own, or is left out.
    fn sort_asides(&mut self, masked: &str) -> String {
        let sort = |found: &Captures| {
            let (aside, rest) = (&found["aside"], &found["rest"]);
            if PHRASES.says("remedy_aside", aside) {
                return rest.to_owned();
            }
            self.asides.extend([aside, ";"]);
            let before = found.get(0).map_or("", |it| &masked[..it.start()]);
            let names = !before.ends_with(is_span) && PHRASES.says("naming_aside", aside);
            // How a file is generated demands nothing, and would stand between it and a later "it".
            let explains = PHRASES.says("is_generated", before) && !PHRASES.says("firm", aside);
            if aside.parse().is_ok_and(|it| self.span(it).is_some_and(|it| it.len() == 2)) {
                // A flag's short form.
                format!(" or {aside}{rest}")
            } else if explains {
                rest.to_owned()
            } else if names || PHRASES.says("narrowing_aside", aside) {
                found[0].to_owned()
            } else if PHRASES.says("demanding_aside", aside) {
                let rest =
                    if aside.starts_with("not ") { rest.trim_end_matches(':') } else { rest };
                format!("{rest} | {aside} ")
            } else {
                rest.to_owned()
            }
        };
        PHRASES.get("aside").replace_all(masked, sort).into_owned()
    }

    /// The code spans in a part of [`Reading::masked`].
    pub(super) fn spans_in<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a str> {
        part.chars().filter_map(|it| self.span(it))
    }

    pub(super) fn span(&self, mark: char) -> Option<&str> {
        let index = u32::from(mark).checked_sub(FIRST_MARK)? as usize;
        self.spans.get(index).filter(|_| index < MOST_SPANS).map(String::as_str)
    }

    /// A part of [`Reading::masked`] with its code spans put back, in lower case.
    pub(super) fn spelled(&self, part: &str) -> String {
        let spell = |it: char| self.span(it).map_or_else(|| it.to_string(), str::to_lowercase);
        part.chars().map(spell).collect()
    }

    /// The code spans in `part` that the sentence does not turn against.
    pub(super) fn endorsed(&self, part: &str) -> Vec<&str> {
        if self.spans.is_empty() {
            return Vec::new();
        }
        let negated = self.clauses.iter().filter(|it| it.polarity != Polarity::Demanded);
        let disowned = PHRASES.get("disowned").find_iter(&self.masked).map(|it| it.as_str());
        let against = String::from_iter(negated.map(|it| it.text.as_str()).chain(disowned));
        part.chars().filter(|it| !against.contains(*it)).filter_map(|it| self.span(it)).collect()
    }

    /// Those in each match of the words `name`.
    pub(super) fn endorsed_by(&self, name: &str) -> Vec<String> {
        let found = PHRASES.get(name).find_iter(&self.masked);
        found.flat_map(|it| self.endorsed(it.as_str())).map(str::to_owned).collect()
    }
}

/// Whether a parenthesis is open at the end of `before`.
pub(super) fn is_in_brackets(before: &str) -> bool {
    before.matches('(').count() > before.matches(')').count()
}

/// Whether `masked` holds a code span.
pub(super) fn has_span(masked: &str) -> bool {
    masked.chars().any(is_span)
}

pub(super) fn is_span(mark: char) -> bool {
    u32::from(mark).checked_sub(FIRST_MARK).is_some_and(|it| (it as usize) < MOST_SPANS)
}

/// `text` with one code span for each file that it links to, tool that it rules out, glob and command.
fn with_backticks(text: &str) -> String {
    let link = |found: &Captures| {
        let (label, target) = (&found["label"], found["target"].trim_start_matches("./"));
        let is_file = PHRASES.says("local_target", target)
            && (!label.contains(['`', '/']) || target.ends_with(label.trim_matches('`')));
        if is_file { format!("`{target}`") } else { label.to_owned() }
    };
    let name = |found: &Captures| format!("`{}`", found[0].to_lowercase());
    let names =
        |found: &Captures| PHRASES.get("tool_name").replace_all(&found[0], name).into_owned();
    let commands = |found: &Captures| format!("`git {}`", found[1].replace('/', "`, `git "));
    let text = PHRASES.get("link").replace_all(text, link).replace("``", "`");
    let text = PHRASES.get("kind_in_folder").replace_all(&text, "`$2/**/*$1`");
    let text = PHRASES.get("git_verbs").replace_all(&text, commands);
    PHRASES.get("ruled_out").replace_all(&text, names).into_owned()
}
