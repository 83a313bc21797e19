//! The syntax tree of both dialects.
//!
//! Nodes live in an arena and own nothing. Whatever can be long without being deep (operator
//! chains, suffixes, `elseif`s) is a slice, so a consumer may recurse freely on the rest: a path
//! from the root crosses at most [`MAX_NESTING`] blocks, brackets and unary operators, and at
//! most [`MAX_DEPTH`] of those and operator chains together.
//!
//! The cells in the tree are filled in by name resolution before the tree is handed out.

use std::cell::Cell;

use crate::{Binding, LabelId, Span, Symbol, VariableId};

/// How deeply blocks, brackets, unary operators and types may nest.
pub const MAX_NESTING: u32 = 256;
/// The limit on nesting when each operator chain counts as a level too.
pub const MAX_DEPTH: u32 = 768;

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
    pub(crate) first_forward: Cell<Option<VariableId>>,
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
    Return(&'a [Expr<'a>]),
    /// `break`.
    Break,
    /// `continue`.
    Continue,
    /// `goto label`.
    Goto(&'a Label),
    /// `::label::`.
    Label(&'a Label),
}

/// A variable's name, where it is declared or used.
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

/// A word that is no variable: a field, method, variant or label.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// The text.
    pub symbol: Symbol,
    /// Where it stands.
    pub span: Span,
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
    /// Each is a [`ExprKind::Name`], or a [`ExprKind::Suffixed`] ending in a field or an index.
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

/// One expression.
#[derive(Debug)]
pub struct Expr<'a> {
    /// What it computes.
    pub kind: ExprKind<'a>,
    /// From its first token to its last.
    pub span: Span,
}

impl Expr<'_> {
    /// Whether this is a call, with no parentheses around it.
    pub fn is_call(&self) -> bool {
        let ExprKind::Suffixed(suffixed) = &self.kind else { return false };
        matches!(
            suffixed.suffixes.last(),
            Some(Suffix { kind: SuffixKind::Call(_) | SuffixKind::Method(_), .. })
        )
    }

    /// Whether this gives any number of values at the end of a list.
    pub fn is_multiple(&self) -> bool {
        matches!(self.kind, ExprKind::Varargs) || self.is_call()
    }
}

/// The kinds of [`Expr`].
#[derive(Debug)]
pub enum ExprKind<'a> {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// A well-formed numeral, as it is written.
    Number(&'a [u8]),
    /// A string's value, with escapes and line breaks decoded.
    String(&'a [u8]),
    /// A backtick string: `String`s for its non-empty texts, and a `Parenthesized` for each hole.
    Interpolated(&'a [Expr<'a>]),
    /// `...`.
    Varargs,
    /// A variable.
    Name(Name),
    /// `function ... end`.
    Function(&'a Function<'a>),
    /// A table constructor.
    Table(&'a [Field<'a>]),
    /// `(inner)`.
    Parenthesized(&'a Expr<'a>),
    /// A base followed by fields, indices and calls.
    Suffixed(&'a Suffixed<'a>),
    /// An operator, which is the expression's first token, and its operand.
    Unary(UnaryOperator, &'a Expr<'a>),
    /// Operands joined by operators of one precedence.
    Binary(&'a Chain<'a>),
    /// Stands for what could not be parsed. Only a tree with errors holds one.
    Error,
}

/// One entry of a table constructor.
#[derive(Debug)]
pub struct Field<'a> {
    /// Where the value goes.
    pub key: Key<'a>,
    /// The value.
    pub value: Expr<'a>,
}

/// The key of a [`Field`].
#[derive(Debug)]
pub enum Key<'a> {
    /// The next position.
    Positional,
    /// `word =`.
    Named(Word),
    /// `[key] =`.
    Computed(&'a Expr<'a>),
}

/// `base.field[index](arguments):method(arguments)`.
#[derive(Debug)]
pub struct Suffixed<'a> {
    /// A `Name` or a `Parenthesized`.
    pub base: Expr<'a>,
    /// Applied from left to right; never empty.
    pub suffixes: &'a [Suffix<'a>],
}

/// One step of a [`Suffixed`].
#[derive(Debug)]
pub struct Suffix<'a> {
    /// What it does.
    pub kind: SuffixKind<'a>,
    /// From its `.`, `[`, `:` or the first token of its arguments, to its last token.
    pub span: Span,
}

/// The kinds of [`Suffix`].
#[derive(Debug)]
pub enum SuffixKind<'a> {
    /// `.word`.
    Field(Word),
    /// `[key]`.
    Index(&'a Expr<'a>),
    /// `(arguments)`, or one string or table.
    Call(&'a [Expr<'a>]),
    /// `:word(arguments)`.
    Method(&'a MethodCall<'a>),
}

/// The method and arguments of `:word(arguments)`.
#[derive(Debug)]
pub struct MethodCall<'a> {
    /// The method.
    pub name: Word,
    /// The arguments after the receiver.
    pub arguments: &'a [Expr<'a>],
    /// The offset of the `(`, string or table that opens the arguments.
    pub open_at: u32,
}

/// Two or more operands joined by operators of one precedence.
///
/// A chain of `..` or of `^` groups to the right, and every other to the left.
#[derive(Debug)]
pub struct Chain<'a> {
    /// The leftmost operand.
    pub first: Expr<'a>,
    /// Each further operator with the operand on its right; never empty.
    pub links: &'a [Link<'a>],
}

/// An operator and its right operand in a [`Chain`].
#[derive(Debug)]
pub struct Link<'a> {
    /// The operator.
    pub operator: BinaryOperator,
    /// The offset of the operator.
    pub operator_at: u32,
    /// The operand.
    pub operand: Expr<'a>,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `not`
    Not,
    /// `#`
    Length,
    /// `-`
    Negate,
    /// `~`
    BitNot,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    /// `or`
    Or,
    /// `and`
    And,
    /// `??`
    Coalesce,
    /// `==`
    Equal,
    /// `~=` or `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `|`
    BitOr,
    /// `~`
    BitXor,
    /// `&`
    BitAnd,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `<<<`
    UnsignedShiftLeft,
    /// `>>>`
    UnsignedShiftRight,
    /// `..`
    Concat,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `//`
    FloorDivide,
    /// `%`
    Modulo,
    /// `^`
    Power,
}

/// A type annotation.
#[derive(Debug)]
pub struct Type<'a> {
    /// What it describes.
    pub kind: TypeKind<'a>,
    /// Where it stands.
    pub span: Span,
}

/// The kinds of [`Type`].
#[derive(Debug)]
pub enum TypeKind<'a> {
    /// A word, such as `int`, `nil` or `Point`.
    Named(&'a str),
    /// `T?`.
    Optional(&'a Type<'a>),
    /// `A | B`.
    Union(&'a [Type<'a>]),
    /// `[T]` or `{T}`.
    Array(&'a Type<'a>),
    /// `{ name: T, ... }`; `{}` has no fields.
    Record(&'a [(&'a str, Type<'a>)]),
    /// `{ [K]: V }`.
    Map(&'a Type<'a>, &'a Type<'a>),
    /// `()`, `(T)` or `(A, B)`.
    Tuple(&'a [Type<'a>]),
    /// `parameters -> results`.
    Function(&'a Type<'a>, &'a Type<'a>),
    /// `...`, `...T`, or text that is no type: it means `any`.
    Any,
}
