//! Blocks, statements and functions.

use std::cell::Cell;

use super::{BinaryOperator, Expr, Name, Type, Word};
use crate::{LabelId, Span};

/// Statements that share a scope.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The statements, without any `;`.
    pub statements: &'a [Statement<'a>],
    /// From the end of the token that opens the block to the start of the one that closes it.
    pub span: Span,
}

/// One statement.
#[derive(Debug)]
pub struct Statement<'a> {
    /// What it does.
    pub kind: StatementKind<'a>,
    /// From its first token to its last, which is the `end` of a statement that has one.
    pub span: Span,
}

/// The kinds of [`Statement`].
#[derive(Debug)]
pub enum StatementKind<'a> {
    /// `local a, b = ...` or `const a = ...`.
    Local(&'a Declaration<'a>),
    /// `global a, b = ...`.
    Global(&'a Declaration<'a>),
    /// `function f`, `function a.b:c` and their forms with modifiers.
    Function(&'a FunctionStatement<'a>),
    /// `a, b.c = ...`, and Neyuki's `const a.b = v`.
    Assign(&'a Assignment<'a>),
    /// `a += 1`, `a ??= b`, `a++` or `a--`.
    Update(&'a Update<'a>),
    /// A call, or in Neyuki any expression.
    Expression(&'a Expr<'a>),
    /// `do ... end`.
    Do(&'a Block<'a>),
    /// `if ... end`.
    If(&'a If<'a>),
    /// `while condition do block end`.
    While(&'a Conditional<'a>),
    /// `repeat block until condition`. The condition sees the block's locals.
    Repeat(&'a Conditional<'a>),
    /// `for i = start, limit, step do ... end`.
    NumericFor(&'a NumericFor<'a>),
    /// `for k, v in values do ... end`.
    GenericFor(&'a GenericFor<'a>),
    /// `enum Name ... end`.
    Enum(&'a Enum<'a>),
    /// `match subject ... end`.
    Match(&'a Match<'a>),
    /// `return values`.
    Return(&'a &'a [Expr<'a>]),
    /// `break`.
    Break,
    /// `continue`.
    Continue,
    /// `goto label`.
    Goto(&'a Label),
    /// `::label::`.
    Label(&'a Label),
}

/// The names and values of a `local`, `const` or `global` statement.
#[derive(Debug)]
pub struct Declaration<'a> {
    /// The declared names; never empty.
    pub names: &'a [Declared<'a>],
    /// The values, if there is an `=`.
    pub values: &'a [Expr<'a>],
}

/// A name in a [`Declaration`] or a parameter list.
#[derive(Debug)]
pub struct Declared<'a> {
    /// The name.
    pub name: Name,
    /// Neyuki's `const` modifier, or Lua's attribute.
    pub attribute: Attribute,
    /// The annotation.
    pub annotation: Option<&'a Type<'a>>,
}

/// What a declaration promises about its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// Nothing.
    None,
    /// `const` or `<const>`.
    Const,
    /// `<close>`.
    Close,
}

/// A `function` statement.
#[derive(Debug)]
pub struct FunctionStatement<'a> {
    /// The modifiers before `function`.
    pub modifiers: Modifiers,
    /// The first name: the target itself if `path` is empty, or else a variable that is read.
    pub name: Name,
    /// The fields after the name, the method included.
    pub path: &'a [Word],
    /// The function, whose parameters include `self` if it is a method.
    pub function: &'a Function<'a>,
    pub(crate) declares: Cell<bool>,
}

impl FunctionStatement<'_> {
    /// Whether the statement brings a new local into scope. If not, it stores to a field, a
    /// global, or a variable that is in scope already (perhaps by a forward reference).
    pub fn declares(&self) -> bool {
        self.declares.get()
    }
}

/// The keywords that may open a declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// `local` is among them.
    pub is_local: bool,
    /// `const` is among them.
    pub is_const: bool,
    /// `global` is among them, which outranks `local`.
    pub is_global: bool,
}

/// A function's parameters and body.
#[derive(Debug)]
pub struct Function<'a> {
    /// Its number among the chunk's functions.
    pub id: FunctionId,
    /// The named parameters.
    pub parameters: &'a [Declared<'a>],
    /// Whether it was written with `:`, so that the first parameter is an unwritten `self`.
    pub is_method: bool,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// The annotation after the parameters.
    pub returns: Option<&'a Type<'a>>,
    /// The body.
    pub body: Block<'a>,
    /// From `function` to `end`.
    pub span: Span,
    /// The offset of the `(` that opens the parameters.
    pub open_at: u32,
}

/// Numbers a chunk's functions in the order in which they open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

impl FunctionId {
    /// The chunk itself.
    pub const MAIN: Self = Self(0);
}

/// `targets = values`.
#[derive(Debug)]
pub struct Assignment<'a> {
    /// Each is a [`Name`], or a [`Suffixed`](super::Suffixed) ending in a field or an index.
    pub targets: &'a [Expr<'a>],
    /// The values; never empty.
    pub values: &'a [Expr<'a>],
}

/// A compound assignment.
#[derive(Debug)]
pub struct Update<'a> {
    /// As in an [`Assignment`].
    pub target: Expr<'a>,
    /// The offset of the operator.
    pub operator_at: u32,
    /// What happens to the target.
    pub change: Change<'a>,
}

/// What an [`Update`] does.
#[derive(Debug)]
pub enum Change<'a> {
    /// `op= value`.
    Apply(BinaryOperator, Expr<'a>),
    /// `++`.
    Increment,
    /// `--`.
    Decrement,
}

/// An `if` statement.
#[derive(Debug)]
pub struct If<'a> {
    /// The `if` and each `elseif`.
    pub branches: &'a [Conditional<'a>],
    /// The `else` block.
    pub otherwise: Option<Block<'a>>,
}

/// A block with its condition.
#[derive(Debug)]
pub struct Conditional<'a> {
    /// The condition.
    pub condition: Expr<'a>,
    /// The block, whose span locates `then`, `do` and `until`.
    pub block: Block<'a>,
}

/// A numeric `for` loop.
#[derive(Debug)]
pub struct NumericFor<'a> {
    /// The loop variable.
    pub name: Name,
    /// The first value.
    pub start: Expr<'a>,
    /// The last value.
    pub limit: Expr<'a>,
    /// The step, if it is written.
    pub step: Option<Expr<'a>>,
    /// The body.
    pub block: Block<'a>,
}

/// A generic `for` loop.
#[derive(Debug)]
pub struct GenericFor<'a> {
    /// The loop variables.
    pub names: &'a [Name],
    /// The expressions after `in`.
    pub values: &'a [Expr<'a>],
    /// The body.
    pub block: Block<'a>,
}

/// An `enum` statement, which declares a const local.
#[derive(Debug)]
pub struct Enum<'a> {
    /// The local.
    pub name: Name,
    /// The variants.
    pub variants: &'a [Variant<'a>],
}

/// One variant of an [`Enum`].
#[derive(Debug)]
pub struct Variant<'a> {
    /// Its name.
    pub name: Word,
    /// Its fields. With none it is a table, otherwise a constructor.
    pub fields: &'a [Word],
}

/// A `match` statement.
#[derive(Debug)]
pub struct Match<'a> {
    /// The value that is matched.
    pub subject: Expr<'a>,
    /// The `case` and `default` arms in source order.
    pub arms: &'a [Arm<'a>],
}

/// One arm of a [`Match`].
#[derive(Debug)]
pub struct Arm<'a> {
    /// The pattern; `None` for `default`.
    pub pattern: Option<Pattern<'a>>,
    /// The condition after `if`.
    pub guard: Option<Expr<'a>>,
    /// The body.
    pub block: Block<'a>,
    /// From `case` or `default` to the colon.
    pub header: Span,
}

/// What a `case` compares its subject with.
#[derive(Debug)]
pub enum Pattern<'a> {
    /// Fits a value equal to the expression's.
    Literal(Expr<'a>),
    /// Fits anything, and declares a local.
    Bind(Name),
    /// `E.V`: fits that variant, or a value equal to the field `V` of the variable `E`.
    Member(Name, Word),
    /// `E.V(fields)` or `V(fields)`.
    Variant {
        /// `E`, which is text to compare with and no variable.
        enumeration: Option<Word>,
        /// `V`.
        variant: Word,
        /// The patterns for the items 1, 2 and so on.
        fields: &'a [Pattern<'a>],
    },
}

/// A label, where it is defined or jumped to.
#[derive(Debug)]
pub struct Label {
    /// Its name.
    pub name: Word,
    pub(crate) id: Cell<LabelId>,
    pub(crate) ends_block: Cell<bool>,
}

impl Label {
    /// The number that a label shares with the `goto`s that lead to it.
    pub fn id(&self) -> LabelId {
        self.id.get()
    }

    /// Whether only labels follow this definition in its block, which is not a `repeat`'s. The
    /// block's locals are out of scope at such a label.
    pub fn ends_block(&self) -> bool {
        self.ends_block.get()
    }
}
