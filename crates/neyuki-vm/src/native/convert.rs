//! From arguments to Rust values, and from Rust values to results.

use neyuki_messages::Dialect;
use neyuki_number::Number;

use super::{Args, ParameterInfo, Presence, Rest, Result, Step};
use crate::{Buffer, Closure, Cx, Native, Str, Table, Thread, UserData, Value};

/// A type that a native's parameter can have.
///
/// | Type | Takes |
/// | --- | --- |
/// | [`Cx`], [`Args`], [`Dialect`] | nothing: these describe the call |
/// | an [`Argument`] | one required argument |
/// | `Option` of an [`Argument`] | one argument that may be nil or absent |
/// | [`Value`] | anything, which in Lua must be present |
/// | `Option<Value>` | anything; `None` if it is nil or absent |
/// | [`Rest`] | all remaining arguments |
pub trait Parameter<'gc>: Sized {
    /// Reads the parameter, and moves `index` past the arguments that it takes.
    fn read(cx: Cx<'gc>, args: Args<'gc>, index: &mut usize, name: &str) -> Result<'gc, Self>;

    /// The parameter as a script's author sees it, if at all.
    fn describe(name: &'static str) -> Option<ParameterInfo>;
}

/// A type that an argument is checked against.
pub trait Argument<'gc>: Sized {
    /// The type as an annotation.
    const ANNOTATION: &'static str;
    /// What a value of that type must be besides, such as `a finite number`, if some are refused.
    const DESCRIPTION: Option<&'static str> = None;

    /// The usual case, which is inlined.
    fn exact(value: Value<'gc>) -> Option<Self>;

    /// Any other value that `dialect` accepts.
    fn coerce(_cx: Cx<'gc>, _dialect: Dialect, _value: Value<'gc>) -> Option<Self> {
        None
    }
}

/// An argument that must be a function.
#[derive(Clone, Copy, Debug)]
pub struct Function<'gc>(pub Value<'gc>);

macro_rules! parameters {
    ($([$($generics:tt)*] $type:ty, $info:expr, |$cx:pat_param, $args:pat_param, $index:pat_param, $name:pat_param| $read:expr;)*) => {$(
        impl<'gc, $($generics)*> Parameter<'gc> for $type {
            #[inline(always)]
            fn read($cx: Cx<'gc>, $args: Args<'gc>, index: &mut usize, $name: &str) -> Result<'gc, Self> {
                let $index = *index;
                *index += usize::from(Self::describe("").is_some());
                $read
            }

            #[inline(always)]
            fn describe(name: &'static str) -> Option<ParameterInfo> {
                let info: Option<(&'static str, Presence)> = $info;
                info.map(|(annotation, presence)| ParameterInfo { name, annotation, presence })
            }
        }
    )*};
}

parameters! {
    [] Cx<'gc>, None, |cx, _, _, _| Ok(cx);
    [] Args<'gc>, None, |_, args, _, _| Ok(args);
    [] Dialect, None, |_, args, _, _| Ok(args.dialect());
    [] Value<'gc>, Some(("any", Presence::Required)), |_, args, index, name| args.any(index, name);
    [] Option<Value<'gc>>, Some(("any", Presence::Optional)), |_, args, index, _| Ok(Some(args.at(index)).filter(|it| !it.is_nil()));
    [] Rest<'gc>, Some(("any", Presence::Rest)), |_, args, start, _| Ok(Rest { args, start });
    [T: Argument<'gc>] T, Some((T::ANNOTATION, Presence::Required)), |cx, args, index, name| args.check(cx, index, name);
    [T: Argument<'gc>] Option<T>, Some((T::ANNOTATION, Presence::Optional)), |cx, args, index, name| args.optional(cx, index, name);
}

macro_rules! arguments {
    ($($type:ty, $annotation:literal, $exact:expr $(, $coerce:expr)?;)*) => {$(
        impl<'gc> Argument<'gc> for $type {
            const ANNOTATION: &'static str = $annotation;

            #[inline(always)]
            fn exact(value: Value<'gc>) -> Option<Self> {
                $exact(value)
            }

            $(fn coerce(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
                $coerce(cx, dialect, value)
            })?
        }
    )*};
}

arguments! {
    bool, "boolean", Value::as_bool;
    i64, "int", Value::as_small_integer, |cx: Cx<'gc>, dialect, value| cx.number(coerce_number(dialect, value)?).to_integer();
    f64, "number", Value::as_inline_number, coerce_float;
    Number, "number", Value::as_number, |_, dialect, value| coerce_number(dialect, value);
    Str<'gc>, "string", Value::as_string, coerce_string;
    Table<'gc>, "table", Value::as_table;
    Thread<'gc>, "thread", Value::as_thread;
    Buffer<'gc>, "buffer", Value::as_buffer;
    UserData<'gc>, "userdata", Value::as_userdata;
    Function<'gc>, "function", |value: Value<'gc>| value.is_function().then_some(Function(value));
}

fn coerce_number(dialect: Dialect, value: Value) -> Option<Number> {
    let text = value.as_string().filter(|_| dialect.is_lua());
    value.as_number().or_else(|| neyuki_number::parse_text(&text?, dialect))
}

/// Neyuki refuses an integer that is too large for a float.
fn coerce_float(_: Cx, dialect: Dialect, value: Value) -> Option<f64> {
    Some(coerce_number(dialect, value)?.to_f64()).filter(|it| it.is_finite() || dialect.is_lua())
}

fn coerce_string<'gc>(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Str<'gc>> {
    (dialect.is_lua() && value.is_number()).then(|| cx.raw_tostring(dialect, value).ok())?
}

/// A Rust value that becomes one script value.
pub trait IntoValue<'gc> {
    /// The script value.
    fn into_value(self, cx: Cx<'gc>) -> Value<'gc>;
}

macro_rules! into_values {
    ($($($type:ty),+ => |$cx:pat_param, $it:ident| $value:expr;)*) => {$($(
        impl<'gc> IntoValue<'gc> for $type {
            #[inline(always)]
            fn into_value(self, $cx: Cx<'gc>) -> Value<'gc> {
                let $it = self;
                $value
            }
        }
    )+)*};
}

into_values! {
    Value<'gc> => |_, it| it;
    Function<'gc> => |_, it| it.0;
    bool, u8, u16, i32, u32, f64, Str<'gc>, Table<'gc>, Closure<'gc>, Native<'gc>, Thread<'gc>, UserData<'gc>, Buffer<'gc> => |_, it| it.into();
    i64 => |cx, it| cx.integer(it);
    u64, usize => |cx, it| cx.number(Number::Int(it as i128));
    Number => |cx, it| cx.number(it);
}

impl<'gc, T: IntoValue<'gc>> IntoValue<'gc> for Option<T> {
    #[inline(always)]
    fn into_value(self, cx: Cx<'gc>) -> Value<'gc> {
        self.map_or(Value::NIL, |it| it.into_value(cx))
    }
}

/// What a native can return: an [`IntoValue`], a tuple of those, `()` for no value, a slice or
/// vector of values, a [`Step`], or a [`Result`] of any of these.
pub trait Results<'gc> {
    /// Hands the results to the VM.
    fn finish(self, cx: Cx<'gc>) -> Result<'gc, Step<'gc>>;
}

macro_rules! results {
    ($([$($generics:tt)*] $type:ty, |$cx:pat_param, $it:pat_param| $step:expr;)*) => {$(
        impl<'gc, $($generics)*> Results<'gc> for $type {
            #[inline(always)]
            fn finish(self, $cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
                let $it = self;
                $step
            }
        }
    )*};
}

results! {
    [] Step<'gc>, |_, step| Ok(step);
    [] (), |_, ()| Ok(Step::NOTHING);
    [T: IntoValue<'gc>] T, |cx, it| Ok(Step::value(it.into_value(cx)));
    [T: Results<'gc>] Result<'gc, T>, |cx, it| it?.finish(cx);
    [] &[Value<'gc>], |cx, values| Ok(cx.return_values(values.iter().copied()));
    [] Vec<Value<'gc>>, |cx, values| Ok(cx.return_values(values));
    [A: IntoValue<'gc>, B: IntoValue<'gc>] (A, B), |cx, (a, b)| Ok(cx.return_values([a.into_value(cx), b.into_value(cx)]));
    [A: IntoValue<'gc>, B: IntoValue<'gc>, C: IntoValue<'gc>] (A, B, C), |cx, (a, b, c)| Ok(cx.return_values([a.into_value(cx), b.into_value(cx), c.into_value(cx)]));
}
