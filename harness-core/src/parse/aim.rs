//! Reads `runtimes` and `native`. Which names are runtimes is known only once the templates are.

use crate::document::{Node, Spanned, Table};
use crate::finding::Finding;
use crate::model::Aim;

pub(super) const KEYS: &[&str] = &["runtimes", "native"];

pub(super) fn read_aim(table: &mut Table) -> Aim {
    let runtimes = table.optional("runtimes", read_runtimes).unwrap_or_default();
    let mut aim = Aim { runtimes, native: Vec::new() };
    aim.native = table.optional("native", |node| read_native(node, &aim)).unwrap_or_default();
    aim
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
