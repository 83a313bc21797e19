//! The bytecode file format, which `docs/bytecode.md` lays out.
//!
//! Every number is a variable-length integer, so a file is the same on every machine. A function
//! follows its children, which lets the reader build the tree with a stack and no recursion.

mod read;
mod word;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

use crate::bytecode::Op;

/// It starts with the escape character, as Lua's does, which no source text can.
const MAGIC: &[u8] = b"\x1bNYK";
/// The latest version. The versions differ only in which instructions they have.
const VERSION: u32 = 2;

/// The first version that has `op`.
fn version_of(op: &Op) -> u32 {
    match op {
        Op::Prepend { .. } => 2,
        _ => 1,
    }
}

/// Whether `bytes` are meant as a bytecode file rather than as source text.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    // Text that was copied from a terminal can start with a colour code.
    bytes.first() == MAGIC.first() && bytes.get(1) != Some(&b'[')
}

/// The number that opens each kind of constant.
mod constant_tag {
    pub const NIL: u32 = 0;
    pub const BOOL: u32 = 1;
    pub const INTEGER: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const STRING: u32 = 4;
}

/// The number that opens each role of a slot.
mod role_tag {
    pub const VARIABLE: u32 = 0;
    pub const STATE: u32 = 1;
    pub const OPERAND: u32 = 2;
    pub const INTERNAL: u32 = 3;
}
