//! A native's arguments, and the errors for those that do not fit.

use std::ops::Deref;

use neyuki_messages::{Dialect, number, runtime};

use super::{Argument, Fault, Result};
use crate::{Cx, Native, Value};

/// A native's arguments, read in place. It dereferences to a slice of them.
#[derive(Clone, Copy)]
pub struct Args<'gc> {
    /// The callee, its return link, then the arguments.
    frame: &'gc [Value<'gc>],
}

/// The parameter that takes all remaining arguments. It dereferences to a slice of them.
#[derive(Clone, Copy)]
pub struct Rest<'gc> {
    /// All the arguments.
    pub args: Args<'gc>,
    /// The index of the first remaining one.
    pub start: usize,
}

impl<'gc> Args<'gc> {
    #[inline(always)]
    pub(crate) fn of_frame(frame: &'gc [Value<'gc>]) -> Self {
        Self { frame }
    }

    /// The arguments.
    #[inline(always)]
    pub fn values(self) -> &'gc [Value<'gc>] {
        self.frame.get(2..).unwrap_or_default()
    }

    /// The argument at `index`, from 0, or nil.
    #[inline(always)]
    pub fn at(self, index: usize) -> Value<'gc> {
        self.frame.get(index + 2).copied().unwrap_or_default()
    }

    /// The function that was called.
    #[inline(always)]
    pub fn callee(self) -> Native<'gc> {
        self.frame[0].as_native().expect("a native's frame starts with the native")
    }

    /// The dialect whose realm the function belongs to.
    #[inline(always)]
    pub fn dialect(self) -> Dialect {
        self.callee().dialect()
    }

    /// The argument at `index` as a `T`. `name` is what Neyuki's errors call it.
    #[inline(always)]
    pub fn check<T: Argument<'gc>>(self, cx: Cx<'gc>, index: usize, name: &str) -> Result<'gc, T> {
        // A closure here would have every native spill its arguments before it looks at them.
        match T::exact(self.at(index)) {
            Some(value) => Ok(value),
            None => self.coerce(cx, index, name),
        }
    }

    /// As [`check`](Self::check), but an absent or nil argument is `None`.
    #[inline(always)]
    pub fn optional<T: Argument<'gc>>(
        self,
        cx: Cx<'gc>,
        index: usize,
        name: &str,
    ) -> Result<'gc, Option<T>> {
        if self.at(index).is_nil() { Ok(None) } else { self.check(cx, index, name).map(Some) }
    }

    /// The argument at `index`, which may be anything. In Lua it must be present.
    #[inline(always)]
    pub fn any(self, index: usize, name: &str) -> Result<'gc, Value<'gc>> {
        match self.frame.get(index + 2) {
            Some(value) => Ok(*value),
            None => self.absent(index, name),
        }
    }

    #[cold]
    #[inline(never)]
    fn absent(self, index: usize, name: &str) -> Result<'gc, Value<'gc>> {
        match self.dialect() {
            Dialect::Lua => Err(Fault::argument(index, runtime::missing_value(name))),
            Dialect::Neyuki => Ok(Value::NIL),
        }
    }

    #[cold]
    #[inline(never)]
    fn coerce<T: Argument<'gc>>(self, cx: Cx<'gc>, index: usize, name: &str) -> Result<'gc, T> {
        let coerced = T::coerce(cx, self.dialect(), self.at(index));
        let has_right_type = match T::ANNOTATION {
            "int" => self.at(index).is_integer(),
            annotation => annotation == self.at(index).type_name(),
        };
        coerced.ok_or_else(|| match T::DESCRIPTION.filter(|_| has_right_type) {
            Some(described) => Fault::argument(index, runtime::unfit_argument(name, described)),
            None => self.mismatch(cx, index, name, T::ANNOTATION),
        })
    }

    /// The error for an argument that is absent or is no `expected`, which is a type's name or `int`.
    #[cold]
    pub fn mismatch(self, cx: Cx<'gc>, index: usize, name: &str, expected: &str) -> Fault<'gc> {
        let (value, dialect) = (self.at(index), self.dialect());
        let got =
            if index < self.len() { cx.shown_type(dialect, value) } else { "no value".into() };
        let is_terse = matches!(self.callee().library(), "string" | "fs" | "io");
        let (described, lua_name) = match expected {
            "int" if is_terse && !value.is_number() => ("a number".into(), "number"),
            "int" => ("an integer".into(), "number"),
            other => (format!("a {other}"), other),
        };
        let detail = if is_terse { String::new() } else { format!(", got {got}") };
        let problem = if value.is_nil() {
            runtime::missing_argument(name, lua_name, got)
        } else if dialect.is_lua() && expected == "int" && f64::coerce(cx, dialect, value).is_some()
        {
            number::no_integer_representation("")
        } else if value.is_integer() && matches!(expected, "int" | "number") {
            runtime::argument_too_large(name)
        } else {
            runtime::wrong_argument(name, described, detail, lua_name, got)
        };
        Fault::argument(index, problem)
    }
}

impl<'gc> Deref for Args<'gc> {
    type Target = [Value<'gc>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.values()
    }
}

impl<'gc> Rest<'gc> {
    /// The remaining arguments.
    #[inline(always)]
    pub fn values(self) -> &'gc [Value<'gc>] {
        self.args.values().get(self.start..).unwrap_or_default()
    }

    /// Each remaining argument as a `T`. `name` is what Neyuki's errors call one.
    #[inline]
    pub fn check<T: Argument<'gc>>(
        self,
        cx: Cx<'gc>,
        name: &'static str,
    ) -> impl Iterator<Item = Result<'gc, T>> {
        (self.start..self.args.len()).map(move |index| self.args.check(cx, index, name))
    }
}

impl<'gc> Deref for Rest<'gc> {
    type Target = [Value<'gc>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.values()
    }
}
