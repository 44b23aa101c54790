//! Makes `docs/cli.md` from `--help`. `UPDATE_EXPECT=1` rewrites it.

use std::{env, fs};

use super::help::{Entry, Help, List};
use super::in_repository;
use super::links::anchor_of;
use super::markdown::COMMAND_REFERENCE;
use super::pointers::page_in;

const UPDATE: &str = "UPDATE_EXPECT=1 cargo test --test integration manual::command_reference";
const TERMS: &str = "\
A runtime is a coding agent's client, such as Claude Code. A [primitive](reference/primitives.md) is one thing that
you tell agents, such as a rule or a skill. [The hook](reference/hook.md) is what a runtime calls to enforce the rules.";

#[test]
fn the_command_reference_is_current() {
    let (path, expected) = (in_repository(COMMAND_REFERENCE), reference());
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(path, expected).unwrap();
    } else {
        let is_current = fs::read_to_string(path).unwrap() == expected;
        assert!(is_current, "{COMMAND_REFERENCE} is stale; run `{UPDATE}`");
    }
}

fn reference() -> String {
    let top = Help::of("harness");
    let groups = Vec::from_iter(top.lists.iter().filter(|list| list.has_commands()));
    let mut blocks = vec![
        "# Command reference".to_owned(),
        format!("<!-- Made from `--help`. Edit the help in src/cli, and run `{UPDATE}`. -->"),
        format!("{}\n`harness --version` prints the version.", top.closing.trim_end()),
        TERMS.to_owned(),
    ];
    let contents = groups.iter().map(|it| format!("| {} | {} |", it.heading, links("harness", it)));
    blocks.push(table("Group | Commands", contents));
    for group in groups {
        blocks.push(format!("## {}", group.heading));
        let commands = group.commands().map(|name| Help::of(&format!("harness {name}")));
        blocks.extend(commands.flat_map(Help::with_descendants).flat_map(|help| section(&help)));
    }
    blocks.join("\n\n") + "\n"
}

fn section(help: &Help) -> Vec<String> {
    let Help { command, about, usage, lists, closing } = help;
    let is_subcommand = command.split(' ').count() > 2;
    let (summary, details) = about.split_once("\n\n").unwrap_or((about, ""));
    let mut blocks = vec![
        format!("{} {command}", if is_subcommand { "####" } else { "###" }),
        sentence(summary),
        format!("Usage: `{usage}`"),
        details.to_owned(),
    ];
    let (commands, flags): (Vec<_>, Vec<_>) = lists.iter().partition(|list| list.has_commands());
    blocks.extend(commands.iter().map(|list| format!("Commands: {}.", links(command, list))));
    let entries = flags.iter().flat_map(|list| &list.entries);
    let rows = Vec::from_iter(entries.filter(|entry| entry.name != "-h, --help").map(row));
    blocks.extend((!rows.is_empty()).then(|| table("Argument | Meaning", rows)));

    let page = page_in(closing.trim_end()).unwrap();
    if !is_subcommand && page != COMMAND_REFERENCE {
        blocks.push(format!("See [{0}]({0}).", &page["docs/".len()..]));
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn links(parent: &str, list: &List) -> String {
    let link = |name| format!("[{name}](#{})", anchor_of(&format!("{parent} {name}")));
    Vec::from_iter(list.commands().map(link)).join(", ")
}

fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    format!("| {header} |\n| --- | --- |\n{}", Vec::from_iter(rows).join("\n"))
}

fn row(Entry { name, lines }: &Entry) -> String {
    assert!(!lines.is_empty(), "`{name}` has no help");
    let parts = lines.iter().flat_map(|line| line.split(" [")).map(|part| spell(part.trim()));
    let meaning = Vec::from_iter(parts).join(" ");
    let [name, meaning] = [name, &meaning].map(|cell| cell.replace('|', "\\|"));
    format!("| `{name}` | {meaning} |")
}

/// A part of an entry's text as Markdown: its description, its default or its values.
fn spell(part: &str) -> String {
    let note = |label| part.trim_start_matches('[').strip_prefix(label)?.strip_suffix(']');
    let described = part.strip_prefix("- ").and_then(|value| value.split_once(':'));
    match (note("default: "), note("possible values: "), described) {
        (Some(words), ..) if words.contains(' ') => format!("Default: {words}."),
        (Some(value), ..) => format!("Default: `{value}`."),
        (_, Some(values), _) => format!("Values: `{}`.", values.replace(", ", "`, `")),
        (.., Some((value, meaning))) => format!("`{value}`: {}", sentence(meaning.trim())),
        _ if part == "Possible values:" => "Values:".to_owned(),
        _ => sentence(part),
    }
}

/// Clap drops the last full stop.
fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}
