//! Expands an annotated item: checks it, registers its function and turns its examples into tests.

use harness_core::cargo::Scanned;
use harness_core::document::Node;
use harness_core::finding::{Finding, Findings, Lint};
use harness_core::function::{Signature, Subject};
use harness_core::model::{Declaration, Kind};
use harness_core::parse::read_catalog;
use harness_core::parse::rust::declare;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Item};

pub(crate) fn expand(kind: Kind, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    // The compiler says what is wrong with an item that does not parse.
    let Ok(item) = syn::parse2::<Item>(tokens.clone()) else { return tokens };
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let findings = &mut Findings::default();
    let annotated = declare(kind, arguments, &item, "", &package, findings);
    read_catalog(vec![annotated.declaration.clone()], findings);
    if !findings.has_errors() {
        check_scanned(&annotated.declaration, findings);
    }
    let errors = findings.iter().map(|it| error(it, annotated.tokens_at(&it.span)));
    let generated = match &item {
        _ if findings.has_errors() => TokenStream::new(),
        _ if kind == Kind::Tool => crate::tool::register(&annotated.declaration, &item),
        Item::Fn(function) => register(&annotated.declaration, &function.sig.ident),
        _ => TokenStream::new(),
    };
    quote!(#(#errors)* #[allow(dead_code)] #tokens #generated)
}

/// Checks the item against the build script's scan. An item that it did not see would reach no agent.
fn check_scanned(declaration: &Declaration, findings: &mut Findings) {
    let Scanned { keys, deferred, .. } = Scanned::current().unwrap_or_default();
    for finding in deferred.iter().filter_map(|error| error.for_item(declaration)) {
        findings.push(finding);
    }
    if keys.is_some_and(|keys| !keys.contains(&declaration.key.to_string())) {
        let message = format!("the build did not see `{}`, so no agent would", declaration.key);
        let attribute = declaration.key.kind.singular();
        let help = format!(
            "write `#[harness::{attribute}]` on an item of a module under `src/`, not in a function or a macro"
        );
        findings.report(Lint::UnsupportedItem, &declaration.span, message, help);
    }
}

/// The finding as a compile error at `span`, or else at the macro's own call.
pub(crate) fn error(finding: &Finding, span: Option<Span>) -> TokenStream {
    let Finding { lint, message, help, .. } = finding;
    let span = span.unwrap_or_else(Span::call_site);
    syn::Error::new(span, format!("[{lint}] {message}\nhelp: {help}")).into_compile_error()
}

fn register(declaration: &Declaration, function: &Ident) -> TokenStream {
    let name = declaration.function.as_ref().map_or("", |function| &function.text);
    let id = &declaration.key.id;
    // Each has the span of the function's name, so that a wrong signature is reported there.
    let registered = if declaration.key.kind == Kind::Policy {
        let signature = quote!(fn(&::harness::Event, &::harness::Session) -> ::harness::Decision);
        let typed =
            quote_spanned!(function.span()=> { let function: #signature = #function; function });
        quote!(::harness::__private::Function::policy(#name, #typed))
    } else {
        let detect = detector(function, Signature::of_name(name));
        quote!(::harness::__private::Function::detector(#name, #detect))
    };
    let tests = [("fires", true), ("quiet", false)].into_iter().flat_map(|(key, must_fire)| {
        let examples = declaration.document.as_ref().and_then(|document| document.get(key)).map_or(&[][..], Node::one_or_many);
        let registered = &registered;
        (1_usize..).zip(examples).map(move |(number, example)| {
            let test = format_ident!("{}_{key}_{number}", function.unraw());
            let example = example.to_json().to_string();
            quote!(#[test] fn #test() { ::harness::__private::assert_example(#id, &#registered, #example, #must_fire); })
        })
    });
    quote! {
        const _: () = {
            #[::harness::__private::linkme::distributed_slice(::harness::__private::FUNCTIONS)]
            #[linkme(crate = ::harness::__private::linkme)]
            static FUNCTION: ::harness::__private::Function = #registered;
        };
        #(#tests)*
    }
}

/// A closure that takes the function's arguments out of a question, and makes a list of what it returns.
fn detector(function: &Ident, signature: Signature) -> TokenStream {
    let each = match signature.subject {
        Subject::Event => quote!(of_event),
        Subject::Command => quote!(of_commands),
        Subject::File => quote!(of_files),
        Subject::Change => quote!(of_change),
    };
    let span = function.span();
    let session = signature.takes_session.then(|| quote_spanned!(span=> , &__question.session));
    let history = signature.takes_history.then(|| quote_spanned!(span=> , &*__question.history));
    quote_spanned! {span=>
        |__question| __question.#each(|__subject| {
            ::harness::__private::Violations::into_violations(#function(__subject #session #history))
        })
    }
}
