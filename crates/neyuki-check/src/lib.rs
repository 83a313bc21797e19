//! The static checker: it finds mistakes in a parsed chunk without running it.
//!
//! An error stops a program, so the checker reports one only when it is sure. A Lua chunk gets
//! no errors but its syntax errors.
//!
//! ```
//! use neyuki_check::{Globals, Scrutiny, check};
//! use neyuki_syntax::{Arena, Dialect, parse};
//!
//! let arena = Arena::new();
//! let chunk = parse(&arena, b"local total = 1 print(totl)", Dialect::Neyuki);
//! let errors = check(&chunk, &Globals::default(), Scrutiny::Errors);
//! assert_eq!(errors[0].message, "cannot find variable 'totl' in this scope");
//! assert_eq!(errors[0].help.as_deref(), Some("did you mean 'total'?"));
//! ```
#![forbid(unsafe_code)]

mod calls;
mod checker;
mod globals;
mod kinds;
mod names;
mod report;
mod survey;
mod types;

pub use globals::{Arity, Globals};
use neyuki_syntax::{Chunk, Diagnostic};

/// The findings about `chunk`, in the order of their positions. Syntax errors are reported alone.
pub fn check(chunk: &Chunk<'_>, globals: &Globals, scrutiny: Scrutiny) -> Vec<Diagnostic> {
    let mut findings = if !chunk.errors.is_empty() {
        chunk.errors.iter().map(Diagnostic::from).collect()
    } else if chunk.dialect.is_lua() && scrutiny == Scrutiny::Errors {
        Vec::new()
    } else {
        checker::run(chunk, globals, scrutiny)
    };
    findings.sort_by_key(|finding| finding.span.start);
    findings
}

/// How much [`check`] looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// Only what stops a program from running.
    Errors,
    /// Warnings too.
    Lints,
}
