//! Extra arguments. Those of an inlined function are slots like any other; those of the compiled
//! function lie below its frame, and their number is not known.

use neyuki_compiler::bytecode::{Count, Op, Reg};
use neyuki_vm::native::Intrinsic;

use super::calls::Guess;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn vararg(&mut self, op: Op, dst: Reg, mut wanted: Count) -> Reached {
        let first = self.slot(dst);
        if let Some(slots) = self.frame.varargs.clone() {
            let values = self.get_all(slots);
            self.place_results(first, wanted, &values);
            return Ok(());
        } else if self.failures() > 1 {
            return self.interpret(op);
        }
        let (mut source, mut count) = self.extra_arguments();
        let mut places = wanted;
        // `select` is given just the values that it would pick, and asked for them from the first.
        if let Some(picked) = self.following_select(dst)? {
            let selector = self.get(first - 1);
            self.set(first - 1, Val::Const(1.into()));
            if selector.constant().and_then(Value::as_string).is_some_and(|it| *it == *b"#") {
                self.place_results(first, wanted, &[Val::Int(Integer::unsigned(count))]);
                return Ok(());
            }
            let index = self.small(selector)?;
            let is_forward = self.test(IntCC::SignedGreaterThan, index.value, 0);
            self.check(is_forward, "`select` counted from the end");
            let skipped = self.offset(index.value, -1);
            let skipped = self.ir.ins().umin(skipped, count);
            (source, count) = (self.element(source, skipped), self.ir.ins().isub(count, skipped));
            (places, wanted) = (Count::Open, picked);
        }
        if let Count::Fixed(wanted) = wanted {
            let values: Vec<_> =
                (0..wanted.into()).map(|it| Val::Boxed(self.listed(source, count, it))).collect();
            self.place_results(first, places, &values);
        } else {
            self.copy_list(source, count, first);
        }
        Ok(())
    }

    /// Their address and number.
    fn extra_arguments(&mut self) -> (ir::Value, ir::Value) {
        let params = i64::from(self.frame.script.function().params);
        let (frame, distance) = (self.called_frame(), self.variadic_distance());
        (
            self.offset(frame, 8 * params),
            self.offset(distance, -params - layout::FIXED_HEADER as i64),
        )
    }

    /// If the next instruction calls `select` on one argument and the list at `dst`: guards that,
    /// and gives the number of results that it wants.
    fn following_select(&mut self, dst: Reg) -> Reached<Option<Count>> {
        let (script, next) = (self.frame.script, self.frame.index + 1);
        let (func, wanted) = match script.function().code[next] {
            Op::Call { func, args: Count::Open, results } => (func, results),
            Op::TailCall { func, args: Count::Open } => (func, Count::Open),
            _ => return Ok(None),
        };
        let is_select = usize::from(func.0) + 3 == usize::from(dst.0)
            && self.failures() == 0
            && script.watch_on_arrival(next) != Watched::Stopped
            && script.feedback(self.cx, next).intrinsic == Some(Intrinsic::Select);
        let function = self.register(func);
        let is_other = !matches!(function, Val::Boxed(_))
            && !matches!(self.known_function(function), Guess::Intrinsic(Intrinsic::Select));
        if !is_select || is_other {
            return Ok(None);
        }
        self.confirm(self.slot(func), Guess::Intrinsic(Intrinsic::Select)).map(|()| Some(wanted))
    }

    /// Makes the `count` values at `source` an open list that starts at slot `first`.
    fn copy_list(&mut self, source: ir::Value, count: ir::Value, first: usize) {
        let (start, stack_end) = (self.slot_address(first), self.load_from_vm(layout::STACK_END));
        let end = self.element(start, count);
        let fits = self.ir.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, stack_end);
        self.check(fits, "the stack was full");
        let ((step, index), done, zero) = (self.meeting(I64), self.block(), self.word(0));
        self.meet(step, &[zero]);
        let has_more = self.ir.ins().icmp(IntCC::UnsignedLessThan, index, count);
        self.divert(has_more, false, done, &[]);
        let (from, to) = (self.element(source, index), self.element(start, index));
        let (value, next) = (self.load(from, 0), self.offset(index, 1));
        self.store(value, to, 0);
        self.jump(step, &[next]);
        self.switch_to(done);
        self.store_in_vm(end, layout::TOP);
        self.expect_results_on_stack(first, Count::Open);
    }
}
