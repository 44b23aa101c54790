//! Reads `sed` programs far enough to tell what they insert, write and execute.

use super::command::Command;
use super::value::Value;
use crate::edit::Edit;

/// The longest programs whose edits are worked out, in bytes. Each edit is kept once for each file.
const LONGEST_FOLLOWED: usize = 1024;

/// What one `sed` program does besides filtering.
#[derive(Debug, Default)]
pub struct Effects {
    /// The replacements of `s`, and the text of `a`, `i` and `c`.
    pub new_text: Vec<String>,
    /// The shell text of each `e` command.
    pub shell_text: Vec<String>,
    /// It writes a file, executes something, or is not understood.
    pub may_write: bool,
}

/// The programs given on the command line, and the files that they are applied to.
pub fn programs_and_files(command: &Command) -> (Vec<Value>, Vec<&Value>) {
    let mut programs = command.values_of(&["-e", "--expression"]);
    // BSD sed takes the empty backup suffix of `-i ''` as a word of its own.
    let mut operands = command.operand_values().filter(|operand| !operand.text.is_empty());
    if programs.is_empty() && !command.has_any_flag(&["-f", "--file"]) {
        programs.extend(operands.next().cloned());
    }
    (programs, operands.collect())
}

/// Reads one program.
pub fn read(program: &str) -> Effects {
    let mut effects = Effects::default();
    if read_commands(program, &mut effects).is_none() {
        effects.may_write = true;
    }
    effects
}

/// What `sed -i` does to each file. It is empty where the `new_text` of its `programs` tells that best.
pub(super) fn edits(command: &Command, programs: &[Value], new_text: &[String]) -> Vec<Edit> {
    let has = |flags: &[&str]| command.has_any_flag(flags);
    let program = Vec::from_iter(programs.iter().map(|program| &*program.text)).join("\n");
    if program.len() > LONGEST_FOLLOWED {
        return Vec::new();
    }
    let is_plain = !has(&["-n", "--quiet", "--silent", "-z", "--null-data", "-f", "--file"])
        && programs.iter().all(|program| program.resolved.is_none());
    let replacements = literal_replacements(&program, has(&["-E", "-r", "--regexp-extended"]));
    if let Some(replacements) = replacements.filter(|_| is_plain) {
        return replacements;
    }
    // A word that the pattern has too may be old text, which only the result can tell from new.
    let new_text = new_text.join("\n");
    let is_carried = |word: &str| {
        word.len() > 2 && program.matches(word).count() > new_text.matches(word).count()
    };
    let is_hidden = new_text.trim().is_empty()
        || new_text.split(|it: char| !it.is_alphanumeric() && it != '_').any(is_carried);
    Vec::from_iter(is_hidden.then_some(Edit::Hidden))
}

/// The edits of a program that only puts plain texts in place of others, on every line.
fn literal_replacements(mut rest: &str, is_extended: bool) -> Option<Vec<Edit>> {
    let special = if is_extended { ".*[]^$(){}+?|" } else { ".*[]^$" };
    let mut edits = Vec::new();
    while !rest.is_empty() {
        rest = rest.strip_prefix('s')?;
        let delimiter = next(&mut rest)?;
        let old = literal(&mut rest, delimiter, special).filter(|old| !old.is_empty())?;
        let new = literal(&mut rest, delimiter, "&")?;
        let is_everywhere = match until(&mut rest, &[';', '\n']).trim() {
            "g" => true,
            "" => false,
            _ => return None,
        };
        edits.push(Edit::Replace { old, new, is_everywhere });
        rest = rest.trim_start_matches([';', ' ', '\n']);
    }
    (!edits.is_empty()).then_some(edits)
}

/// Takes the text up to `delimiter`, if each of its `special` characters is escaped and no other has a meaning.
fn literal(rest: &mut &str, delimiter: char, special: &str) -> Option<String> {
    let mut text = String::new();
    loop {
        text.push(match next(rest)? {
            character if character == delimiter => return Some(text),
            '\\' => next(rest).filter(|it| special.contains(*it) || "\\/.\"-".contains(*it))?,
            character if special.contains(character) => return None,
            character => character,
        });
    }
}

fn read_commands(mut rest: &str, effects: &mut Effects) -> Option<()> {
    loop {
        rest = rest
            .trim_start_matches(|it: char| it.is_ascii_digit() || "$,~+!;{}IM \t\n".contains(it));
        let Some(letter) = next(&mut rest) else { return Some(()) };
        match letter {
            '/' => skip_pattern(&mut rest, '/')?,
            '\\' => next(&mut rest).and_then(|delimiter| skip_pattern(&mut rest, delimiter))?,
            's' | 'y' => {
                let delimiter = next(&mut rest)?;
                if letter == 's' {
                    skip_pattern(&mut rest, delimiter)?
                } else {
                    delimited(&mut rest, delimiter).map(drop)?
                }
                effects.new_text.push(delimited(&mut rest, delimiter)?);
                rest = rest
                    .trim_start_matches(|it: char| it.is_ascii_digit() || "gpiImM".contains(it));
            }
            'a' | 'i' | 'c' => {
                rest = rest.trim_start_matches([' ', '\\', '\n']);
                let text = delimited(&mut rest, '\n');
                effects.new_text.push(text.unwrap_or_else(|| std::mem::take(&mut rest).to_owned()));
            }
            'e' => {
                effects.may_write = true;
                effects.shell_text.push(until(&mut rest, &['\n']).to_owned());
            }
            'w' | 'W' => {
                effects.may_write = true;
                until(&mut rest, &['\n']);
            }
            '#' | 'r' | 'R' => _ = until(&mut rest, &['\n']),
            ':' | 'b' | 't' | 'T' => _ = until(&mut rest, &['\n', ';']),
            _ if "pPdDnNgGhHxlqQz=F".contains(letter) => {}
            _ => return None,
        }
    }
}

fn next(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

fn until<'a>(rest: &mut &'a str, ends: &[char]) -> &'a str {
    let (text, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    *rest = after;
    text
}

/// In a regular expression, the delimiter is ordinary between brackets.
fn skip_pattern(rest: &mut &str, delimiter: char) -> Option<()> {
    loop {
        match next(rest)? {
            '\\' => _ = next(rest)?,
            character if character == delimiter => return Some(()),
            '[' => {
                *rest = rest.strip_prefix('^').unwrap_or(rest);
                *rest = rest.strip_prefix(']').unwrap_or(rest);
                while !rest.starts_with(']') {
                    if next(rest)? == '[' && rest.starts_with([':', '.', '=']) {
                        *rest = rest.split_once(']')?.1;
                    }
                }
            }
            _ => {}
        }
    }
}

/// Takes the text up to an unescaped `delimiter`, or leaves `rest` alone if there is none.
fn delimited(rest: &mut &str, delimiter: char) -> Option<String> {
    let (mut text, mut unread) = (String::new(), *rest);
    loop {
        match next(&mut unread)? {
            '\\' => match next(&mut unread)? {
                'n' => text.push('\n'),
                escaped if escaped == delimiter || escaped == '&' => text.push(escaped),
                escaped => text.extend(['\\', escaped]),
            },
            character if character == delimiter => break,
            character => text.push(character),
        }
    }
    *rest = unread;
    Some(text)
}
