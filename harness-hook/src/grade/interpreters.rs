//! Inline Python, JavaScript, Ruby, Perl or PHP that hands a literal to a shell or to a framework's
//! task runner, or deletes a tree.
//!
//! This finds the plain spellings only. Whatever it misses stays at grade 1, as all code does.

use harness_core::shell::internal::{Value, single_quoted};

use super::checks::{embedded_shell, worst};
use super::tokens::{self, Token};
use super::{Case, Finding, Grade, files};

const SHELL_CALLS: [&str; 15] = [
    "system",
    "popen",
    "Popen",
    "run",
    "call",
    "check_call",
    "check_output",
    "getoutput",
    "exec",
    "execSync",
    "execFileSync",
    "spawn",
    "spawnSync",
    "shell_exec",
    "passthru",
];
const TREE_CALLS: [&str; 7] =
    ["rmtree", "rmSync", "rmdirSync", "removeSync", "rm_rf", "rm_r", "remove_tree"];
/// How far into a call's arguments to look.
const MAX_TOKENS: usize = 48;

pub(super) fn code(case: &Case<'_>) -> Option<Finding> {
    calls(&tokens::read(case.command.details().code.as_ref()?.text()?, &tokens::SCRIPTING), case)
}

pub(super) fn calls(tokens: &[Token<'_>], case: &Case<'_>) -> Option<Finding> {
    let (mut lines, mut losses) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let Token::Word(name) = token else { continue };
        let arguments = &tokens[index + 1..tokens.len().min(index + MAX_TOKENS)];
        let runs_code = SHELL_CALLS.contains(name) || *name == "eval";
        if runs_code && starts_with_unseen_code(arguments) {
            return Some(Finding::new(
                Grade::Irreversible,
                "runs downloaded or encoded code unseen",
            ));
        } else if let Some(launcher) = launcher(&tokens[index..]) {
            let call = arguments.iter().position(|it| matches!(it, Token::Mark('(' | '[')));
            let task = literals(&arguments[call.unwrap_or_default()..]).join(" ");
            lines.push(format!("{launcher} {task}"));
        } else if SHELL_CALLS.contains(name) {
            lines.extend(shell_line(arguments));
        } else if TREE_CALLS.contains(name) {
            losses
                .extend(path(arguments).and_then(|path| files::loss(&Value::literal(path), case)));
        }
    }
    worst(losses.into_iter().chain(embedded_shell(&lines, case)))
}

/// Such as `(urllib.request.urlopen(address).read())`.
fn starts_with_unseen_code(arguments: &[Token<'_>]) -> bool {
    let [Token::Mark('('), rest @ ..] = arguments else { return false };
    let path = rest.iter().take_while(|token| matches!(token, Token::Word(_) | Token::Mark('.')));
    let mut names = path.filter_map(Token::word);
    names.any(|name| name.ends_with("b64decode") || matches!(name, "urlopen" | "requests" | "atob"))
}

/// The program whose task the call at the start of `tokens` runs.
fn launcher(tokens: &[Token<'_>]) -> Option<&'static str> {
    use Token::{Mark, Word};
    Some(match tokens {
        [Word("Artisan"), Mark(':'), Mark(':'), Word("call" | "queue"), ..] => "artisan",
        [Word("call_command"), Mark('('), ..] => "manage.py",
        [Word("Rake"), Mark(':'), Mark(':'), Word("Task"), ..] => "rake",
        [Word("Mix"), Mark('.'), Word("Task"), ..] => "mix",
        [Word("WP_CLI"), Mark(':'), Mark(':'), Word("runcommand"), ..] => "wp",
        _ => return None,
    })
}

/// The strings that a call's arguments start with.
fn literals<'a>(arguments: &[Token<'a>]) -> Vec<&'a str> {
    let is_literal = |token: &&Token<'_>| {
        matches!(token, Token::Text(_) | Token::Mark('(' | '[' | ',') | Token::Word("f" | "r"))
    };
    arguments.iter().take_while(is_literal).filter_map(Token::text).collect()
}

/// The command in `("a b")`, `(["a", "b"])` or `("a", ["b"])`.
fn shell_line(arguments: &[Token<'_>]) -> Option<String> {
    let texts = literals(arguments);
    match texts[..] {
        [] => None,
        [line] => Some(line.replace("\\\"", "\"").replace("\\'", "'")),
        _ => Some(texts.iter().map(|word| single_quoted(word) + " ").collect()),
    }
}

/// The first argument, where it is a literal or is plainly built from the home directory.
fn path<'a>(arguments: &[Token<'a>]) -> Option<&'a str> {
    let mut first =
        arguments.iter().take_while(|it| !matches!(it, Token::Mark(',' | ')' | ';' | '+' | '/')));
    first.find_map(|token| match token {
        Token::Word("home" | "homedir" | "HOME") | Token::Text("HOME") => Some("~"),
        _ => token.text(),
    })
}
