//! The macros of the neyuki runtime. Use them through `neyuki-gc` and `neyuki-vm`.
#![forbid(unsafe_code)]

mod native;
mod trace;
mod userdata;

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

/// Implements `UserData`, whose documentation describes the `#[neyuki(...)]` options.
#[proc_macro_derive(UserData, attributes(neyuki))]
pub fn derive_userdata(item: TokenStream) -> TokenStream {
    userdata::derive(parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Offers the functions of an `impl` block to scripts, for a type that derives `UserData`.
#[proc_macro_attribute]
pub fn userdata_impl(options: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(options as syn::parse::Nothing);
    userdata::expand_impl(parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
