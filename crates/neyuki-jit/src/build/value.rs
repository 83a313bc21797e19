//! Values as the translation knows them.

use super::*;

pub(super) const SMALL_LIMIT: i64 = layout::INTEGER_BIAS as i64;

#[derive(Clone, Copy, Debug)]
pub(super) enum Val<'gc> {
    Const(Value<'gc>),
    /// A word of a frame's header, or another constant that is no value.
    Word(u64),
    /// In the VM's encoding.
    Boxed(ir::Value),
    Int(Integer),
    Float(ir::Value),
    Bool(ir::Value),
    /// An object that has not been allocated.
    Virtual(usize),
}

/// An unboxed integer, and bounds on it. It may be wider than a value's own bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Integer {
    pub value: ir::Value,
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Any,
    /// Anything but nil.
    Present,
    Nil,
    Bool,
    /// An integer that a value holds in its own bits.
    Small,
    /// An integer of up to 64 bits.
    Integer,
    Float,
    String,
    Table,
    Closure,
    Native,
    Cell,
}

impl PartialEq for Val<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Const(a), Self::Const(b)) => a.is(b),
            (Self::Word(a), Self::Word(b)) => a == b,
            (Self::Boxed(a), Self::Boxed(b))
            | (Self::Float(a), Self::Float(b))
            | (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Virtual(a), Self::Virtual(b)) => a == b,
            _ => false,
        }
    }
}

impl<'gc> Val<'gc> {
    pub const NIL: Self = Self::Const(Value::NIL);

    pub fn constant(self) -> Option<Value<'gc>> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }

    /// The integer, as a constant if its bounds leave only one.
    pub fn integer(integer: Integer) -> Self {
        let constant = integer.constant().and_then(|it| i32::try_from(it).ok());
        constant.map_or(Self::Int(integer), |it| Self::Const(it.into()))
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Const(_) | Self::Word(_))
    }
}

impl Integer {
    pub fn small(value: ir::Value) -> Self {
        Self { value, low: -SMALL_LIMIT, high: SMALL_LIMIT - 1 }
    }

    pub fn any(value: ir::Value) -> Self {
        Self { value, low: i64::MIN, high: i64::MAX }
    }

    /// A length or an index.
    pub fn unsigned(value: ir::Value) -> Self {
        Self { value, low: 0, high: u32::MAX.into() }
    }

    pub fn is_small(self) -> bool {
        self.low >= -SMALL_LIMIT && self.high < SMALL_LIMIT
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }
}

impl Type {
    pub fn of(value: Value) -> Self {
        match value.type_of() {
            neyuki_vm::Type::Nil => Self::Nil,
            neyuki_vm::Type::Boolean => Self::Bool,
            neyuki_vm::Type::String => Self::String,
            neyuki_vm::Type::Table => Self::Table,
            _ if value.as_small_integer().is_some() => Self::Small,
            _ if value.as_integer().is_some() => Self::Integer,
            _ if value.as_float().is_some() => Self::Float,
            _ if value.as_closure().is_some() => Self::Closure,
            _ if value.as_native().is_some() => Self::Native,
            _ => Self::Present,
        }
    }

    /// The narrowest type that covers both.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.is_integer() && other.is_integer() => Self::Integer,
            (Self::Any | Self::Nil, _) | (_, Self::Any | Self::Nil) => Self::Any,
            _ => Self::Present,
        }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.join(other) == other
    }

    /// Whether it says which kind of value it is.
    pub fn is_known(self) -> bool {
        !matches!(self, Self::Any | Self::Present)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Small | Self::Integer)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self == Self::Float
    }

    pub fn is_present(self) -> bool {
        self.is_within(Self::Present)
    }

    pub fn may_be_object(self) -> bool {
        !matches!(self, Self::Nil | Self::Bool | Self::Small | Self::Float)
    }

    /// The tag of a value of this type, if it has exactly one.
    pub fn tag(self) -> Option<u64> {
        match self {
            Self::Table => Some(layout::TABLE),
            Self::Closure => Some(layout::CLOSURE),
            Self::Native => Some(layout::NATIVE),
            Self::Cell => Some(layout::OTHER),
            _ => None,
        }
    }
}
