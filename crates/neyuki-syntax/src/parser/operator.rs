//! Which operator a token is, and how tightly it binds.

use crate::TokenKind as T;
use crate::ast::BinaryOperator::{self, *};
use crate::ast::UnaryOperator;

/// How tightly an operator binds: the higher, the tighter.
pub(super) type Precedence = u8;

pub(super) const LOOSEST: Precedence = 0;
pub(super) const UNARY: Precedence = 12;

#[inline]
pub(super) fn binary_operator(kind: T) -> Option<(BinaryOperator, Precedence)> {
    Some(match kind {
        T::Or => (Or, 1),
        T::And => (And, 2),
        T::Coalesce => (Coalesce, 3),
        T::Equal => (Equal, 4),
        T::NotEqual => (NotEqual, 4),
        T::Less => (Less, 4),
        T::LessEqual => (LessEqual, 4),
        T::Greater => (Greater, 4),
        T::GreaterEqual => (GreaterEqual, 4),
        T::Pipe => (BitOr, 5),
        T::Tilde => (BitXor, 6),
        T::Ampersand => (BitAnd, 7),
        T::ShiftLeft => (ShiftLeft, 8),
        T::ShiftRight => (ShiftRight, 8),
        T::UnsignedShiftLeft => (UnsignedShiftLeft, 8),
        T::UnsignedShiftRight => (UnsignedShiftRight, 8),
        T::Concat => (Concat, 9),
        T::Plus => (Add, 10),
        T::Minus => (Subtract, 10),
        T::Star => (Multiply, 11),
        T::Slash => (Divide, 11),
        T::DoubleSlash => (FloorDivide, 11),
        T::Percent => (Modulo, 11),
        T::Caret => (Power, UNARY + 1),
        _ => return None,
    })
}

#[inline]
pub(super) fn unary_operator(kind: T) -> Option<UnaryOperator> {
    Some(match kind {
        T::Not => UnaryOperator::Not,
        T::Hash => UnaryOperator::Length,
        T::Minus => UnaryOperator::Negate,
        T::Tilde => UnaryOperator::BitNot,
        _ => return None,
    })
}

/// The operator in a compound assignment such as `+=`.
pub(super) fn compound_operator(text: &[u8]) -> Option<BinaryOperator> {
    Some(match text {
        b"+=" => Add,
        b"-=" => Subtract,
        b"*=" => Multiply,
        b"/=" => Divide,
        b"//=" => FloorDivide,
        b"%=" => Modulo,
        b"^=" => Power,
        b"..=" => Concat,
        b"??=" => Coalesce,
        b"&=" => BitAnd,
        b"|=" => BitOr,
        b"<<=" => ShiftLeft,
        b">>=" => ShiftRight,
        b"<<<=" => UnsignedShiftLeft,
        b">>>=" => UnsignedShiftRight,
        _ => return None,
    })
}
