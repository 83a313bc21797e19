//! The reflection globals: constants, nested functions, stack slots, upvalues and the registry.
//!
//! Each checks the types of its arguments, then the level, then that the function is a script's,
//! and last the index.

pub mod constants;
pub mod prototypes;
pub mod registry;
pub mod stack;
pub mod upvalues;

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Inspector, Introspect, Scope};
use neyuki_vm::native::{Args, Fault, Result};
use neyuki_vm::{Cx, Table, Value};

use crate::arguments::{Frame, Proto};

/// The first argument of most reflection functions.
pub enum Target<'gc> {
    Function(Value<'gc>),
    Level(i64),
}

impl<'gc> Target<'gc> {
    pub fn of(args: Args<'gc>) -> Result<'gc, Self> {
        let target = args.at(0);
        let level = truncate(target).map(Self::Level);
        let function = target.is_function().then_some(Self::Function(target));
        function.or(level).ok_or_else(|| Fault::argument(0, errors::bad_target(target.type_name())))
    }

    fn function(self, cx: Cx<'gc>) -> Result<'gc, Value<'gc>> {
        match self {
            Self::Function(function) => Ok(function),
            Self::Level(level) => Ok(cx.inspect().frame_info(existing_frame(cx, level)?).function),
        }
    }

    fn script(self, cx: Cx<'gc>) -> Result<'gc, (Value<'gc>, Proto<'gc>)> {
        let function = self.function(cx)?;
        let proto = cx.inspect().proto_of(function);
        Ok((function, proto.map_err(|_| errors::script_function_expected())?))
    }
}

/// A number cut toward zero. What no integer holds becomes one that is out of every range.
fn truncate(value: Value) -> Option<i64> {
    value
        .as_integer()
        .or_else(|| value.to_float().map(|it| if it.is_nan() { i64::MAX } else { it as i64 }))
}

fn whole_number(args: Args<'_>, index: usize) -> Result<'_, i64> {
    let value = args.at(index);
    truncate(value).ok_or_else(|| Fault::argument(index, errors::not_a_number(value.type_name())))
}

fn frame_at(cx: Cx<'_>, level: i64) -> Option<Frame<'_>> {
    cx.inspect().frames(cx.inspect().running_thread()).nth(level.try_into().ok()?)
}

pub fn existing_frame(cx: Cx<'_>, level: i64) -> Result<'_, Frame<'_>> {
    Ok(frame_at(cx, level).ok_or_else(errors::level_out_of_range)?)
}

fn values<'gc>(cx: Cx<'gc>, scope: Scope<Inspector<'gc>>) -> impl Iterator<Item = Value<'gc>> {
    cx.inspect().list(scope, 0..usize::MAX).into_iter().flatten().map(|entry| entry.value)
}

fn array<'gc>(cx: Cx<'gc>, items: impl Iterator<Item = Value<'gc>>) -> Result<'gc, Table<'gc>> {
    Table::from_items(cx, &items.collect::<Vec<_>>())
}
