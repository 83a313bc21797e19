//! The instruction set and the compiled form of a function.

mod access;
mod flow;
mod function;
mod op;
mod operand;
mod origin;
mod roles;
mod scope;

pub(crate) use access::closable_registers;
pub use function::{Capture, Constant, Function, UpvalueInfo};
pub(crate) use function::{DebugTables, Site};
pub use neyuki_number::{BinaryOp, Number, UnaryOp};
pub use op::Op;
pub(crate) use op::for_each_op;
pub use operand::{Child, Comparison, Const, Count, KeyList, Reg, Src, Target, Test, Upvalue};
pub use origin::Origin;
pub use scope::{Local, Visible};
pub(crate) use scope::{Role, Scope, Slot};
