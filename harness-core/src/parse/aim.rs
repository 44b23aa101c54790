//! Reads `runtimes`, `native`, `source` and `name`. Which names are runtimes is known only once the templates are.

use crate::document::{Node, Spanned, Table};
use crate::finding::Finding;
use crate::model::{Aim, Kind};
use crate::source::is_contained;

pub(super) const KEYS: &[&str] = &["runtimes", "native"];

pub(super) fn read_aim(table: &mut Table) -> Aim {
    let runtimes = table.optional("runtimes", read_runtimes).unwrap_or_default();
    let mut aim = Aim { runtimes, ..Aim::default() };
    aim.native = table.optional("native", |node| read_native(node, &aim)).unwrap_or_default();
    aim.source = table.optional("source", read_source);
    aim
}

fn read_source(node: &Node) -> Result<String, Finding> {
    let path = node.spanned()?.text;
    let outside =
        || node.invalid("this is no file of the project", "use a relative path without `..`");
    is_contained(&path).then_some(path).ok_or_else(outside)
}

/// A `name` takes the id's place in the runtimes' files and their paths.
pub(super) fn check_name(table: &mut Table, kind: Kind) {
    let authority = table.get("authority").and_then(|node| node.string().ok());
    let is_confined = authority.is_some_and(|authority| authority != "workspace-write");
    table.optional("name", |node| {
        let name = node.spanned()?.text;
        if is_confined {
            let help = "remove `name`, and rename the file instead";
            return Err(node.invalid("the hook knows a confined role by its id", help));
        }
        if name.contains(char::is_control) || !(kind == Kind::Mcp || is_contained(&name)) {
            let help = "use a relative path with no `..`, `:` or backslash";
            return Err(node.invalid("this name cannot be a file's", help));
        }
        Ok(())
    });
}

fn read_runtimes(node: &Node) -> Result<Vec<Spanned>, Finding> {
    if node.one_or_many().is_empty() {
        return Err(
            node.invalid("this names no runtime", "name one, or remove the key to mean all")
        );
    }
    node.strings()
}

fn read_native(node: &Node, aim: &Aim) -> Result<Vec<(Spanned, Node)>, Finding> {
    for (runtime, keys) in node.entries()? {
        keys.entries()?;
        if !aim.includes(&runtime.text) {
            let message = format!("`runtimes` leaves `{}` out", runtime.text);
            return Err(keys.invalid(message, "add it there, or remove these keys"));
        }
    }
    node.entries().map(<[_]>::to_vec)
}
