//! `sed` and `awk`, which only read unless their program writes or executes.

use harness_core::shell::sed;

use super::embedded_shell;
use super::tokens::{self, Token};
use crate::grade::{Case, Finding, Grade};

pub(super) fn sed(case: &Case<'_>) -> Option<Finding> {
    let (programs, _) = sed::programs_and_files(case.command);
    let program = programs.join("\n");
    let effects = sed::read(&program);
    let is_proved = !effects.may_write && is_decided(&programs, case);
    embedded_shell(&effects.shell_text, case).or_else(|| is_proved.then(reads))
}

pub(super) fn awk(case: &Case<'_>) -> Option<Finding> {
    let mut programs: Vec<&str> = case.command.flag_values(&["-e", "--source"]).collect();
    if programs.is_empty() {
        programs.extend(case.command.operands().next());
    }
    let program = programs.join("\n");
    let tokens = tokens::read(&program, &tokens::AWK);
    let shell_lines = tokens.windows(3).filter_map(|window| match window {
        [Token::Word("system"), Token::Mark('('), Token::Text(line)]
        | [Token::Text(line), Token::Mark('|'), Token::Word("getline")] => Some((*line).to_owned()),
        _ => None,
    });
    let is_proved = !awk_may_write(&tokens) && is_decided(&programs, case);
    embedded_shell(&shell_lines.collect::<Vec<_>>(), case).or_else(|| is_proved.then(reads))
}

/// A `>` redirects in a `print` statement outside parentheses, and compares anywhere else.
fn awk_may_write(tokens: &[Token<'_>]) -> bool {
    let (mut is_printing, mut parentheses) = (false, 0_i32);
    let mut tokens = tokens.iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word("system") | Token::Mark('@') | Token::Unclosed => return true,
            Token::Word("print" | "printf") => (is_printing, parentheses) = (true, 0),
            Token::Mark(';' | '}') => is_printing = false,
            Token::Mark('(') => parentheses += 1,
            Token::Mark(')') => parentheses -= 1,
            Token::Mark('>') if is_printing && parentheses <= 0 => return true,
            Token::Mark('|') if tokens.next_if_eq(&&Token::Mark('|')).is_none() => return true,
            _ => {}
        }
    }
    false
}

/// Whether no program holds an expansion, which could turn out to be any command.
fn is_decided(programs: &[&str], case: &Case<'_>) -> bool {
    let mut unknown = case.command.details().arguments.iter().filter(|it| !it.is_known());
    unknown.all(|argument| !programs.iter().any(|program| argument.text.ends_with(program)))
}

fn reads() -> Finding {
    Finding::plain(Grade::ReadOnly)
}
