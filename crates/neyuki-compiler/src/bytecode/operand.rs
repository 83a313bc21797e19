//! The types of the operands of instructions.

/// A slot of the running frame. Parameters come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

/// An index into the function's constant pool. Code never relies on the entry's type, which
/// `setconstant` may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const(pub u32);

/// A value that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Src {
    /// The value in a register.
    Reg(Reg),
    /// An entry of the constant pool.
    Const(Const),
}

/// An index into the running closure's upvalues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Upvalue(pub u16);

/// The index of an instruction of the same function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub u32);

/// An index into the functions written directly inside this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Child(pub u32);

/// An index into the function's lists of record keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyList(pub u32);

/// How many values an instruction takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Exactly this many.
    Fixed(u16),
    /// As many as there are. An instruction that gives an open list is followed directly, or after
    /// one `Close`, by the one that takes it, whose list starts at or below the giver's. Nothing
    /// jumps between them.
    Open,
}

/// A relation between two values. `a > b` is `b < a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
}

/// A property of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Neither nil nor false.
    Truthy,
    /// Nil.
    Nil,
    /// A table.
    Table,
}
