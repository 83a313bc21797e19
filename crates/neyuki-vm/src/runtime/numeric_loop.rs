//! The numeric `for`, for every kind of number.

use std::cmp::Ordering;

use neyuki_messages::{Dialect, runtime};
use neyuki_number::{BinaryOp, Number};

use crate::native::Result;
use crate::{Cx, Value};

/// A loop's state. Either `index` and `step` are integers, or all three are floats.
#[derive(Clone, Copy)]
pub(crate) struct NumericLoop<'gc> {
    pub index: Value<'gc>,
    pub limit: Value<'gc>,
    pub step: Value<'gc>,
}

impl<'gc> NumericLoop<'gc> {
    /// Checks the values that a program gave, and brings them to one kind.
    pub fn start(self, cx: Cx<'gc>, dialect: Dialect) -> Result<'gc, Self> {
        let number = |value: Value<'gc>, part| {
            let text = value.as_string().filter(|_| dialect.is_lua());
            let parsed = text.and_then(|text| neyuki_number::parse_text(&text, dialect));
            value
                .as_number()
                .or(parsed)
                .ok_or_else(|| runtime::loop_bound(part, cx.shown_type(dialect, value)))
        };
        let is_integer = |value: Value| {
            if dialect.is_lua() { value.as_integer().is_some() } else { value.is_integer() }
        };
        // Lua looks at an integer loop's step before its limit.
        if dialect.is_lua() && is_integer(self.index) && self.step.as_integer() == Some(0) {
            return Err(runtime::zero_step().into());
        }
        let (limit, step) = (number(self.limit, "limit")?, number(self.step, "step")?);
        let index = number(self.index, "initial value")?;
        if step.to_f64() == 0.0 {
            return Err(runtime::zero_step().into());
        }
        if !is_integer(self.index) || !is_integer(self.step) {
            let [index, limit, step] = [index, limit, step].map(|it| it.to_f64().into());
            return Ok(Self { index, limit, step });
        }
        // A limit that is a small integer keeps the loop on its fast path.
        let limit = match limit {
            Number::Float(float) if float.abs() < 1e14 => {
                Number::from(if step.to_f64() > 0.0 { float.floor() } else { float.ceil() } as i64)
            }
            limit => limit,
        };
        Ok(Self { limit: cx.number(limit), ..self })
    }

    /// The next index, unless the loop is over.
    pub fn advance(self, cx: Cx<'gc>, dialect: Dialect) -> Result<'gc, Option<Value<'gc>>> {
        let (index, step) = self
            .index
            .as_number()
            .zip(self.step.as_number())
            .ok_or_else(|| runtime::loop_bound("step", self.step.type_name()))?;
        // The sum is exact in both dialects; Lua's loop ends where its integers do.
        let next = cx.number(neyuki_number::binary(
            BinaryOp::Add,
            &index,
            &step,
            cx.number_rules(Dialect::Neyuki),
        )?);
        let is_past_end = dialect.is_lua() && next.is_integer() && next.as_integer().is_none();
        Ok((!is_past_end && loop_continues(next, self.limit, self.step)).then_some(next))
    }
}

/// Whether `index` has not passed `limit` in the direction of `step`.
#[inline]
pub(crate) fn loop_continues<'gc>(index: Value<'gc>, limit: Value<'gc>, step: Value<'gc>) -> bool {
    let past = if step.to_float().is_some_and(|step| step > 0.0) {
        Ordering::Greater
    } else {
        Ordering::Less
    };
    index.raw_compare(limit).flatten().is_some_and(|order| order != past)
}
