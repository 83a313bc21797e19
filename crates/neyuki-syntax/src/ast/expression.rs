//! Expressions and their operators.

use super::{Function, Mention, Name, Word};
use crate::Span;

/// One expression.
#[derive(Debug)]
pub struct Expr<'a> {
    /// What it computes.
    pub kind: ExprKind<'a>,
    /// From its first token to its last.
    pub span: Span,
}

impl Expr<'_> {
    /// The variable that this is, if it is one with no parentheses around it.
    #[inline]
    pub fn name(&self) -> Option<Name> {
        let ExprKind::Name(mention) = &self.kind else { return None };
        Some(mention.at(self.span))
    }

    /// Whether this is a call, with no parentheses around it.
    #[inline]
    pub fn is_call(&self) -> bool {
        let ExprKind::Suffixed(suffixed) = &self.kind else { return false };
        matches!(
            suffixed.suffixes.last(),
            Some(Suffix { kind: SuffixKind::Call(_) | SuffixKind::Method(_), .. })
        )
    }

    /// Whether this gives any number of values at the end of a list.
    #[inline]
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
    /// A well-formed numeral, which is the text in the expression's span.
    Number,
    /// A string's value, with escapes and line breaks decoded.
    String(&'a &'a [u8]),
    /// A backtick string: `String`s for its non-empty texts, and a `Parenthesized` for each hole.
    Interpolated(&'a &'a [Expr<'a>]),
    /// `...`.
    Varargs,
    /// A variable.
    Name(Mention),
    /// `function ... end`.
    Function(&'a Function<'a>),
    /// A table constructor.
    Table(&'a &'a [Field<'a>]),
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
