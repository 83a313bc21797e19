//! What numbers mean in each dialect: arithmetic, comparison, parsing and printing.
//!
//! ```
//! use neyuki_messages::Dialect;
//! use neyuki_number::{BinaryOp, Number, Rules, binary, write_number};
//!
//! let successor = |dialect| {
//!     let sum = binary(BinaryOp::Add, &Number::from(i64::MAX), &Number::Int(1), Rules::new(dialect));
//!     let mut text = Vec::new();
//!     write_number(&mut text, &sum.unwrap(), dialect);
//!     text
//! };
//! assert_eq!(successor(Dialect::Neyuki), b"9223372036854775808");
//! assert_eq!(successor(Dialect::Lua), b"-9223372036854775808");
//! ```
#![forbid(unsafe_code)]

mod arithmetic;
mod compare;
mod decimal;
mod exact;
mod float_format;
mod hex_float;
mod number;
mod operator;
mod parse;
mod scalar;
mod write;

pub use arithmetic::{Rules, binary, integer_binary, unary};
pub use compare::compare;
pub use dashu_int::IBig;
pub use float_format::{FloatFormat, Notation};
pub use itoa::Buffer as Digits;
pub use number::{BigInt, Number};
pub use operator::{BinaryOp, UnaryOp};
pub use parse::{parse_literal, parse_short_integer, parse_text, parse_text_in_base};
pub use scalar::{
    float_floor_div, float_mod, float_pow, float_to_integer, floor_div, floor_mod, wrapping_shift,
};
pub use write::{write_float, write_integer, write_number};
