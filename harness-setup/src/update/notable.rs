//! Finds what a source can make run, so that a person sees it before it is generated.

use std::collections::BTreeSet;
use std::path::Path;

use harness_core::document::Node;
use harness_core::finding::Findings;
use harness_core::model::{Declaration, Kind};
use harness_core::pin::Pin;
use harness_core::source::SourceFile;
use harness_core::text::sha256;

/// The extensions of what is only read. Any other file of a skill may be a script.
const DATA: [&str; 13] =
    ["md", "txt", "rst", "csv", "json", "toml", "yaml", "yml", "png", "jpg", "jpeg", "gif", "pdf"];
/// How the runtimes mark a command in a text.
const COMMAND_MARKS: [&str; 3] = ["!`", "!{", "```!"];

/// A command, a script, a server or a setting that lets something run.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Notable {
    /// What it is, such as `command`.
    pub kind: &'static str,
    /// The primitive or the file that holds it.
    pub place: String,
    /// The command or the value; empty for a file.
    pub value: String,
    /// Tells versions apart where the value does not.
    content: String,
}

/// What `after` holds, and `before` did not hold in just that form.
pub(super) fn new_in(after: &Pin, before: Option<&Pin>) -> Vec<Notable> {
    let known = before.map(all_in).unwrap_or_default();
    all_in(after).into_iter().filter(|notable| !known.contains(notable)).collect()
}

fn all_in(pin: &Pin) -> BTreeSet<Notable> {
    let mut found = BTreeSet::new();
    for declaration in pin.declarations(&mut Findings::default()) {
        let scripts = declaration.files.iter().filter(|file| may_be_script(file));
        found.extend(
            scripts.map(|it| file("script", format!("{}/{}", declaration.key, it.path), it)),
        );
        found.extend(commands_in_text(&declaration));
        let Some(document) = &declaration.document else { continue };
        let mut add = |kind, keys: &[&str], value: String| {
            let place = format!("{} {}", declaration.key, keys.join(".")).trim_end().to_owned();
            found.insert(Notable { kind, place, value, content: String::new() });
        };
        if declaration.key.kind == Kind::Mcp {
            // Its arguments and variables decide what runs as much as its command does.
            let entries = document.entries().unwrap_or_default().iter();
            let entries = entries.filter(|(key, _)| key.text != "description");
            let entries = entries.map(|(key, node)| format!("{} = {}", key.text, node.to_json()));
            add("MCP server", &[], Vec::from_iter(entries).join(", "));
        } else {
            walk(document, &[], &mut add);
        }
    }
    // A template can write any file of the project.
    found.extend(pin.templates().map(|it| file("template", it.path.to_string(), it)));
    found
}

/// Visits every table, so that a `command` is found under whichever key a kind keeps it.
fn walk(node: &Node, keys: &[&str], add: &mut impl FnMut(&'static str, &[&str], String)) {
    for (key, value) in node.one_or_many().iter().flat_map(Node::entries).flatten() {
        let keys = [keys, &[key.text.as_str()]].concat();
        let shown = || value.string().map_or_else(|_| value.to_json().to_string(), str::to_owned);
        match keys[..] {
            // The runtime gets these unchecked. They can hold hooks, servers and permissions.
            ["native", _, _] => add("runtime setting", &keys, shown()),
            // Examples are only judged.
            [.., "fires" | "quiet"] if keys[0] != "variants" => {}
            [.., "command" | "run"] if value.string().is_ok() => add("command", &keys, shown()),
            // The agent is told to run a duty's command.
            [.., "shell"] if keys.contains(&"needs") => add("command", &keys, shown()),
            _ => walk(value, &keys, add),
        }
    }
}

fn commands_in_text(declaration: &Declaration) -> Option<Notable> {
    let expansions = declaration.get("expand")?.one_or_many();
    expansions.iter().find(|it| it.string().is_ok_and(|name| name == "shell"))?;
    let text = declaration.get("text")?.string().ok()?;
    let is_marked = |line: &&str| COMMAND_MARKS.iter().any(|mark| line.contains(mark));
    Some(Notable {
        kind: "command",
        place: format!("{} text", declaration.key),
        // A command can go on past its first line, so any change to the text is called out.
        value: Vec::from_iter(text.lines().filter(is_marked)).join(" … "),
        content: text.to_owned(),
    })
}

fn may_be_script(file: &SourceFile) -> bool {
    let extension = Path::new(&*file.path).extension().unwrap_or_default();
    file.is_executable
        || file.bytes.starts_with(b"#!")
        || !DATA.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn file(kind: &'static str, place: String, file: &SourceFile) -> Notable {
    let content = sha256(&file.bytes);
    Notable { kind, place, value: String::new(), content }
}
