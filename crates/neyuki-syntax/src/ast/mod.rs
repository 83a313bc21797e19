//! The syntax tree of both dialects.
//!
//! Nodes live in an arena and own nothing. Whatever can be long without being deep (operator
//! chains, suffixes, `elseif`s) is a slice, so a consumer may recurse freely on the rest: a path
//! from the root crosses at most [`MAX_NESTING`] blocks, brackets and unary operators, and at
//! most [`MAX_DEPTH`] of those and operator chains together.
//!
//! A large source has millions of expressions and statements, so each takes only three words. That
//! is why their kinds refer to a slice through a second reference.
//!
//! The cells in the tree are filled in by name resolution before the tree is handed out.

mod annotation;
mod expression;
mod statement;

use std::cell::Cell;

pub use annotation::*;
pub use expression::*;
pub use statement::*;

use crate::{Binding, Span, Symbol, VariableId};

/// How deeply blocks, brackets, unary operators and types may nest.
pub const MAX_NESTING: u32 = 256;
/// The limit on nesting when each operator chain counts as a level too.
pub const MAX_DEPTH: u32 = 768;

const _: () = assert!(size_of::<Expr>() <= 24 && size_of::<Statement>() <= 24);

/// A variable's name, with its place.
#[derive(Clone, Debug)]
pub struct Name {
    /// The text.
    pub symbol: Symbol,
    /// Where it stands.
    pub span: Span,
    pub(crate) binding: Cell<Binding>,
}

impl Name {
    /// What the name refers to.
    #[inline]
    pub fn binding(&self) -> Binding {
        self.binding.get()
    }

    /// The local variable that the name declares or refers to, unless it is a global.
    #[inline]
    pub fn variable(&self) -> Option<VariableId> {
        match self.binding() {
            Binding::Variable(id) => Some(id),
            Binding::Environment(_) | Binding::Global(_) => None,
        }
    }
}

/// A [`Name`] that is a whole expression, which has its span.
#[derive(Debug)]
pub struct Mention {
    /// The text.
    pub symbol: Symbol,
    pub(crate) binding: Cell<Binding>,
}

impl Mention {
    /// The name, given the `span` of its expression.
    #[inline]
    pub fn at(&self, span: Span) -> Name {
        Name { symbol: self.symbol, span, binding: self.binding.clone() }
    }
}

/// A word that is no variable: a field, method, variant or label.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// The text.
    pub symbol: Symbol,
    /// Where it stands.
    pub span: Span,
}
