//! What numbers mean in each dialect: arithmetic, comparison, parsing and printing.
#![forbid(unsafe_code)]

mod operator;

pub use operator::{BinaryOp, UnaryOp};
