//! Integer arguments, and the positions that they stand for.

use std::ops::Range;

use neyuki_vm::native::{Args, Argument, Parameter, ParameterInfo, Result};
use neyuki_vm::{Cx, Dialect, Number, Value};

/// A position or a count. Neyuki takes one of any size, and the nearest `i64` acts the same.
#[derive(Clone, Copy)]
pub(crate) struct Clamped(pub i64);

impl<'gc> Argument<'gc> for Clamped {
    const ANNOTATION: &'static str = i64::ANNOTATION;

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        i64::exact(value).map(Self)
    }

    fn coerce(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
        let nearest = || Some(whole(value).filter(|_| !dialect.is_lua())?.to_f64() as i64);
        i64::coerce(cx, dialect, value).or_else(nearest).map(Self)
    }
}

impl Clamped {
    /// How many of `length` items come before this position. It may be more than there are.
    #[inline(always)]
    pub(crate) fn start(self, length: usize) -> usize {
        self.end(length).saturating_sub(1)
    }

    /// How many of `length` items there are up to this position. It may be more than there are.
    #[inline(always)]
    pub(crate) fn end(self, length: usize) -> usize {
        let distance = usize::try_from(self.0.unsigned_abs()).unwrap_or(usize::MAX);
        if self.0 < 0 { (length + 1).saturating_sub(distance) } else { distance }
    }
}

/// A position that only Neyuki lets a call leave out.
pub(crate) struct RequiredInLua(pub Option<Clamped>);

impl<'gc> Parameter<'gc> for RequiredInLua {
    #[inline(always)]
    fn read(cx: Cx<'gc>, args: Args<'gc>, index: &mut usize, name: &str) -> Result<'gc, Self> {
        match args.at(*index).is_nil() && !args.dialect().is_lua() {
            true => Parameter::read(cx, args, index, name).map(Self),
            false => Parameter::read(cx, args, index, name).map(|position| Self(Some(position))),
        }
    }

    fn describe(name: &'static str) -> Option<ParameterInfo> {
        <Option<Clamped> as Parameter>::describe(name)
    }
}

/// The offset of a position that defaults to 1.
#[inline(always)]
pub(crate) fn start(position: Option<Clamped>, length: usize) -> usize {
    position.map_or(0, |position| position.start(length))
}

/// The items from `first` to `last`, clipped to those that exist. The default is all of them.
#[inline(always)]
pub(crate) fn span(first: Option<Clamped>, last: Option<Clamped>, length: usize) -> Range<usize> {
    let end = last.map_or(length, |last| last.end(length).min(length));
    start(first, length).min(end)..end
}

/// The argument at `index` as an exact integer, which in Lua must fit 64 bits.
#[inline]
pub(crate) fn exact_integer<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    index: usize,
) -> Result<'gc, Number> {
    match whole(args.at(index)) {
        Some(integer) if !args.dialect().is_lua() => Ok(integer),
        _ => args.check::<i64>(cx, index, "value").map(Number::from),
    }
}

#[inline]
fn whole(value: Value) -> Option<Number> {
    match value.as_number()? {
        Number::Float(float) => Number::truncate(float).filter(|_| float.fract() == 0.0),
        integer => Some(integer),
    }
}
