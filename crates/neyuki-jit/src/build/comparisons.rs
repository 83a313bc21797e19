//! `==`, `<` and `<=`.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::I8;
use neyuki_compiler::bytecode::{Comparison, Src};
use neyuki_vm::Metamethod;

use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// Whether the comparison holds, unless the interpreter must tell.
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        sources: [Src; 2],
    ) -> Reached<Option<Val<'gc>>> {
        let operands = sources.map(|src| self.operand(src));
        let (kinds, failures) = (self.kinds(operands), self.failures());
        let (on_integers, on_floats) = match comparison {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        };
        if comparison == Comparison::Equal
            && let Some(is_same) = self.identity(operands)
        {
            return Ok(Some(is_same));
        }
        if let Some(seen) = self.overload() {
            return self.overloaded_comparison(operands, seen).map(Some);
        }
        let is_numeric = failures < 2 && kinds.iter().all(|kinds| !kinds.other);
        Ok(Some(Val::Bool(if is_numeric && kinds.iter().all(|kinds| !kinds.float) {
            let (a, b) = (self.integer(operands[0], false)?, self.integer(operands[1], false)?);
            self.compare_integers(on_integers, a, b)
        } else if is_numeric {
            self.expect_narrow(operands)?;
            let (a, b) =
                (self.as_float(operands[0], kinds[0])?, self.as_float(operands[1], kinds[1])?);
            self.ir.ins().fcmp(on_floats, a, b)
        } else if failures > 2 || failures > 0 && kinds.iter().any(|kinds| kinds.other) {
            return Ok(None);
        } else {
            let operands = operands.map(|operand| self.boxed(operand));
            match comparison {
                Comparison::Equal => self.are_equal(operands),
                _ => {
                    let meeting = self.meeting(I8);
                    self.compare_any(comparison, on_integers, operands, meeting)
                }
            }
        })))
    }

    /// Equality, if the operands' bits or types settle it.
    fn identity(&mut self, [lhs, rhs]: [Val<'gc>; 2]) -> Option<Val<'gc>> {
        let [left, right] = [lhs, rhs].map(|operand| self.type_of(operand));
        let is_unique = |value: Val<'gc>, kind| {
            value.constant().is_some_and(Draft::is_unique)
                || matches!(kind, Type::Nil | Type::Bool | Type::Closure | Type::Native)
        };
        if left.is_known()
            && right.is_known()
            && left != right
            && !(left.is_number() && right.is_number())
        {
            return Some(Val::Const(Value::FALSE));
        } else if !is_unique(lhs, left) && !is_unique(rhs, right) {
            return None;
        } else if lhs.is_constant() && rhs.is_constant() {
            return Some(Val::Const((lhs == rhs).into()));
        }
        let [lhs, rhs] = [lhs, rhs].map(|operand| self.boxed(operand));
        Some(Val::Bool(self.ir.ins().icmp(IntCC::Equal, lhs, rhs)))
    }

    /// `lhs == rhs`, given that no `__eq` is called.
    pub(super) fn are_equal(&mut self, [lhs, rhs]: [ir::Value; 2]) -> ir::Value {
        let (meeting, by_bits, other) =
            (self.meeting(I8), self.ir.ins().icmp(IntCC::Equal, lhs, rhs), self.block());
        let tags = [lhs, rhs].map(|operand| self.shift_right(operand, layout::TAG_SHIFT));
        let [left, right] =
            tags.map(|tag| self.offset(tag, -((layout::NIL >> layout::TAG_SHIFT) as i64)));
        // Nil, a boolean or a short string equals nothing but itself.
        let (lowest, unique) = (
            self.ir.ins().umin(left, right),
            (layout::SHORT_STRING - layout::NIL) >> layout::TAG_SHIFT,
        );
        let has_unique = self.test(IntCC::UnsignedLessThanOrEqual, lowest, unique);
        self.divert(has_unique, true, meeting.0, &[by_bits]);
        for operand in [lhs, rhs] {
            let is_table = self.is_type(operand, Type::Table);
            self.divert(is_table, false, other, &[]);
            let table = self.payload(operand);
            self.require_lack(Val::Boxed(operand), table, Metamethod::Eq, other);
        }
        let by_bits = self.ir.ins().icmp(IntCC::Equal, lhs, rhs);
        self.jump(meeting.0, &[by_bits]);
        self.switch_to(other);
        self.compare_any(Comparison::Equal, IntCC::Equal, [lhs, rhs], meeting)
    }

    /// Brings the answer for any operands to `meeting`, and gives what that has.
    fn compare_any(
        &mut self,
        comparison: Comparison,
        on_integers: IntCC,
        [lhs, rhs]: [ir::Value; 2],
        (meeting, holds): (Block, ir::Value),
    ) -> ir::Value {
        let by_bits = self.ir.ins().icmp(on_integers, lhs, rhs);
        let both = self.ir.ins().band(lhs, rhs);
        let are_integers = self.is_type(both, Type::Small);
        self.divert(are_integers, true, meeting, &[by_bits]);
        let arguments = [lhs, rhs, self.word(comparison as u64), self.dialect()];
        let answer = self.attempt(routine!(compare), &arguments);
        let answer = self.test(IntCC::Equal, answer, Value::TRUE.to_bits());
        self.meet(meeting, &[answer]);
        holds
    }
}
