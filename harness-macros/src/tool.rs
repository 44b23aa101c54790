//! Registers a tool's code under the name that the build gave it.

use harness_core::model::Declaration;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ImplItem, Item, ItemImpl};

pub(crate) fn register(declaration: &Declaration, item: &Item) -> TokenStream {
    let name = declaration.function.as_ref().map(|function| &function.text);
    // Each call has the span of a function's name, so that a wrong signature is reported there.
    let bind = match item {
        Item::Fn(read) => {
            let read = &read.sig.ident;
            quote_spanned!(read.span()=> ::harness::__private::Code::read(#read))
        }
        Item::Impl(write) => {
            let (preview, execute) = (method(write, "preview"), method(write, "execute"));
            quote_spanned!(write.self_ty.span()=> ::harness::__private::Code::write(#preview, #execute))
        }
        _ => return TokenStream::new(),
    };
    quote! {
        ::harness::__private::with_tools! {
            #[::harness::__private::linkme::distributed_slice(::harness::__private::FUNCTIONS)]
            #[linkme(crate = ::harness::__private::linkme)]
            static FUNCTION: ::harness::__private::Function = ::harness::__private::Function::tool(#name);

            #[::harness::__private::linkme::distributed_slice(::harness::__private::TOOLS)]
            #[linkme(crate = ::harness::__private::linkme)]
            static TOOL: ::harness::__private::LinkedTool = ::harness::__private::LinkedTool { function: #name, code: || #bind };
        }
    }
}

/// A closure that calls the method, so that an `impl Serialize` result may borrow its arguments.
fn method(block: &ItemImpl, name: &str) -> Option<TokenStream> {
    let input = &block.self_ty;
    block.items.iter().find_map(|item| match item {
        ImplItem::Fn(method) if method.sig.ident == name => {
            let method = &method.sig.ident;
            let call = quote_spanned!(method.span()=> <#input>::#method(input, handle));
            let call = if name == "execute" {
                quote_spanned!(method.span()=> ::harness::__private::to_output(#call))
            } else {
                call
            };
            Some(quote_spanned!(method.span()=> |input: &#input, handle| #call))
        }
        _ => None,
    })
}
