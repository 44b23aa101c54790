//! The files that an inline program plainly writes or removes, in Python, JavaScript, Ruby or PHP.

use std::collections::BTreeMap;

use self::Token::{Mark, Text, Word};
use crate::edit::{Edit, Step};

/// Functions that write the file which their first argument names.
const WRITERS: &str = "writeFile writeFileSync appendFile appendFileSync writeTextFile writeTextFileSync \
    createWriteStream file_put_contents";
/// Functions that remove it.
const REMOVERS: &str = "unlink unlinkSync rmSync rmtree rm_rf rm_f";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Mark(char),
}

/// One step for each call whose path is a string, or a variable that was last given one.
pub(super) fn steps(code: &str) -> Vec<Step> {
    // After a change of folder, a relative path could be any file.
    if code.contains("chdir") {
        return Vec::new();
    }
    let tokens = tokens(code);
    let (mut variables, mut steps) = (BTreeMap::new(), Vec::new());
    for start in 0..tokens.len() {
        let (before, rest) = tokens.split_at(start);
        let is_member = before.last() == Some(&Mark('.'));
        match rest {
            [Word(name), Mark('='), value @ ..] if !is_member => match path(value, &variables) {
                Some((path, [] | [Mark('\n' | ';'), ..])) => _ = variables.insert(*name, path),
                _ => _ = variables.remove(name),
            },
            [Word("for" | "as"), Word(name), ..] | [Word(name), Word("in" | "of"), ..] => {
                variables.remove(name);
            }
            _ => steps.extend(called(rest, is_member, &variables)),
        }
    }
    steps.dedup();
    steps
}

/// The step of the call that `tokens` start with.
fn called(tokens: &[Token], is_member: bool, variables: &BTreeMap<&str, &str>) -> Option<Step> {
    let is_variable = !matches!(tokens, [Word("Path"), ..]);
    if let Some((path, [Mark('.'), Word(method), Mark('('), rest @ ..])) =
        path(tokens, variables).filter(|_| !(is_member && is_variable))
    {
        return match *method {
            "write_text" | "write_bytes" | "touch" => Some(Step::new(path, Edit::Hidden)),
            "open" if is_writing_mode(rest) => Some(Step::new(path, Edit::Hidden)),
            "unlink" => Some(Step::new(path, Edit::Delete)),
            _ => None,
        };
    }
    let (owner, function, arguments) = match tokens {
        [Word(owner @ ("os" | "File" | "Bun")), Mark('.'), Word(name), Mark('('), rest @ ..] => {
            (*owner, *name, rest)
        }
        [Word(name), Mark('('), rest @ ..] => ("", *name, rest),
        _ => return None,
    };
    let (path, [Mark(',' | ')'), rest @ ..]) = path(arguments, variables)? else { return None };
    let is_among = |names: &str| names.split_ascii_whitespace().any(|name| name == function);
    let edit = match (owner, function) {
        ("os", "remove") | ("File", "delete") => Edit::Delete,
        ("File" | "Bun", "write") => Edit::Hidden,
        ("", "open" | "fopen" | "openSync") if is_writing_mode(rest) => Edit::Hidden,
        ("", _) if is_among(WRITERS) => Edit::Hidden,
        ("", _) if is_among(REMOVERS) => Edit::Delete,
        _ => return None,
    };
    Some(Step::new(path, edit))
}

/// The path that `tokens` start with, and what follows it.
fn path<'a, 'b>(
    tokens: &'b [Token<'a>],
    variables: &BTreeMap<&str, &'a str>,
) -> Option<(&'a str, &'b [Token<'a>])> {
    let tokens = tokens.strip_prefix(&[Word("pathlib"), Mark('.')]).unwrap_or(tokens);
    let (name, rest) = match tokens {
        [Word("Path"), Mark('('), name, Mark(')'), rest @ ..] | [name, rest @ ..] => (name, rest),
        [] => return None,
    };
    let path = match name {
        Text(text) if !text.is_empty() && !text.contains(['$', '\\', '{', '`', '~', '\n']) => text,
        Word(variable) => variables.get(variable)?,
        _ => return None,
    };
    Some((path, rest))
}

fn is_writing_mode(arguments: &[Token]) -> bool {
    let arguments = arguments.strip_prefix(&[Word("mode"), Mark('=')]).unwrap_or(arguments);
    matches!(arguments, [Text(mode), ..] if mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']))
}

/// Strings and comments are kept whole, so that code which they only quote is not taken for the program's.
fn tokens(mut code: &str) -> Vec<Token<'_>> {
    let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let quote = ["'''", "\"\"\"", "'", "\"", "`"].into_iter().find(|it| code.starts_with(it));
        let length = if let Some(quote) = quote {
            let inside = &code[quote.len()..];
            let end = string_length(inside, quote);
            tokens.push(Text(&inside[..end]));
            quote.len() + end + if inside[end..].starts_with(quote) { quote.len() } else { 0 }
        } else if first == '#' || code.starts_with("//") {
            code.find('\n').unwrap_or(code.len())
        } else if is_in_word(first) {
            let length = code.find(|it| !is_in_word(it)).unwrap_or(code.len());
            tokens.push(Word(&code[..length]));
            length
        } else {
            tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Mark(first)));
            first.len_utf8()
        };
        code = &code[length..];
    }
    tokens
}

/// A plain quote ends with its line at the latest, since it may be part of a regular expression.
fn string_length(text: &str, quote: &str) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if text[at..].starts_with(quote) || character == '\n' && matches!(quote, "'" | "\"") {
            return at;
        } else if character == '\\' {
            characters.next();
        }
    }
    text.len()
}
