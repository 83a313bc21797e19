//! A compiled function and its tables.

use std::sync::Arc;

use super::{Const, Number, Op, Reg, Scope, Slot, Upvalue};

/// A compiled function, which is the same for every VM that runs it.
///
/// A method that takes a `pc` panics unless that is an index into `code`.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The declared name: `f`, or `t.m` for a field or a method.
    pub name: Option<Box<str>>,
    /// How many named parameters there are. They arrive in the first registers.
    pub params: u16,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// How many registers it uses.
    pub frame_size: u16,
    /// The instructions.
    pub code: Box<[Op]>,
    /// The constant pool.
    pub constants: Box<[Constant]>,
    /// The entries that the source spells, in order of first appearance.
    pub listed_constants: Box<[Const]>,
    /// The keys of each [`Op::NewRecord`].
    pub key_lists: Box<[Box<[Const]>]>,
    /// The functions written directly inside this one, in source order.
    pub children: Box<[Arc<Function>]>,
    /// The outer variables that it or its children use, in order of first use.
    pub upvalues: Box<[UpvalueInfo]>,
    /// The line of the `function` keyword; 0 for a chunk.
    pub first_line: u32,
    /// The line of the `end`; 0 for a chunk.
    pub last_line: u32,
    pub(crate) debug: DebugTables,
    /// The registers that some instruction marks as to be closed, ascending.
    pub(crate) closable: Box<[Reg]>,
}

impl Function {
    /// The line of an instruction; 0 if the function was stripped.
    #[inline]
    pub fn line(&self, pc: usize) -> u32 {
        self.debug.sites[pc].line
    }

    /// The column of an instruction, in bytes from 1; 0 if the function was stripped.
    pub fn column(&self, pc: usize) -> u32 {
        self.debug.sites[pc].column
    }

    /// Whether it was saved without its lines and names.
    pub fn is_stripped(&self) -> bool {
        self.debug.is_stripped
    }
}

/// An entry of the constant pool.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(Arc<[u8]>),
}

/// An outer variable that a function uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UpvalueInfo {
    /// The variable's name; `(no name)` if the function was stripped.
    pub name: Arc<str>,
    /// Where the enclosing function has its cell. It means nothing in a program's main function.
    pub from: Capture,
    /// Whether the source assigns the variable somewhere after its initialisation.
    pub is_assigned: bool,
}

/// Where a new closure finds a cell in the function that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    /// In a register.
    Local(Reg),
    /// Among its own upvalues.
    Upvalue(Upvalue),
}

/// What ties the code to its source.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DebugTables {
    /// One for each instruction.
    pub sites: Box<[Site]>,
    pub slots: Box<[Slot]>,
    pub is_stripped: bool,
}

/// Where an instruction stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Site {
    pub line: u32,
    pub column: u32,
    pub scope: Scope,
}
