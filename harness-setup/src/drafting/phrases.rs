//! The tables of `phrases.toml`, whose comments explain them.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value as Json;

use super::hedges::Hedge;

pub(super) static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
    toml::from_str(include_str!("phrases.toml")).expect("the embedded table is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Phrases {
    words: BTreeMap<String, Pattern>,
    pub(super) files: BTreeMap<String, Vec<String>>,
    pub(super) spellings: Vec<Vec<String>>,
    pub(super) harmless: Vec<String>,
    pub(super) filters: Vec<String>,
    pub(super) short_flags: BTreeMap<String, String>,
    pub(super) dependency: String,
    pub(super) twin_of_agents: String,
    pub(super) rivals: BTreeMap<String, Vec<String>>,
    pub(super) wrapped: Vec<Wrapped>,
    pub(super) jobs: BTreeMap<String, Job>,
    pub(super) usual: BTreeMap<String, Vec<String>>,
    pub(super) owners: BTreeMap<String, String>,
    pub(super) requests: BTreeMap<String, String>,
    pub(super) written_by: BTreeMap<String, String>,
    pub(super) topics: BTreeMap<String, Pattern>,
    pub(super) checkers: BTreeMap<String, Pattern>,
    pub(super) places: Vec<Place>,
    pub(super) areas: Vec<Area>,
    #[serde(rename = "rewrite")]
    rewrites: Vec<Rewrite>,
    verbs: Vec<Verb>,
    #[serde(rename = "idiom")]
    pub(super) idioms: Vec<Idiom>,
    #[serde(rename = "construct")]
    pub(super) constructs: Vec<Construct>,
}

/// The tools that a project's own commands wrap, by job, where it has the file `manifest`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wrapped {
    pub(super) manifest: String,
    /// The runners that belong to this language.
    pub(super) runners: Vec<String>,
    pub(super) jobs: BTreeMap<String, Vec<String>>,
    /// The commands that run every test.
    pub(super) suite: Vec<String>,
}

/// The words for a job in a sentence, and in a command that does it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Job {
    pub(super) noun: Pattern,
    pub(super) task: Pattern,
    #[serde(default)]
    pub(super) tools: Vec<String>,
}

/// Where projects keep the things that `noun` names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Place {
    pub(super) noun: Pattern,
    pub(super) globs: Vec<String>,
}

/// A part of a repository, and the names that its folder may have besides its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Area {
    pub(super) name: Pattern,
    pub(super) folders: Vec<String>,
}

/// A wording, and the plainer one that the other patterns know.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rewrite {
    from: Pattern,
    to: String,
}

/// The verbs for one act.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verb {
    act: Act,
    pattern: Pattern,
}

/// What is done to a command, a piece of code or a path.
#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Act {
    Run,
    Use,
    Import,
    Edit,
    Create,
    /// To put a file into git, or anything else to use.
    Add,
    Delete,
    Stage,
    Read,
    /// To read a file so that its text comes back to the agent.
    Print,
}

/// A well-known demand, with its detector written out. One whose id starts with `no-` is a ban.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Idiom {
    pub(super) id: String,
    pub(super) pattern: Pattern,
    /// What the file must not say anywhere.
    pub(super) unless: Option<Pattern>,
    /// What the statement and the sentence after it must not say.
    pub(super) unless_beside: Option<Pattern>,
    /// The one hedge with which it counts, if not any will do.
    pub(super) hedge: Option<Hedge>,
    /// Whether files list the act for people, so that listing it does not recommend it.
    #[serde(default)]
    pub(super) is_for_people: bool,
    /// Whether it yields to a clause that names the commands or the files.
    #[serde(default)]
    pub(super) is_vague: bool,
    pub(super) detector: Json,
}

/// A piece of code that a plain search for its name would get wrong.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Construct {
    pub(super) span: Pattern,
    pub(super) files: String,
    pub(super) content: Option<String>,
    pub(super) fires: Option<String>,
}

/// A regular expression in which `{name}` stands for an entry of `[words]`, and `§` for a code span.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Pattern {
    written: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Phrases {
    pub(super) fn get(&self, name: &str) -> &Regex {
        self.words[name].regex()
    }

    /// The act that `words` start with, and the words after its verb.
    pub(super) fn act<'a>(&self, words: &'a str) -> Option<(Act, &'a str)> {
        let found =
            |verb: &Verb| Some((verb.act, &words[verb.pattern.regex().find(words)?.end()..]));
        self.verbs.iter().find_map(found)
    }

    /// `masked` after each rewrite in turn.
    pub(super) fn reworded(&self, masked: &str) -> String {
        let rewrite =
            |text: String, it: &Rewrite| it.from.regex().replace_all(&text, &it.to).into_owned();
        self.rewrites.iter().fold(masked.to_owned(), rewrite)
    }

    /// Whether `text` has the words `name`, whatever its case and emphasis.
    pub(super) fn says(&self, name: &str, text: &str) -> bool {
        self.get(name).is_match(as_typed(text).to_lowercase().replace('*', "").trim())
    }
}

/// `text` with a keyboard's apostrophes, hyphens and spaces in place of those that editors put in.
pub(super) fn as_typed(text: &str) -> String {
    let typed = |mark| match mark {
        '’' => '\'',
        '\u{2010}' | '\u{2011}' => '-',
        '\u{A0}' | '\u{202F}' => ' ',
        _ => mark,
    };
    text.chars().map(typed).collect()
}

impl Pattern {
    pub(super) fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let pattern = self.expanded().replace('§', r"[\x{E000}-\x{E0FF}]");
            Regex::new(&pattern.replace('¬', r"\x{E000}-\x{E0FF}")).expect("the pattern is valid")
        })
    }

    fn expanded(&self) -> String {
        PHRASES.words.iter().fold(self.written.replace('\n', ""), |text, (name, words)| {
            let name = format!("{{{name}}}");
            match text.contains(&name) {
                true => text.replace(&name, &format!("(?:{})", words.expanded())),
                false => text,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::PHRASES;

    #[test]
    fn every_pattern_compiles() {
        let verbs = PHRASES.verbs.iter().map(|it| &it.pattern);
        let idioms = PHRASES
            .idioms
            .iter()
            .flat_map(|it| it.unless.iter().chain(&it.unless_beside).chain([&it.pattern]));
        let constructs = PHRASES.constructs.iter().map(|it| &it.span);
        let others = constructs.chain(PHRASES.rewrites.iter().map(|it| &it.from));
        let others = others.chain(PHRASES.topics.values()).chain(PHRASES.checkers.values());
        let others = others.chain(PHRASES.places.iter().map(|it| &it.noun));
        let others = others.chain(PHRASES.jobs.values().flat_map(|it| [&it.noun, &it.task]));
        let others = others.chain(PHRASES.areas.iter().map(|it| &it.name));
        for pattern in PHRASES.words.values().chain(verbs).chain(idioms).chain(others) {
            assert!(!pattern.regex().as_str().is_empty());
        }
        assert!(PHRASES.constructs.iter().all(|it| PHRASES.files.contains_key(&it.files)));
        let mut kinds = PHRASES.topics.keys().chain(PHRASES.checkers.keys());
        assert!(kinds.all(|it| PHRASES.files.contains_key(it)));
    }
}
