//! What [`Introspect`] is asked about, and what it answers with.

use super::{Events, Introspect, Result};
use crate::{Dialect, Type};

/// Why a request was not met. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The function is native, or the value is no function.
    Native,
    /// The function belongs to a sealed chunk.
    Sealed,
    /// There is no entry at that index.
    OutOfRange,
    /// The entry cannot take that value, or any.
    ReadOnly,
    /// The memory limit leaves no room.
    OutOfMemory,
}

/// A list of values that can be read and written by index.
#[derive(Clone, Copy)]
pub enum Scope<I: Introspect> {
    /// The parameters and named variables in scope, in order of declaration.
    Locals(I::Frame),
    /// The locals, then the operands that wait for the call in progress.
    Slots(I::Frame),
    /// The slots, with the hidden state of loops in its place among them. A native frame has its
    /// arguments here, which are read-only.
    Registers(I::Frame),
    /// The extra arguments of a variadic function.
    Varargs(I::Frame),
    /// The values that a frame is returning, during its return event.
    Results(I::Frame),
    /// The names of the parameters. Their values are nil, and read-only.
    Parameters(I::Proto),
    /// The strings and numbers that the source spells, in order of first appearance.
    Constants(I::Proto),
    /// The outer variables that a function uses, in order of first use.
    Upvalues(I::Value),
    /// The keys and raw values of a table. Other values have none.
    Fields(I::Value),
    /// One entry: the value's metatable as code of that dialect sees it, or nil.
    Metatable(I::Value, Dialect),
    /// The values attached to a userdata. Other values have none.
    UserValues(I::Value),
}

/// One item of a [`Scope`].
#[derive(Clone, Copy)]
pub struct Entry<I: Introspect> {
    /// What it goes by.
    pub key: Key<I>,
    /// Its value now.
    pub value: I::Value,
}

/// What an [`Entry`] goes by.
#[derive(Clone, Copy)]
pub enum Key<I: Introspect> {
    /// A variable's name.
    Name(I::Text),
    /// A table's key.
    Value(I::Value),
    /// Its index alone.
    Index,
}

impl<I: Introspect> Entry<I> {
    /// The name, if the entry is a variable.
    pub fn name(&self) -> Option<I::Text> {
        match self.key {
            Key::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// A call in progress.
pub struct FrameInfo<I: Introspect> {
    /// The function that was called.
    pub function: I::Value,
    /// Its code.
    pub proto: Result<I::Proto>,
    /// The current line, unless the function is native, sealed or stripped.
    pub line: Option<u32>,
    /// Whether the call replaced its caller's frame.
    pub is_tail_call: bool,
    /// The kind of event that the frame stands at, while a hook or an observer is told of it.
    pub event: Events,
    /// Greater for the inner frames of a thread. A tail call keeps that of the frame it replaces.
    pub height: usize,
}

/// How a caller named a function, as in `local 'f'`.
pub struct CallName<I: Introspect> {
    /// `global`, `local`, `method`, `field`, `upvalue`, `constant`, `metamethod`, `for iterator`
    /// or `hook`.
    pub kind: &'static str,
    /// The variable, key or event.
    pub name: I::Text,
}

/// Names a prototype without keeping it alive. A VM never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProtoId(pub u64);

/// What the source says about a function.
pub struct ProtoInfo<I: Introspect> {
    /// Its identity.
    pub id: ProtoId,
    /// The declared name: `f`, or `t.m` for a field or a method.
    pub name: Option<I::Text>,
    /// The chunk's name as it was loaded, such as `@path`.
    pub chunk: I::Text,
    /// The chunk's name as messages show it.
    pub label: I::Text,
    /// The language that it is written in.
    pub dialect: Dialect,
    /// The line of the `function` keyword; 0 for a main chunk.
    pub first_line: u32,
    /// The line of the `end`; 0 for a main chunk.
    pub last_line: u32,
    /// How many named parameters it has.
    pub parameters: usize,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// How many upvalues it has.
    pub upvalues: usize,
    /// The upvalue that is the `_ENV` which a Lua chunk never declares.
    pub environment: Option<usize>,
}

/// A value as a tool shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// Its type.
    pub kind: Type,
    /// About how many bytes it takes up in the heap, without what it refers to.
    pub size: usize,
    /// A native function's name with its library, or else the value as text without `__tostring`.
    pub text: String,
}

/// Objects to look for.
#[derive(Clone, Copy)]
pub enum Query<I: Introspect> {
    /// The registry.
    Registry,
    /// The globals of a dialect, if any chunk has used them.
    Globals(Dialect),
    /// The registry, all globals, the main thread and the running one.
    Roots,
    /// The main thread and every coroutine.
    Threads,
    /// The closures of one prototype.
    ClosuresOf(I::Proto),
    /// Every table, function, thread, userdata and buffer, but for sealed functions.
    Objects,
}

/// How often the parts of one function ran.
pub struct Counts<I: Introspect> {
    /// The function.
    pub proto: I::Proto,
    /// How often it was called.
    pub calls: u64,
    /// Each line with code that can run, ascending, and how often it did.
    pub lines: Vec<(u32, u64)>,
    /// Each test, in the order of the code.
    pub branches: Vec<Branch>,
}

/// A test with two ways on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Where it is.
    pub line: u32,
    /// How often the code right after the test ran next.
    pub continued: u64,
    /// How often that code was jumped over.
    pub jumped: u64,
}
