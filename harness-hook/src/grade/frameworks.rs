//! An application's launcher and console, whose code reaches the application's database.

use harness_core::shell::Script;
use harness_core::shell::internal::single_quoted;
use harness_core::text::is_listed;

use super::checks::{without_option, worst};
use super::tokens::Token::{self, Mark, Word};
use super::{Case, Finding, Grade, interpreters, sql, stock, tokens};

/// Methods of the common object mappers that delete rows or tables, whatever they are given.
const DELETERS: &str = "delete_all destroy_all delete_by destroy_by destroy deleteMany forceDelete \
    truncate_tables drop_all drop_table drop_tables drop_database dropIfExists dropAllTables \
    dropDatabase flushall flushdb";
/// Methods that take SQL.
const EXECUTORS: &str = "execute executescript exec exec_query exec_update query raw statement unprepared update delete";
/// What stands for a whole table before `update`.
const WHOLE_TABLES: [&str; 5] = ["objects", "all", "unscoped", "query", "table"];
/// How far to look from a method for its receiver or its SQL.
const NEAR: usize = 8;

/// An interpreter that runs a launcher, as in `php artisan db:wipe`, is graded as that launcher.
pub(super) fn launched(case: &Case<'_>) -> Option<Finding> {
    let mut operands = case.command.operands();
    let launcher = operands.next()?.rsplit('/').next()?;
    let words = [launcher].into_iter().chain(operands).map(|word| single_quoted(word) + " ");
    let input = case.command.input_text().map(|text| format!("<<< {}", single_quoted(text)));
    let script = Script::parse_inside(case.command, &String::from_iter(words.chain(input)));
    let finding = stock::finding(&Case { command: script.commands().first()?, ..*case });
    (finding.grade > Grade::Local).then_some(finding)
}

/// The code that a console receives, by argument or on its input.
pub(super) fn console(case: &Case<'_>) -> Option<Finding> {
    let programs = case.command.arguments().map(without_option).chain(case.command.input_text());
    worst(programs.filter_map(|program| {
        let tokens = tokens::read(program, &tokens::SCRIPTING);
        let methods = tokens.split(|token| *token == Mark(';')).flat_map(|statement| {
            let is_filter = |word: &str| word.starts_with("where") || word.starts_with("filter");
            let is_filtered = statement.iter().filter_map(Token::word).any(is_filter);
            (0..statement.len()).filter_map(move |at| method(statement, at, is_filtered))
        });
        worst(methods.chain(interpreters::calls(&tokens, case)))
    }))
}

/// What the method that is called `at` that token does, if one is.
fn method(statement: &[Token<'_>], at: usize, is_filtered: bool) -> Option<Finding> {
    let ([before @ .., Mark('.' | ':' | '>')], [Word(name), arguments @ ..]) =
        statement.split_at(at)
    else {
        return None;
    };
    let receiver = receiver(before).unwrap_or_default();
    // Strings, lists and maps have methods of these names too, but theirs take a length or a key.
    let deletes = match (*name, arguments) {
        ("delete" | "truncate", [Mark('('), Mark(')'), ..]) => true,
        ("delete" | "truncate", [Mark('('), ..]) => {
            matches!(receiver, "connection" | "session" | "Repo")
        }
        ("delete" | "truncate", _) => true,
        ("drop", _) => matches!(receiver, "Schema" | "__table__"),
        _ => is_listed(name, DELETERS),
    };
    let updates_a_table = match *name {
        "update_all" if receiver.starts_with(char::is_uppercase) => true,
        "update" | "update_all" => WHOLE_TABLES.contains(&receiver),
        _ => false,
    };
    let consequence = if deletes {
        "deletes stored data"
    } else if updates_a_table && !is_filtered {
        "overwrites every row of a table"
    } else {
        let text = arguments.iter().take(NEAR).find_map(Token::text);
        return text.filter(|_| is_listed(name, EXECUTORS)).and_then(sql::statements);
    };
    Some(Finding::new(Grade::Irreversible, format!("{consequence} with `{name}`")))
}

/// The name that a method is called on: `table` in `table('users')->`.
fn receiver<'a>(before: &[Token<'a>]) -> Option<&'a str> {
    let mut backwards =
        before.iter().rev().skip_while(|it| matches!(it, Mark(':' | '-'))).take(NEAR);
    match backwards.next()? {
        Mark(')') => backwards.skip_while(|token| **token != Mark('(')).nth(1)?.word(),
        token => token.word(),
    }
}
