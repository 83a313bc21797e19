//! The macros of the neyuki runtime. Use them through `neyuki-gc` and `neyuki-vm`.
#![forbid(unsafe_code)]

mod native;
mod trace;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Implements `Trace` by visiting every field. `#[trace(skip)]` leaves out a `'static` field.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(item: TokenStream) -> TokenStream {
    trace::derive(parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares a native function. `neyuki_vm::native` describes the forms.
#[proc_macro_attribute]
pub fn native(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut parsed = native::Options::default();
    let parser = syn::meta::parser(|option| parsed.parse(option));
    parse_macro_input!(options with parser);
    native::expand(parsed, parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
