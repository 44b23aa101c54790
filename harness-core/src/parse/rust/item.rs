//! One annotated item as a [`Declaration`]: its name is the id and its doc comment is the text.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::spanned::Spanned as _;
use syn::{Attribute, Expr, ExprLit, FnArg, Ident, Item, ItemEnum, Lit, Meta, Type};

use super::arguments::Locator;
use super::tool;
use crate::document::{Node, Spanned, Value};
use crate::finding::{Finding, Findings, Lint, Span, suggest};
use crate::function::Signature;
use crate::model::{Declaration, Key, Kind, Origin, Tool};
use crate::parse::check_id;

/// What one attribute declares.
#[derive(Debug)]
pub struct Annotated {
    /// The declaration; its keys are not yet checked.
    pub declaration: Declaration,
    tokens: Vec<(Span, proc_macro2::Span)>,
}

impl Annotated {
    /// The tokens that a finding is about, for the compiler to underline.
    pub fn tokens_at(&self, span: &Span) -> Option<proc_macro2::Span> {
        let position = |span: &Span| (span.line, span.column);
        self.tokens
            .iter()
            .find(|(known, _)| position(known) == position(span))
            .map(|(_, tokens)| *tokens)
    }
}

/// Reads `#[harness::<kind>(<arguments>)] <item>`, found in the file `path` of `package`.
pub fn declare(
    kind: Kind,
    arguments: TokenStream,
    item: &Item,
    path: &str,
    package: &str,
    findings: &mut Findings,
) -> Annotated {
    let mut locator = Locator::new(path);
    let name = name_and_attributes(item).map(|(name, _)| name);
    let span = locator.span(name.map_or(item.span(), Ident::span));
    // An unnamed item is rejected anyway. A valid placeholder id avoids a second error.
    let mut key = Key { kind, id: name.map_or_else(|| "unnamed".to_owned(), kebab_case) };
    let entries = findings.take(read_entries(&mut key, arguments, item, &span, &mut locator));
    let parameters = match (kind, item) {
        (Kind::Rule | Kind::Detector, Item::Fn(function)) => signature_of(&function.sig),
        _ => None,
    };
    let parameters = parameters.map(|it| it.to_string()).unwrap_or_default();
    let function = matches!(item, Item::Fn(_) | Item::Impl(_))
        .then(|| Spanned { text: format!("{package}:{key}{parameters}"), span: span.clone() });
    let document = entries.map(|entries| Node { value: Value::Table(entries), span: span.clone() });
    let declaration =
        Declaration { key, origin: Origin::Project, span, document, files: Vec::new(), function };
    Annotated { declaration, tokens: locator.tokens }
}

type Entries = Vec<(Spanned, Node)>;

fn read_entries(
    key: &mut Key,
    arguments: TokenStream,
    item: &Item,
    span: &Span,
    locator: &mut Locator,
) -> Result<Entries, Finding> {
    let attributes = check_item(key.kind, item, span)?;
    let mut entries = locator.arguments(arguments).map_err(|error| {
        let at =
            if error.span().start().line == 0 { span.clone() } else { locator.span(error.span()) };
        let help = "write the arguments as `key = \"value\", …`";
        Finding::new(Lint::InvalidSyntax, &at, error.to_string(), help)
    })?;
    if let Some(index) = entries.iter().position(|(name, _)| name.text == "id") {
        let (_, id) = entries.remove(index);
        let written = id.string()?;
        let written = if key.kind == Kind::Tool { Tool::id(written) } else { written.to_owned() };
        check_id(&written, &id.span)?;
        key.id = written;
    }
    let doc_key = match key.kind {
        Kind::Rule | Kind::Role | Kind::Skill | Kind::Workflow | Kind::Presentation => "text",
        Kind::Constraint => "reason",
        Kind::Detector | Kind::Stance | Kind::Preset | Kind::Mcp | Kind::Policy => "description",
        Kind::Tool | Kind::Context => "description",
    };
    if let Some((name, _)) = entries.iter().find(|(name, _)| name.text == doc_key) {
        let message = format!("in Rust, the doc comment is the `{doc_key}`");
        let help = "move this into a `///` comment on the item";
        return Err(Finding::new(Lint::UnknownKey, &name.span, message, help));
    }
    match read_doc(attributes, locator)? {
        Some(doc) => entries.push(entry(doc_key, doc)),
        None if matches!(key.kind, Kind::Detector | Kind::Stance | Kind::Mcp | Kind::Policy) => {}
        None => {
            let what = format!("{} `{}`", key.kind.singular(), key.id);
            return Err(undocumented(&what, doc_key, span));
        }
    }
    if key.kind == Kind::Tool {
        add_access(item, &mut entries, span)?;
    }
    if let Item::Enum(stance) = item {
        add_variants(stance, &mut entries, span, locator)?;
    }
    Ok(entries)
}

pub(super) fn name_and_attributes(item: &Item) -> Option<(&Ident, &[Attribute])> {
    match item {
        Item::Fn(item) => Some((&item.sig.ident, &item.attrs)),
        Item::Struct(item) => Some((&item.ident, &item.attrs)),
        Item::Enum(item) => Some((&item.ident, &item.attrs)),
        Item::Const(item) => Some((&item.ident, &item.attrs)),
        Item::Static(item) => Some((&item.ident, &item.attrs)),
        Item::Mod(item) => Some((&item.ident, &item.attrs)),
        Item::Trait(item) => Some((&item.ident, &item.attrs)),
        Item::Type(item) => Some((&item.ident, &item.attrs)),
        Item::Impl(item) => Some((tool::input_name(item)?, &item.attrs)),
        _ => None,
    }
}

fn check_item<'a>(kind: Kind, item: &'a Item, span: &Span) -> Result<&'a [Attribute], Finding> {
    const DETECTOR: &str = "function that takes `&FileChange`, `&Change`, `&Command` or `&Event`, \
        then `&Session` and `&History` if it needs them, and returns `bool` or `Violation`s";
    let expected = match (kind, item) {
        (Kind::Tool, _) => return tool::check_shape(item, span),
        (Kind::Rule | Kind::Detector, Item::Fn(function))
            if is_plain(&function.sig) && signature_of(&function.sig).is_some() =>
        {
            return Ok(&function.attrs);
        }
        (Kind::Policy, Item::Fn(function))
            if is_plain(&function.sig) && function.sig.inputs.len() == 2 =>
        {
            return Ok(&function.attrs);
        }
        (Kind::Policy, _) => {
            "a `fn(event: &harness::Event, session: &harness::Session) -> harness::Decision`"
                .to_owned()
        }
        (Kind::Stance, Item::Enum(stance)) if !stance.variants.is_empty() => {
            return Ok(&stance.attrs);
        }
        (Kind::Stance, _) => "an enum with one variant for each choice".to_owned(),
        (Kind::Detector, _) => format!("a {DETECTOR}"),
        (_, Item::Struct(marker)) => return Ok(&marker.attrs),
        (Kind::Rule, _) => format!("a unit struct, or on a {DETECTOR}"),
        _ => "a unit struct".to_owned(),
    };
    let message = format!("`#[harness::{}]` does not go on this item", kind.singular());
    Err(Finding::new(Lint::UnsupportedItem, span, message, format!("put it on {expected}")))
}

/// The compiler checks the types; this catches the shapes for which its errors would be obscure.
fn is_plain(signature: &syn::Signature) -> bool {
    signature.asyncness.is_none() && matches!(signature.output, syn::ReturnType::Type(..))
}

fn signature_of(written: &syn::Signature) -> Option<Signature> {
    fn name_of(written: &Type) -> Option<String> {
        match written {
            Type::Reference(reference) => name_of(&reference.elem),
            Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
            _ => None,
        }
    }
    let names = Vec::from_iter(written.inputs.iter().map(|input| match input {
        FnArg::Typed(input) => name_of(&input.ty).unwrap_or_default(),
        FnArg::Receiver(_) => String::new(),
    }));
    Signature::of_types(&Vec::from_iter(names.iter().map(String::as_str)))
}

fn add_access(item: &Item, entries: &mut Entries, span: &Span) -> Result<(), Finding> {
    if let Some((name, _)) = entries.iter().find(|(name, _)| name.text == "access") {
        let message = "a function reads, and an `impl` writes";
        return Err(Finding::new(Lint::UnknownKey, &name.span, message, "remove `access`"));
    }
    let value = Value::String(tool::access(item).to_string());
    entries.push(entry("access", Node { value, span: span.clone() }));
    Ok(())
}

fn add_variants(
    stance: &ItemEnum,
    entries: &mut Entries,
    span: &Span,
    locator: &mut Locator,
) -> Result<(), Finding> {
    if let Some((name, given)) = entries.iter().find(|(name, _)| name.text == "variants")
        && given.entries()?.iter().any(|(_, keys)| keys.get("text").is_some())
    {
        let message = "in Rust, the enum's variants are the `variants`";
        let help = "add a variant to the enum, with its text as a `///` comment";
        return Err(Finding::new(Lint::UnknownKey, &name.span, message, help));
    }
    let mut variants = Entries::new();
    for variant in &stance.variants {
        let id =
            Spanned { text: kebab_case(&variant.ident), span: locator.span(variant.ident.span()) };
        let text = read_doc(&variant.attrs, locator)?
            .ok_or_else(|| undocumented(&format!("variant `{}`", id.text), "text", &id.span))?;
        let node = Node { span: id.span.clone(), value: Value::Table(vec![entry("text", text)]) };
        variants.push((id, node));
    }
    // `variants = { frugal = { … } }` holds the keys that a doc comment cannot.
    if let Some(index) = entries.iter().position(|(name, _)| name.text == "variants") {
        for (id, keys) in entries.remove(index).1.entries()? {
            let help = suggest(&id.text, variants.iter().map(|(id, _)| id.text.as_str()));
            let variant = variants.iter_mut().find(|(known, _)| known.text == id.text);
            let Some((_, Node { value: Value::Table(table), .. })) = variant else {
                let message = format!("this enum has no variant `{}`", id.text);
                return Err(Finding::new(Lint::UnknownVariant, &id.span, message, help));
            };
            table.extend_from_slice(keys.entries()?);
        }
    }
    if !entries.iter().any(|(name, _)| name.text == "default") {
        let is_marked = |variant: &syn::Variant| {
            variant.attrs.iter().any(|attribute| attribute.path().is_ident("default"))
        };
        let (id, _) = &variants[stance.variants.iter().position(is_marked).unwrap_or(0)];
        let value = Value::String(id.text.clone());
        entries.push(entry("default", Node { value, span: id.span.clone() }));
    }
    entries.push(entry("variants", Node { value: Value::Table(variants), span: span.clone() }));
    Ok(())
}

fn read_doc(attributes: &[Attribute], locator: &mut Locator) -> Result<Option<Node>, Finding> {
    let mut lines = Vec::new();
    let mut whole: Option<Span> = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        let Meta::NameValue(doc) = &attribute.meta else { continue };
        let span = locator.span(doc.value.span());
        let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &doc.value else {
            let help = "write it as a `///` comment, or declare this primitive in TOML";
            let message = "the build cannot read doc text that a macro makes";
            return Err(Finding::new(Lint::UnsupportedItem, &span, message, help));
        };
        lines.extend(text.value().split('\n').map(|line| line.trim_end_matches('\r').to_owned()));
        whole = Some(Span { end_line: span.end_line, ..whole.unwrap_or(span) });
    }
    let indent_of = |line: &String| line.len() - line.trim_start_matches(' ').len();
    let Some(indent) = lines.iter().filter(|line| !line.trim().is_empty()).map(indent_of).min()
    else {
        return Ok(None);
    };
    let lines = lines.iter().map(|line| line.get(indent..).unwrap_or_default());
    let text = Vec::from_iter(lines).join("\n");
    Ok(whole.map(|span| Node { value: Value::String(text), span }))
}

fn entry(key: &str, node: Node) -> (Spanned, Node) {
    (Spanned { text: key.to_owned(), span: node.span.clone() }, node)
}

fn undocumented(what: &str, key: &str, span: &Span) -> Finding {
    let help = "write it as a `///` comment above the item";
    Finding::new(Lint::MissingKey, span, format!("{what} has no {key}"), help)
}

/// `no_dbg`, `NoDbg` and `NO_DBG` are all `no-dbg`; `UseHTTPClient` is `use-http-client`.
fn kebab_case(name: &Ident) -> String {
    let characters: Vec<char> = name.unraw().to_string().trim_matches('_').chars().collect();
    let mut id = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let before =
            index.checked_sub(1).map(|index| characters[index]).filter(|&before| before != '_');
        let ends_acronym = characters.get(index + 1).is_some_and(|after| after.is_lowercase());
        if character.is_uppercase()
            && before.is_some_and(|before| !before.is_uppercase() || ends_acronym)
        {
            id.push('-');
        }
        id.extend(if character == '_' { '-' } else { character }.to_lowercase());
    }
    id
}
