//! The instruction set and the compiled form of a function.

mod op;
mod operand;

pub use neyuki_number::{BinaryOp, UnaryOp};
pub use op::Op;
pub use operand::{Child, Comparison, Const, Count, KeyList, Reg, Src, Target, Test, Upvalue};
