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
use neyuki_syntax::{Chunk, Diagnostic, Symbol, Variable};

/// The findings about `chunk`, in the order of their positions. Syntax errors are reported alone.
pub fn check(chunk: &Chunk<'_>, globals: &Globals, scrutiny: Scrutiny) -> Vec<Diagnostic> {
    let mut findings = if !chunk.errors.is_empty() {
        chunk.errors.iter().map(Diagnostic::from).collect()
    } else if scrutiny == Scrutiny::Errors
        && (chunk.dialect.is_lua() || !may_have_errors(chunk, globals))
    {
        Vec::new()
    } else {
        checker::run(chunk, globals, scrutiny)
    };
    findings.sort_by_key(|finding| finding.span.start);
    findings
}

/// Whether the chunk has any of the things that errors are about, which takes no walk to tell:
/// annotations, `global` statements, unknown names, and consts that are assigned or hidden.
fn may_have_errors(chunk: &Chunk<'_>, globals: &Globals) -> bool {
    let is_unknown = |symbol: &Symbol| !globals.names.contains(chunk.names.text(*symbol));
    let is_const = |variable: &Variable| variable.const_from.is_some();
    let disturbs_const = |variable: &Variable| {
        variable.is_assigned && is_const(variable)
            || variable.shadows.is_some_and(|hidden| is_const(&chunk.variables[hidden]))
    };
    chunk.has_annotations
        || !chunk.declared_globals.is_empty()
        || chunk.unknown_globals.iter().any(is_unknown)
        || chunk.variables.all().iter().any(disturbs_const)
}

/// How much [`check`] looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// Only what stops a program from running.
    Errors,
    /// Warnings too.
    Lints,
}
