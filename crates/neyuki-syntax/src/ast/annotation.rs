//! Type annotations.

use crate::Span;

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
