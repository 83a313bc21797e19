/// An arithmetic or bitwise operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `//`
    FloorDiv,
    /// `%`
    Mod,
    /// `^`
    Pow,
    /// `&`
    BitAnd,
    /// `|`
    BitOr,
    /// `~`
    BitXor,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `<<<`
    LogicalShl,
    /// `>>>`
    LogicalShr,
}

impl BinaryOp {
    /// Whether the operands must be integers.
    #[inline]
    pub fn is_bitwise(self) -> bool {
        self as u8 >= Self::BitAnd as u8
    }
}

/// An arithmetic or bitwise operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum UnaryOp {
    /// `-`
    Neg,
    /// `~`
    BitNot,
}
