//! What shell text might run, where its grammar could not be read.
//!
//! After a syntax error, quoting and command boundaries are unknown. So every word is treated as
//! the start of a command, and the result is judged like any other line.

use crate::text::is_listed;

/// The longest guess that is made.
const MAX_BYTES: usize = 256 << 10;
/// The most words in a guessed command, unless it starts a statement.
const MAX_WORDS: usize = 32;

const REPLACEMENTS: [(&str, &str); 11] = [
    ("\\\n", " "),
    ("=\"", "= "),
    ("='", "= "),
    (":'", ": "),
    ("$'", ""),
    ("${", "$"),
    ("$(", "$unknown;"),
    (">&", " "),
    ("||", ";"),
    ("|", " | "),
    (">", " > "),
];

/// Bash's reserved words would make the guess a syntax error itself.
const RESERVED: &str =
    "if then elif else fi for foreach select in while until repeat do done case esac function !";

/// One line of plain bash for each command that `texts` might hold, unless those are too many.
pub(super) fn of<'a>(mut texts: impl Iterator<Item = &'a str>) -> Option<String> {
    texts.try_fold(String::new(), extended)
}

fn extended(mut guess: String, text: &str) -> Option<String> {
    let plain =
        REPLACEMENTS.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let plain = plain.replace(['\'', '"'], "").replace(['<', '[', ']', '#'], " ");
    let is_operator = |word: &str| matches!(word, "|" | ">");
    for statement in plain.split([';', '&', '\n', '(', ')', '{', '}', '`']) {
        let words = statement.split_whitespace().map(|word| word.trim_end_matches('\\'));
        let mut words: Vec<_> = words.filter(|word| !is_listed(word, RESERVED)).collect();
        words.dedup_by(|word, previous| is_operator(word) && is_operator(previous));
        for (start, first) in words.iter().enumerate() {
            if *first == "|" || first.starts_with('-') {
                continue;
            }
            let end = if start == 0 { words.len() } else { words.len().min(start + MAX_WORDS) };
            guess.push_str(words[start..end].join(" ").trim_end_matches(['|', '>', ' ']));
            guess.push('\n');
            if guess.len() > MAX_BYTES {
                return None;
            }
        }
    }
    Some(guess)
}
