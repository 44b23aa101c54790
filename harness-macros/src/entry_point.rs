//! Expands `harness::main!()`.

use harness_core::cargo::{Deferred, Scanned};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::primitive::error;

pub(crate) fn expand() -> TokenStream {
    let Scanned { library, packs, functions, toolset, deferred, .. } =
        Scanned::current().unwrap_or_default();
    let errors = deferred.iter().filter_map(Deferred::for_main).map(|it| error(&it, None));
    let toolset = toolset.to_json();
    // The linker drops a library that the binary never names, and its primitives with it.
    let library = library.filter(|_| std::env::var_os("CARGO_BIN_NAME").is_some());
    let libraries = library.iter().chain(&packs).map(|name| format_ident!("{name}"));
    quote!({
        #(#errors;)*
        #(use ::#libraries as _;)*
        ::harness::__private::main(&[#(#functions),*], #toolset)
    })
}
