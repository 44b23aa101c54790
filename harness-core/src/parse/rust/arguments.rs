//! An attribute's arguments, which are the keys of the TOML file with Rust's literals.

use std::sync::Arc;

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Lit, LitStr, Token, braced, bracketed, token};

use crate::document::{Node, Spanned, Value};
use crate::finding::Span;

const DEEPEST_VALUE: usize = 32;

/// Turns token positions into spans, and remembers the way back for a macro's errors.
pub(super) struct Locator {
    path: Arc<str>,
    pub(super) tokens: Vec<(Span, proc_macro2::Span)>,
}

impl Locator {
    pub(super) fn new(path: &str) -> Self {
        Locator { path: path.into(), tokens: Vec::new() }
    }

    pub(super) fn span(&mut self, tokens: proc_macro2::Span) -> Span {
        let start = tokens.start();
        let end_line = u32::try_from(tokens.end().line).unwrap_or(u32::MAX);
        let span = Span { end_line, ..Span::at(self.path.clone(), start.line, start.column + 1) };
        self.tokens.push((span.clone(), tokens));
        span
    }

    /// Parses `key = value, …`.
    pub(super) fn arguments(
        &mut self,
        tokens: proc_macro2::TokenStream,
    ) -> syn::Result<Vec<(Spanned, Node)>> {
        (|input: ParseStream| self.entries(input, 0)).parse2(tokens)
    }

    fn entries(&mut self, input: ParseStream, depth: usize) -> syn::Result<Vec<(Spanned, Node)>> {
        let mut entries: Vec<(Spanned, Node)> = Vec::new();
        separated(input, |input| {
            let (text, at) = if input.peek(LitStr) {
                input.parse().map(|key: LitStr| (key.value(), key.span()))?
            } else {
                let expected = input.error("expected a key");
                let key = Ident::parse_any(input).map_err(|_| expected)?;
                (key.unraw().to_string(), key.span())
            };
            if entries.iter().any(|(key, _)| key.text == text) {
                return Err(syn::Error::new(at, format!("`{text}` is given twice")));
            }
            let key = Spanned { text, span: self.span(at) };
            // As in serde, a bare word is a flag.
            let node = match input.parse::<Option<Token![=]>>()? {
                Some(_) => self.value(input, depth)?,
                None => Node { value: Value::Boolean(true), span: key.span.clone() },
            };
            entries.push((key, node));
            Ok(())
        })?;
        Ok(entries)
    }

    fn value(&mut self, input: ParseStream, depth: usize) -> syn::Result<Node> {
        if depth > DEEPEST_VALUE {
            return Err(input.error("this value nests too deep"));
        }
        // The stream's own span would be only the opening bracket of a list or a table.
        let whole = input.cursor().token_tree().map_or(input.span(), |(tree, _)| tree.span());
        let span = self.span(whole);
        let content;
        let value = if input.peek(token::Bracket) {
            bracketed!(content in input);
            let mut items = Vec::new();
            separated(&content, |input| self.value(input, depth + 1).map(|item| items.push(item)))?;
            Value::Array(items)
        } else if input.peek(token::Brace) {
            braced!(content in input);
            Value::Table(self.entries(&content, depth + 1)?)
        } else {
            let expected = input.error("expected a string, a number, a boolean, `[…]` or `{…}`");
            match input.parse() {
                Ok(Lit::Str(text)) => Value::String(text.value()),
                Ok(Lit::Int(number)) => Value::Integer(number.base10_parse()?),
                Ok(Lit::Float(number)) => Value::Float(number.base10_parse()?),
                Ok(Lit::Bool(flag)) => Value::Boolean(flag.value),
                _ => return Err(expected),
            }
        };
        Ok(Node { value, span })
    }
}

fn separated(
    input: ParseStream,
    mut each: impl FnMut(ParseStream) -> syn::Result<()>,
) -> syn::Result<()> {
    while !input.is_empty() {
        each(input)?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}
