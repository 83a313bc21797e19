//! Between one Rust value and one script value.
//!
//! Each trait has a pair of methods. Hosts write the one on owned values. The VM calls the hidden
//! one on branded values, which the types here override so that a call roots nothing.

use std::borrow::Cow;

use neyuki_messages::host;

use super::{Raw, Result, Value};
use crate::{Cx, Error, Number, Vm};

/// A Rust type that a script value can become.
///
/// A whole float is accepted as an integer and any value as a `bool`, but strings and numbers do
/// not stand in for each other. A conversion may use the VM, except to run script code.
pub trait FromLua: Sized {
    /// Converts `value`.
    fn from_lua(value: Value, vm: &Vm) -> Result<Self>;

    /// The type as [`Vm::definitions`] writes it.
    fn annotation() -> String {
        "any".into()
    }

    #[doc(hidden)]
    #[inline]
    fn from_raw<'gc>(value: Raw<'gc>, cx: Cx<'gc>) -> Result<Self> {
        Self::from_lua(Value::of(cx, value), &cx.vm())
    }
}

/// A Rust type that can become a script value. A conversion may use the VM, except to run script
/// code.
pub trait IntoLua: Sized {
    /// Converts this.
    fn into_lua(self, vm: &Vm) -> Result<Value>;

    /// The type as [`Vm::definitions`] writes it.
    fn annotation() -> String {
        "any".into()
    }

    #[doc(hidden)]
    #[inline]
    fn into_raw<'gc>(self, cx: Cx<'gc>) -> Result<Raw<'gc>> {
        self.into_lua(&cx.vm())?.to_raw(cx)
    }
}

/// Implements [`FromLua`] by its branded method.
macro_rules! from_raw {
    ($([$($generics:tt)*] $type:ty, $annotation:expr, |$value:ident, $cx:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> crate::host::FromLua for $type {
            fn from_lua(value: crate::host::Value, vm: &crate::Vm) -> crate::host::Result<Self> {
                vm.convert(value)
            }

            fn annotation() -> String {
                $annotation
            }

            #[inline]
            fn from_raw<'gc>($value: crate::Value<'gc>, $cx: crate::Cx<'gc>) -> crate::host::Result<Self> {
                $body
            }
        }
    )*};
}
pub(super) use from_raw;

/// Implements [`IntoLua`] by its branded method.
macro_rules! into_raw {
    ($([$($generics:tt)*] $type:ty, $annotation:expr, |$it:ident, $cx:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> crate::host::IntoLua for $type {
            fn into_lua(self, vm: &crate::Vm) -> crate::host::Result<crate::host::Value> {
                vm.convert(self)
            }

            fn annotation() -> String {
                $annotation
            }

            #[inline]
            fn into_raw<'gc>(self, $cx: crate::Cx<'gc>) -> crate::host::Result<crate::Value<'gc>> {
                let $it = self;
                $body
            }
        }
    )*};
}
pub(super) use into_raw;

#[cold]
pub(super) fn wrong_type(expected: &str, got: Raw) -> Error {
    Error::Conversion(host::wrong_type(expected, got.type_name()))
}

#[inline]
pub(super) fn text<'gc>(value: Raw<'gc>) -> Result<&'gc str> {
    let string = value.as_string().ok_or_else(|| wrong_type("string", value))?;
    str::from_utf8(string.as_bytes()).map_err(|_| Error::Conversion(host::not_utf8()))
}

#[inline]
pub(super) fn integer<T: TryFrom<i64> + TryFrom<i128>>(value: Raw) -> Result<T> {
    match value.as_small_integer().map(T::try_from) {
        Some(Ok(integer)) => Ok(integer),
        _ => {
            let wide = wide_integer(value, std::any::type_name::<T>())?;
            T::try_from(wide).map_err(|_| out_of_range(wide, std::any::type_name::<T>()))
        }
    }
}

#[cold]
fn wide_integer(value: Raw, target: &str) -> Result<i128> {
    let whole = match value.as_number().ok_or_else(|| wrong_type("int", value))? {
        Number::Float(float) => Number::truncate(float)
            .filter(|_| float.fract() == 0.0)
            .ok_or_else(|| Error::Conversion(host::wrong_type("int", float)))?,
        integer => integer,
    };
    match whole {
        Number::Int(integer) => Ok(integer),
        _ => Err(out_of_range("the integer", target)),
    }
}

#[cold]
fn out_of_range(integer: impl std::fmt::Display, target: &str) -> Error {
    Error::Conversion(host::out_of_range(integer, target))
}

macro_rules! integers {
    ($($type:ty),*) => {
        from_raw!($([] $type, "int".into(), |value, _| integer(value);)*);
        into_raw!($([] $type, "int".into(), |it, cx| Ok(wide_value(it as i128, cx));)*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);

#[inline(always)]
fn wide_value<'gc>(integer: i128, cx: Cx<'gc>) -> Raw<'gc> {
    i64::try_from(integer).map_or_else(|_| cx.number(Number::Int(integer)), |it| cx.integer(it))
}

/// The annotation of a value that may be nil.
pub(super) fn optional(annotation: String) -> String {
    if annotation == "any" || annotation.ends_with('?') { annotation } else { annotation + "?" }
}

from_raw! {
    [] bool, "boolean".into(), |value, _| Ok(value.is_truthy());
    [] f64, "number".into(), |value, _| value.to_float().ok_or_else(|| wrong_type("number", value));
    [] f32, "number".into(), |value, cx| Ok(f64::from_raw(value, cx)? as f32);
    [] Number, "number".into(), |value, _| value.as_number().ok_or_else(|| wrong_type("number", value));
    [] String, "string".into(), |value, _| text(value).map(Self::from);
    [] Box<str>, "string".into(), |value, _| text(value).map(Self::from);
    [T: FromLua] Option<T>, optional(T::annotation()), |value, cx| {
        (!value.is_nil()).then(|| T::from_raw(value, cx)).transpose()
    };
}

into_raw! {
    [] bool, "boolean".into(), |it, _| Ok(it.into());
    [] f64, "number".into(), |it, _| Ok(it.into());
    [] f32, "number".into(), |it, _| Ok(f64::from(it).into());
    [] Number, "number".into(), |it, cx| Ok(cx.number(it));
    [] &str, "string".into(), |it, cx| Ok(cx.string(it)?.into());
    [] &String, "string".into(), |it, cx| it.as_str().into_raw(cx);
    [] String, "string".into(), |it, cx| it.as_str().into_raw(cx);
    [] Box<str>, "string".into(), |it, cx| (&*it).into_raw(cx);
    [] Cow<'_, str>, "string".into(), |it, cx| (&*it).into_raw(cx);
    [T: IntoLua] Option<T>, optional(T::annotation()), |it, cx| {
        it.map_or(Ok(Raw::NIL), |it| it.into_raw(cx))
    };
}
