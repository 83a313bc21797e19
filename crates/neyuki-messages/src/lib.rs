//! The catalogue of every error message, with one section per area of the product.
//!
//! A [`Message`] can only be made by a function of this crate, so the catalogue is complete by
//! construction. An entry has one text, or one per [`Dialect`].
//!
//! ```
//! use neyuki_messages::{Dialect, runtime};
//!
//! let message = runtime::not_indexable("nil", "");
//! assert_eq!(message.text(Dialect::Neyuki), "attempted to index a nil value");
//! assert_eq!(message.text(Dialect::Lua), "attempt to index a nil value");
//! ```
#![forbid(unsafe_code)]

mod dialect;
mod message;
#[doc(hidden)]
pub mod proof;

pub use dialect::Dialect;
pub use message::{Entry, Message};

/// Declares a section's entries. Each becomes a function that takes the entry's `{fields}`.
macro_rules! messages {
    ($($(#[doc = $doc:literal])+ $name:ident($($field:ident),*) = $text:literal $(, lua = $lua:literal)?;)*) => {
        $(
            $(#[doc = $doc])+
            #[cold]
            pub fn $name($($field: impl std::fmt::Display),*) -> crate::Message {
                crate::Message::new(&ENTRIES[Index::$name as usize], vec![$($field.to_string()),*])
            }
        )*

        #[allow(non_camel_case_types)]
        enum Index { $($name),* }

        /// The entries of this section.
        pub static ENTRIES: &[crate::Entry] = &[$(crate::Entry {
            path: concat!(module_path!(), "::", stringify!($name)),
            doc: concat!($($doc),+),
            fields: &[$(stringify!($field)),*],
            texts: &[$text $(, $lua)?],
        }),*];
    };
}

macro_rules! sections {
    ($($section:ident,)*) => {
        /// Every entry of every section.
        pub fn entries() -> impl Iterator<Item = &'static Entry> {
            [$($section::ENTRIES),*].into_iter().flatten()
        }
    };
}

pub mod base;
pub mod check;
pub mod command;
pub mod compiler;
pub mod data;
pub mod debug;
pub mod debugger;
pub mod host;
pub mod number;
pub mod pattern;
pub mod runtime;
pub mod string;
pub mod syntax;
pub mod system;

sections! {
    base,
    number,
    pattern,
    string,
    compiler,
    check,
    data,
    command,
    runtime,
    debug,
    debugger,
    host,
    syntax,
    system,
}
