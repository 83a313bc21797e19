//! Arithmetic, comparison and length.

use std::cmp::Ordering;

use neyuki_compiler::bytecode::Comparison;
use neyuki_messages::{Dialect, Message, number, runtime};
use neyuki_number::{BinaryOp, UnaryOp};

use super::{Metamethod, Outcome, Type};
use crate::native::{Fault, Result};
use crate::{Cx, Value};

impl<'gc> Cx<'gc> {
    /// `lhs op rhs`.
    #[inline]
    pub fn binary(
        self,
        dialect: Dialect,
        op: BinaryOp,
        lhs: Value<'gc>,
        rhs: Value<'gc>,
    ) -> Result<'gc, Outcome<'gc>> {
        let call = || self.binary_metamethod(dialect, Metamethod::of_operator(op)?, [lhs, rhs]);
        if lhs.is_number() && rhs.is_number() {
            return match self.compute(dialect, op, lhs, rhs) {
                Ok(result) => Ok(Outcome::Value(result)),
                Err(message) => refuse_numbers(message, [lhs, rhs], call),
            };
        }
        let culprit = if lhs.is_number() { rhs } else { lhs };
        call().ok_or_else(|| match op.is_bitwise() {
            true => Fault::operand(runtime::not_bitwise, culprit),
            false => Fault::operand(runtime::not_arithmetic, culprit),
        })
    }

    #[inline(never)]
    fn compute(
        self,
        dialect: Dialect,
        op: BinaryOp,
        lhs: Value<'gc>,
        rhs: Value<'gc>,
    ) -> std::result::Result<Value<'gc>, Message> {
        let (Some(lhs), Some(rhs)) = (&lhs.as_number(), &rhs.as_number()) else {
            return Err(runtime::not_arithmetic("", ""));
        };
        Ok(self.number(neyuki_number::binary(op, lhs, rhs, self.number_rules(dialect))?))
    }

    /// `op operand`.
    pub fn unary(
        self,
        dialect: Dialect,
        op: UnaryOp,
        operand: Value<'gc>,
    ) -> Result<'gc, Outcome<'gc>> {
        let metamethod = if op == UnaryOp::Neg { Metamethod::Neg } else { Metamethod::BitNot };
        let call = || self.binary_metamethod(dialect, metamethod, [operand; 2]);
        match operand
            .as_number()
            .map(|it| neyuki_number::unary(op, &it, self.number_rules(dialect)))
        {
            Some(Ok(result)) => Ok(Outcome::Value(self.number(result))),
            Some(Err(message)) => refuse_numbers(message, [operand; 2], call),
            None => call().ok_or_else(|| match op {
                UnaryOp::Neg => Fault::operand(runtime::not_negatable, operand),
                UnaryOp::BitNot => Fault::operand(runtime::not_bitwise, operand),
            }),
        }
    }

    /// `lhs == rhs`, `lhs < rhs` or `lhs <= rhs`.
    #[inline]
    pub fn compare(
        self,
        dialect: Dialect,
        comparison: Comparison,
        lhs: Value<'gc>,
        rhs: Value<'gc>,
    ) -> Result<'gc, Outcome<'gc>> {
        let (metamethod, holds): (_, fn(Ordering) -> bool) = match comparison {
            Comparison::Equal => return Ok(self.equal(dialect, lhs, rhs)),
            Comparison::Less => (Metamethod::Less, Ordering::is_lt),
            Comparison::LessOrEqual => (Metamethod::LessOrEqual, Ordering::is_le),
        };
        if let Some(order) = lhs.raw_compare(rhs) {
            return Ok(Outcome::Value(order.is_some_and(holds).into()));
        }
        self.binary_metamethod(dialect, metamethod, [lhs, rhs]).ok_or_else(|| {
            let [left, right] = [lhs, rhs].map(|operand| self.shown_type(dialect, operand));
            if left == right {
                runtime::not_ordered(left)
            } else {
                runtime::not_comparable(left, right)
            }
            .into()
        })
    }

    #[inline]
    fn equal(self, dialect: Dialect, lhs: Value<'gc>, rhs: Value<'gc>) -> Outcome<'gc> {
        let is_equal = lhs.raw_equals(rhs);
        let may_overload = !is_equal
            && matches!(lhs.type_of(), Type::Table | Type::UserData)
            && lhs.type_of() == rhs.type_of();
        let call =
            may_overload.then(|| self.binary_metamethod(dialect, Metamethod::Eq, [lhs, rhs]));
        call.flatten().unwrap_or(Outcome::Value(is_equal.into()))
    }

    /// `#operand`.
    pub fn length(self, dialect: Dialect, operand: Value<'gc>) -> Result<'gc, Outcome<'gc>> {
        if operand.as_string().is_none()
            && let Some(call) = self.binary_metamethod(dialect, Metamethod::Len, [operand; 2])
        {
            return Ok(call);
        }
        let length =
            operand.raw_len().ok_or_else(|| Fault::operand(runtime::no_length, operand))?;
        Ok(Outcome::Value(self.integer(length as i64)))
    }
}

/// A float with no integer value may still have a metamethod, and Lua names it if it has none.
#[cold]
fn refuse_numbers<'gc>(
    message: Message,
    [lhs, rhs]: [Value<'gc>; 2],
    call: impl Fn() -> Option<Outcome<'gc>>,
) -> Result<'gc, Outcome<'gc>> {
    if message.entry() != number::no_integer_representation("").entry() {
        return Err(message.into());
    }
    let culprit = if lhs.to_integer().is_none() && !lhs.is_integer() { lhs } else { rhs };
    call().ok_or_else(|| {
        Fault::operand(|_, origin| number::no_integer_representation(origin), culprit)
    })
}

impl Value<'_> {
    /// The order of two numbers, which NaN lacks, or of two strings. `None` for other operands.
    #[inline]
    pub fn raw_compare(self, other: Self) -> Option<Option<Ordering>> {
        if let (Some(a), Some(b)) = (self.as_inline_number(), other.as_inline_number()) {
            Some(a.partial_cmp(&b))
        } else if let (Some(a), Some(b)) = (self.as_string(), other.as_string()) {
            Some(Some(a.as_bytes().cmp(b.as_bytes())))
        } else {
            Some(neyuki_number::compare(&self.as_number()?, &other.as_number()?))
        }
    }

    /// The length of a string, table or buffer, without `__len`.
    #[inline]
    pub fn raw_len(self) -> Option<usize> {
        None.or_else(|| Some(self.as_table()?.raw_len()))
            .or_else(|| Some(self.as_string()?.len()))
            .or_else(|| Some(self.as_buffer()?.bytes().len()))
    }
}
