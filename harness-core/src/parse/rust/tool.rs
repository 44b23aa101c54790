//! The two shapes of a tool: a function reads, and an `impl` with `preview` and `execute` writes.

use syn::{Attribute, Ident, ImplItem, Item, ItemImpl, Signature, Type};

use crate::finding::{Finding, Lint, Span, suggest};
use crate::model::Access;

const READ: &str = "`fn(input: Input, context: &Context) -> Result<Output, Error>`";
const METHODS: [(&str, &str); 2] = [
    ("preview", "`fn preview(&self, context: &Context) -> Result<Preview, Error>`"),
    ("execute", "`fn execute(&self, execution: &Execution) -> Result<Output, Error>`"),
];

/// What the item's shape says that it does.
pub(super) fn access(item: &Item) -> Access {
    if matches!(item, Item::Impl(_)) { Access::Write } else { Access::Read }
}

/// The name of the type that an `impl` is for.
pub(super) fn input_name(block: &ItemImpl) -> Option<&Ident> {
    let Type::Path(input) = &*block.self_ty else { return None };
    input.path.segments.last().map(|segment| &segment.ident)
}

/// The compiler checks the types; this catches the shapes for which its errors would be obscure.
pub(super) fn check_shape<'a>(item: &'a Item, span: &Span) -> Result<&'a [Attribute], Finding> {
    match item {
        Item::Fn(function) if is_plain(&function.sig) => Ok(&function.attrs),
        Item::Impl(block) if block.trait_.is_none() && block.generics.params.is_empty() => {
            check_methods(block, span).map(|()| &*block.attrs)
        }
        _ => Err(Finding::new(
            Lint::UnsupportedItem,
            span,
            "`#[harness::tool]` does not go on this item",
            format!("put it on a {READ}, or on an `impl Input` with `preview` and `execute`"),
        )),
    }
}

fn check_methods(block: &ItemImpl, span: &Span) -> Result<(), Finding> {
    let methods = Vec::from_iter(block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some((method.sig.ident.to_string(), &method.sig)),
        _ => None,
    }));
    for (name, signature) in METHODS {
        let (message, help) = match methods.iter().find(|(written, _)| written == name) {
            Some((_, written)) if is_plain(written) && written.receiver().is_some() => continue,
            Some(_) => (format!("`{name}` has the wrong shape"), format!("write {signature}")),
            None => {
                let is_near = |written: &&String| suggest(written, [name]).starts_with("did you");
                let help = match methods.iter().map(|(written, _)| written).find(is_near) {
                    Some(written) => format!("did you mean `{name}`, where you wrote `{written}`?"),
                    None => format!("add {signature}"),
                };
                (format!("this write tool has no `{name}`"), help)
            }
        };
        return Err(Finding::new(Lint::UnsupportedItem, span, message, help));
    }
    Ok(())
}

fn is_plain(signature: &Signature) -> bool {
    signature.inputs.len() == 2
        && signature.asyncness.is_none()
        && signature.generics.type_params().next().is_none()
        && matches!(signature.output, syn::ReturnType::Type(..))
}
