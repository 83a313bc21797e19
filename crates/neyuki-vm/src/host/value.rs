//! Any value, as a host owns it.

use super::convert::{from_raw, into_raw};
use super::{
    AnyUserData, Buffer, FromLua, Function, IntoLua, LuaString, Raw, Result, Table, Thread,
};
use crate::heap::Root;
use crate::{Cx, Number, Type, Vm};

/// Any script value, owned. Equality compares variants and then contents, with no metamethod.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// An integer that fits 64 bits.
    Integer(i64),
    /// One of Neyuki's integers that does not.
    BigInteger(Box<Number>),
    /// A float.
    Number(f64),
    /// A string of any bytes.
    String(LuaString),
    /// A table.
    Table(Table),
    /// A script's or a host's function.
    Function(Function),
    /// A coroutine.
    Thread(Thread),
    /// A Rust value.
    UserData(AnyUserData),
    /// Mutable bytes.
    Buffer(Buffer),
}

impl Value {
    /// Whether this is nil.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// The name that `type` gives.
    pub fn type_name(&self) -> &'static str {
        Type::name(match self {
            Self::Nil => Type::Nil,
            Self::Boolean(_) => Type::Boolean,
            Self::Integer(_) | Self::BigInteger(_) | Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::Table(_) => Type::Table,
            Self::Function(_) => Type::Function,
            Self::Thread(_) => Type::Thread,
            Self::UserData(_) => Type::UserData,
            Self::Buffer(_) => Type::Buffer,
        })
    }

    /// An owned copy of a value that [`Vm::enter`] or a native has at hand.
    #[inline]
    pub fn of<'gc>(cx: Cx<'gc>, value: Raw<'gc>) -> Self {
        if let Some(integer) = value.as_integer() {
            return Self::Integer(integer);
        }
        let root = || Root::new(cx, value);
        match value.type_of() {
            Type::Nil => Self::Nil,
            Type::Boolean => Self::Boolean(value.is_truthy()),
            Type::Number => match value.as_number() {
                Some(Number::Float(float)) => Self::Number(float),
                big => big.map(Box::new).map_or(Self::Nil, Self::BigInteger),
            },
            Type::String => Self::String(LuaString(root())),
            Type::Table => Self::Table(Table(root())),
            Type::Function => Self::Function(Function(root())),
            Type::Thread => Self::Thread(Thread(root())),
            Type::UserData => Self::UserData(AnyUserData(root())),
            Type::Buffer => Self::Buffer(Buffer(root())),
        }
    }

    /// The value under the brand of `cx`, unless it belongs to another VM.
    #[inline]
    pub fn to_raw<'gc>(&self, cx: Cx<'gc>) -> Result<Raw<'gc>> {
        match self {
            Self::Nil => Ok(Raw::NIL),
            Self::Boolean(flag) => Ok((*flag).into()),
            Self::Integer(integer) => Ok(cx.integer(*integer)),
            Self::BigInteger(big) => Ok(cx.number(Number::clone(big))),
            Self::Number(float) => Ok((*float).into()),
            Self::String(LuaString(root))
            | Self::Table(Table(root))
            | Self::Function(Function(root))
            | Self::Thread(Thread(root))
            | Self::UserData(AnyUserData(root))
            | Self::Buffer(Buffer(root)) => root.raw(cx),
        }
    }
}

from_raw! {
    [] Value, "any".into(), |value, cx| Ok(Self::of(cx, value));
}

into_raw! {
    [] Value, "any".into(), |it, cx| it.to_raw(cx);
    [] &Value, "any".into(), |it, cx| it.to_raw(cx);
}

impl Vm {
    /// Converts a Rust value to a script value.
    pub fn pack(&self, value: impl IntoLua) -> Result<Value> {
        self.convert(value)
    }

    /// Converts a script value to a Rust value.
    pub fn unpack<T: FromLua>(&self, value: Value) -> Result<T> {
        self.convert(value)
    }

    /// Converts a Rust value to another, by way of a script value.
    pub fn convert<T: FromLua>(&self, value: impl IntoLua) -> Result<T> {
        self.with(|cx| T::from_raw(value.into_raw(cx)?, cx))
    }

    /// The text that `tostring` gives, with U+FFFD for what is not UTF-8.
    pub fn to_string(&self, value: impl IntoLua) -> Result<String> {
        let text: Value =
            self.operate(|cx| Ok(cx.tostring(cx.host.dialect.get(), value.into_raw(cx)?)?))?;
        self.with(|cx| {
            Ok(cx.tostring_result(cx.host.dialect.get(), text.to_raw(cx)?)?.to_text().into_owned())
        })
    }
}
