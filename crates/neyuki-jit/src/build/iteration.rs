//! Both kinds of `for`. `state` is the slot at which a loop's state starts.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64;
use neyuki_compiler::bytecode::{Count, Op, Target};
use neyuki_vm::native::Intrinsic;
use neyuki_vm::tier::Form;
use neyuki_vm::tier::layout::{CONTROL, CURSOR, POSITION, SUBJECT, VARIABLES};

use super::sorted_walks::Walk;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn prepare_count(&mut self, op: Op, state: usize, exit: Target) -> Reached {
        if self.failures() > 0 {
            return self.interpret(op);
        } else if self.feedback().operands[0].other {
            let [start, limit, step] = [0, 1, 2].map(|offset| self.get(state + offset));
            let sign = step.constant().and_then(Value::as_small_integer).map(i64::signum);
            match ([start, step].map(|it| self.type_of(it)), sign) {
                ([Type::Float, _] | [_, Type::Float], _) => {
                    return self.prepare_float_count(state, exit);
                }
                ([Type::Small | Type::Any | Type::Present, _], Some(sign)) => {
                    let whole = self.round(limit, sign < 0)?;
                    self.set(state + 1, Val::Int(whole));
                }
                _ => return self.interpret(op),
            }
        }
        let mut parts = Vec::new();
        for slot in state..state + 3 {
            let value = self.get(slot);
            let integer = self.small(value)?;
            parts.push((if let Val::Int(_) = value { Val::Int(integer) } else { value }, integer));
        }
        let [(start, index), (_, limit), (_, step)] = parts[..] else {
            unreachable!("there are three parts")
        };
        if step.low <= 0 && step.high >= 0 {
            self.check(step.value, "a step was zero");
        }
        parts.iter().zip(state..).for_each(|((value, _), slot)| self.set(slot, *value));
        self.set(state + 3, start);
        let goes_on = self.is_within_limit(index.value, limit.value, step);
        self.jump_when(Val::Bool(goes_on), false, exit, None)
    }

    fn prepare_float_count(&mut self, state: usize, exit: Target) -> Reached {
        let parts = self.get_all(state..state + 3);
        let [start, limit, step] =
            [self.number(parts[0])?, self.number(parts[1])?, self.number(parts[2])?];
        let zero = self.ir.ins().f64const(0.0);
        let is_zero = self.ir.ins().fcmp(FloatCC::Equal, step, zero);
        self.check_not(is_zero, "a step was zero");
        for (float, slot) in [start, limit, step, start].into_iter().zip(state..) {
            self.set(slot, Val::Float(float));
        }
        let goes_on = self.is_within_float_limit(start, limit, step);
        self.jump_when(Val::Bool(goes_on), false, exit, None)
    }

    fn is_within_float_limit(
        &mut self,
        index: ir::Value,
        limit: ir::Value,
        step: ir::Value,
    ) -> ir::Value {
        let zero = self.ir.ins().f64const(0.0);
        let [is_upward, up, down] = [
            (FloatCC::GreaterThan, step, zero),
            (FloatCC::LessThanOrEqual, index, limit),
            (FloatCC::GreaterThanOrEqual, index, limit),
        ]
        .map(|(condition, a, b)| self.ir.ins().fcmp(condition, a, b));
        self.ir.ins().select(is_upward, up, down)
    }

    fn is_within_limit(&mut self, index: ir::Value, limit: ir::Value, step: Integer) -> ir::Value {
        let up = self.ir.ins().icmp(IntCC::SignedLessThanOrEqual, index, limit);
        let down = self.ir.ins().icmp(IntCC::SignedGreaterThanOrEqual, index, limit);
        self.by_direction(step, up, down)
    }

    fn by_direction(&mut self, step: Integer, up: ir::Value, down: ir::Value) -> ir::Value {
        let is_upward = self.test(IntCC::SignedGreaterThan, step.value, 0);
        if step.low >= 0 {
            up
        } else if step.high <= 0 {
            down
        } else {
            self.ir.ins().select(is_upward, up, down)
        }
    }

    pub(super) fn count(&mut self, op: Op, state: usize, body: Target) -> Reached {
        let parts @ [index, limit, step] = [0, 1, 2].map(|offset| self.get(state + offset));
        let repeat = |this: &mut Self, next| {
            [state, state + 3].into_iter().for_each(|slot| this.set(slot, next));
            Ok(this.go_to(body.0 as usize))
        };
        let (form, failures) = (self.feedback().form, self.failures());
        let (next, goes_on) = if failures > 1 {
            return self.interpret(op);
        } else if failures > 0 || self.type_of(step) == Type::Float {
            let (index, limit, step) = (self.float(index)?, self.float(limit)?, self.float(step)?);
            let next = self.ir.ins().fadd(index, step);
            (Val::Float(next), self.is_within_float_limit(next, limit, step))
        } else {
            let (index, mut step) = (self.small(index)?, self.small(step)?);
            if form != Form::Any && step.low < 0 && step.high > 0 {
                let is_upward = self.test(IntCC::SignedGreaterThan, step.value, 0);
                if form == Form::Upward {
                    self.check(is_upward, "a loop counted down");
                    step.low = 1;
                } else {
                    self.check_not(is_upward, "a loop counted up");
                    step.high = 0;
                }
            }
            let next = self.add(index.value, step.value);
            if let Some(is_in_strip) = self.is_in_strip(parts, next, body) {
                self.fork_inward(is_in_strip, |this| {
                    this.state.is_in_strip = true;
                    repeat(this, Val::Int(Integer::small(next)))
                });
            }
            if form != Form::Any || self.type_of(limit) == Type::Small {
                // An index within a small limit is small, and one past it is dead.
                let limit = self.small(limit)?;
                (Val::Int(Integer::small(next)), self.is_within_limit(next, limit.value, step))
            } else {
                let next = self.small(Val::Int(Integer::any(next)))?;
                let (at, limit) =
                    (self.ir.ins().fcvt_from_sint(F64, next.value), self.number(limit)?);
                let [up, down] = [FloatCC::LessThanOrEqual, FloatCC::GreaterThanOrEqual]
                    .map(|it| self.ir.ins().fcmp(it, at, limit));
                (Val::Int(next), self.by_direction(step, up, down))
            }
        };
        self.fork_inward(goes_on, |this| repeat(this, next));
        Ok(())
    }

    pub(super) fn prepare_iteration(&mut self, op: Op, state: usize, call: Target) -> Reached {
        let (script, iterator) = (self.frame.script, self.get(state));
        let calls_closure = matches!(
            script.feedback(self.cx, call.0 as usize).form,
            Form::OneFunction | Form::Closures
        );
        let cursor =
            match iterator.constant().and_then(Value::as_native).map(|it| it.info().intrinsic) {
                Some(Intrinsic::NextIndex) => Some(Value::TRUE),
                Some(Intrinsic::Next) => Some(0.into()),
                Some(Intrinsic::NextSorted) if !self.is_lua() => Some(Value::FALSE),
                _ => calls_closure.then_some(Value::NIL),
            };
        if self.failures() > 1 {
            return self.interpret(op);
        } else if let Some(cursor) = cursor.filter(|_| self.failures() == 0) {
            if cursor.is_nil() {
                self.expect(iterator, Type::Closure)?;
            } else if !cursor.is(Value::TRUE) {
                let subject = self.get(state + SUBJECT);
                self.expect(subject, Type::Table)?;
                self.expect_constant_in(state + CONTROL, Val::NIL)?;
            }
            match self.is_lua() {
                true => self.expect_constant_in(state + POSITION, Val::NIL)?,
                false => self.set(state + POSITION, Val::Const(1.into())),
            }
            self.set(state + CURSOR, Val::Const(cursor));
        } else {
            let address = self.write_state_out(state);
            let arguments = [address, self.dialect()];
            self.attempt(routine!(prepare_iteration), &arguments);
            self.reread(&[state + SUBJECT, state + POSITION, state + CURSOR]);
        }
        Err(self.go_to(call.0 as usize))
    }

    /// Puts a loop's state on the stack for a routine, and gives its address.
    fn write_state_out(&mut self, state: usize) -> ir::Value {
        (state..state + VARIABLES).for_each(|slot| self.write_out(slot));
        self.checkpoint();
        self.slot_address(state)
    }

    /// Notes that a routine has written `slots`.
    fn reread(&mut self, slots: &[usize]) {
        slots.iter().for_each(|slot| self.put(*slot, Slot::Stored(Type::Any)));
        self.state.checkpoint = None;
    }

    pub(super) fn iterate(&mut self, op: Op, state: usize, vars: u16) -> Reached {
        let (form, index) = (self.feedback().form, self.frame.index);
        let body =
            self.frame.script.function().code[index + 1].jump_target().expect("`IterLoop` follows");
        let calls = matches!(form, Form::OneFunction | Form::Closures | Form::OneIntrinsic);
        let (walk, is_trusted) = (Walk { state, variables: vars, body }, self.failures() == 0);
        match form {
            _ if self.failures() > 1 || vars > 2 && !calls => self.interpret(op)?,
            Form::Indices if is_trusted => return self.next_index(state, body),
            Form::Entries if is_trusted => return self.next_entry(state, body),
            Form::SortedItems if is_trusted => return self.next_sorted_item(walk),
            Form::SortedKeys if is_trusted => return self.next_sorted_key(walk),
            _ if calls => {
                self.expect_constant_in(state + CURSOR, Val::NIL)?;
                for (to, from) in [(0, 0), (2, SUBJECT), (3, CONTROL)] {
                    let value = self.get(state + from);
                    self.set(state + VARIABLES + to, value);
                }
                self.call_from_here(state + VARIABLES, Some(2), Count::Fixed(vars))?;
            }
            _ => {
                let subject = self.get(state + SUBJECT);
                let arguments = [self.write_state_out(state), self.word(vars.into())];
                self.attempt(routine!(advance), &arguments);
                if !self.is_lua() {
                    // Sorting a table's keys marks it.
                    self.change(subject, Change::Flags);
                }
                self.reread(
                    &[POSITION, CURSOR, VARIABLES, VARIABLES + 1].map(|offset| state + offset),
                );
            }
        }
        // The fast forms skip the `IterLoop`, which may therefore seem never to have run.
        self.frame.index += 1;
        self.iterate_again(state, body)?;
        Err(self.go_to(index + 2))
    }

    pub(super) fn iterate_again(&mut self, state: usize, body: Target) -> Reached {
        let first = self.get(state + VARIABLES);
        self.set(state + CONTROL, first);
        let has_ended = self.has_type(first, Type::Nil);
        self.jump_when(has_ended, false, body, Some((first, (false, Type::Present))))
    }
}
