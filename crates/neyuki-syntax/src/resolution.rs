//! What name resolution finds out about a chunk.

use std::iter;
use std::ops::Index;

use foldhash::HashMap;

use crate::ast::{FunctionId, Statement};
use crate::{Span, Symbol};

/// The local variables of a chunk, indexed by [`VariableId`].
#[derive(Debug, Default)]
pub struct Variables {
    pub(crate) all: Vec<Variable>,
    /// The first variable that forward references bring in before the statement at each offset.
    pub(crate) first_forward: HashMap<u32, VariableId>,
}

impl Variables {
    /// Every variable, in the order of their numbers.
    pub fn all(&self) -> &[Variable] {
        &self.all
    }

    /// The variables that forward references bring into scope, as nil, just before `statement`.
    #[inline]
    pub fn forward_before(&self, statement: &Statement<'_>) -> impl Iterator<Item = VariableId> {
        let first = self.first_forward.get(&statement.span.start).copied();
        iter::successors(first, |&id| self[id].next_forward)
    }
}

impl Index<VariableId> for Variables {
    type Output = Variable;

    #[inline]
    fn index(&self, id: VariableId) -> &Variable {
        &self.all[id.index()]
    }
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A local variable of this function or of one around it.
    Variable(VariableId),
    /// In Lua: the field of that name in this `_ENV` variable.
    Environment(VariableId),
    /// In Neyuki: a global.
    Global(GlobalKind),
}

/// Why a Neyuki name is a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// The standard library has it, or the chunk declares it with `global`.
    Known,
    /// It stands within the values of its own declaration, as in `local x = x`.
    Redeclared,
    /// Nothing else fits.
    Unknown,
}

/// Numbers the variables of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub(crate) u32);

impl VariableId {
    /// In a Lua chunk, the implicit `_ENV`.
    pub const ENVIRONMENT: Self = Self(0);

    /// The variable's place in [`Variables::all`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Numbers the labels of a chunk, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelId(pub u32);

/// A local variable.
#[derive(Debug)]
pub struct Variable {
    /// Its name.
    pub name: Symbol,
    /// Its name in its declaration; empty for an unwritten `self` or `_ENV`.
    pub span: Span,
    /// The function that declares it.
    pub function: FunctionId,
    /// What declares it.
    pub kind: VariableKind,
    /// A number that it shares with the other variables of its block, and no others.
    pub block: u32,
    /// The offset from which it may not be assigned, if there is one.
    pub const_from: Option<u32>,
    /// Whether a nested function uses it.
    pub is_captured: bool,
    /// Whether a statement other than its declaration stores to it.
    pub is_assigned: bool,
    /// Whether an expression reads it.
    pub is_read: bool,
    /// Whether a forward reference brings it into scope early (see
    /// [`Variables::forward_before`]). Its declaration then only stores to it.
    pub is_forward: bool,
    /// The variable of the same name that it hides.
    pub shadows: Option<VariableId>,
    pub(crate) next_forward: Option<VariableId>,
}

/// What declares a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// Nothing: it is Lua's implicit `_ENV`, an upvalue of the main function.
    Environment,
    /// A parameter list.
    Parameter,
    /// `local`.
    Local,
    /// `const` or `<const>`.
    Const,
    /// `<close>`.
    Close,
    /// A `function` statement.
    Function,
    /// `enum`.
    Enum,
    /// A `for` loop.
    Loop,
    /// A pattern of a `match`.
    Pattern,
}
