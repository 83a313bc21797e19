//! Where results go.

use neyuki_compiler::bytecode::{Count, Op, Reg};

use super::calls::Call;
use super::*;

/// The most results that are read without a look at how many there are. They fit in a stack's slack.
const MAX_PICKED: u16 = 8;

#[derive(Clone, Copy)]
pub(super) enum Delivery<'gc> {
    /// Out of the native code.
    Root,
    To(Destination<'gc>),
}

/// An instruction that waits for results.
#[derive(Clone, Copy)]
pub(super) struct Destination<'gc> {
    /// The slot of the first result.
    pub first: usize,
    /// The slots from here on belong to the call.
    pub floor: usize,
    pub wanted: Count,
    /// Whether the results come through `pcall`, which puts `true` first.
    pub is_protected: bool,
    pub script: Script<'gc>,
    pub index: usize,
    pub base: usize,
}

impl<'gc> Builder<'_, 'gc> {
    /// The address of the base that the current frame's caller made.
    pub(super) fn called_frame(&mut self) -> ir::Value {
        if !self.frame.script.function().is_variadic || self.frame.varargs.is_some() {
            return self.slot_address(self.frame.called_at);
        }
        let (base, distance) = (self.base(), self.variadic_distance());
        let bytes = self.shift_left(distance, 3);
        self.ir.ins().isub(base, bytes)
    }

    /// How many slots a variadic function's frame lies above the one that its caller made.
    pub(super) fn variadic_distance(&mut self) -> ir::Value {
        let base = self.base();
        self.load(base, -24)
    }

    pub(super) fn return_list(&mut self, first: Reg, count: Count) -> Ended {
        let first = self.slot(first);
        if let Some(slots) = self.list(first, count) {
            let values = self.get_all(slots);
            return self.return_values(&values);
        }
        self.write_all_out();
        self.state.open = Open::None;
        let call = Call { base: self.frame.called_at, count: None, delivery: self.frame.delivery };
        let arguments =
            [self.called_frame(), self.slot_address(first), self.argument_count(first, None)];
        let status = self.call_routine(routine!(give), &arguments);
        if self.receive(status, call, None).is_ok() {
            let edge = self.edge();
            self.frame.returns.push(edge);
        }
        Ended
    }

    pub(super) fn return_values(&mut self, values: &[Val<'gc>]) -> Ended {
        let status = match (self.frame.delivery, values) {
            (Delivery::To(destination), _) => {
                self.deliver(destination, values);
                let edge = self.edge();
                self.frame.returns.push(edge);
                return Ended;
            }
            (Delivery::Root, [value]) => self.boxed(*value),
            (Delivery::Root, _) => {
                let frame = self.called_frame();
                values
                    .iter()
                    .zip(-2..)
                    .for_each(|(value, slot)| self.store_value(*value, frame, 8 * slot));
                let top = self.offset(frame, 8 * (values.len() as i64 - 2));
                self.store_in_vm(top, layout::TOP);
                self.word(layout::MANY)
            }
        };
        self.return_status(status);
        Ended
    }

    /// Ends a call that has given `values`.
    pub(super) fn deliver(&mut self, to: Destination<'gc>, values: &[Val<'gc>]) {
        self.state.slots.truncate(to.floor);
        let flag = to.is_protected.then_some(Val::Const(Value::TRUE));
        self.place_results(
            to.first,
            to.wanted,
            &flag.iter().chain(values).copied().collect::<Vec<_>>(),
        );
    }

    pub(super) fn place_results(&mut self, first: usize, wanted: Count, values: &[Val<'gc>]) {
        let (count, open) = match wanted {
            Count::Fixed(count) => (count.into(), Open::None),
            Count::Open => (values.len(), Open::Known { first, end: first + values.len() }),
        };
        (0..count).for_each(|index| {
            self.set(first + index, values.get(index).copied().unwrap_or(Val::NIL))
        });
        self.state.open = open;
    }

    /// A count as routines take it.
    fn wanted(&mut self, count: Count) -> ir::Value {
        self.word(if let Count::Fixed(count) = count { count.into() } else { u64::MAX })
    }

    /// Notes that a routine has put results on the stack from `first` on.
    pub(super) fn expect_results_on_stack(&mut self, first: usize, wanted: Count) {
        match wanted {
            Count::Fixed(count) => (first..first + usize::from(count))
                .for_each(|slot| self.put(slot, Slot::Stored(Type::Any))),
            Count::Open => self.state.slots.truncate(first),
        }
        self.state.open = if wanted == Count::Open { Open::Unknown } else { Open::None };
        self.state.checkpoint = None;
    }

    /// Takes the results of a real call, of `callee` if that is known, which has given `status`.
    pub(super) fn receive(
        &mut self,
        status: ir::Value,
        call: Call<'gc>,
        callee: Option<Script<'gc>>,
    ) -> Reached {
        let Delivery::To(to) = call.delivery else {
            self.return_status(status);
            return Err(Ended);
        };
        let flags = u16::from(to.is_protected);
        let is_trusted = to.script.failures(to.index, Trust::Results) == 0;
        match (to.wanted, callee.map_or(Some(1), result_count)) {
            (Count::Fixed(wanted), _) if wanted <= flags => {
                self.pass_on_leave(status);
                self.deliver(to, &[]);
            }
            (Count::Fixed(wanted), _) if wanted == flags + 1 => {
                let value = self.first_result(status, call.base);
                self.deliver(to, &[Val::Boxed(value)]);
            }
            (Count::Open, Some(1)) if is_trusted => {
                let is_unusual = self.is_status(status);
                self.fork(is_unusual, |this| {
                    this.make_cold();
                    this.take_from_stack(status, call.base, to);
                    Ok(this.exit_after(to))
                });
                self.deliver(to, &[Val::Boxed(status)]);
            }
            (_, Some(count @ (0 | 2..))) if is_trusted => {
                self.receive_several(status, call.base, to, count)
            }
            (Count::Fixed(wanted @ ..=MAX_PICKED), _) => {
                let (first, count) = self.results_in_place(status, call.base);
                let picked = (0..wanted - flags)
                    .map(|index| Val::Boxed(self.listed(first, count, index.into())));
                let values: Vec<_> = picked.collect();
                self.deliver(to, &values);
            }
            (Count::Open, _) if to.first + 2 == call.base => {
                let (first, count) = self.results_in_place(status, call.base);
                let top = self.element(first, count);
                self.store_in_vm(top, layout::TOP);
                self.expect_results_on_stack(to.first, Count::Open);
            }
            _ => self.take_from_stack(status, call.base, to),
        }
        Ok(())
    }

    /// Has the results of the call at `base` stand in place of its function. Gives their address
    /// and number.
    fn results_in_place(&mut self, status: ir::Value, base: usize) -> (ir::Value, ir::Value) {
        let (first, (meeting, count), several) =
            (self.slot_address(base - 2), self.meeting(I64), self.block());
        let is_unusual = self.is_status(status);
        self.divert(is_unusual, true, several, &[]);
        self.store(status, first, 0);
        let one = self.word(1);
        self.jump(meeting, &[one]);
        self.switch_to(several);
        self.pass_on_leave(status);
        let listed = self.argument_count(base - 2, None);
        self.meet(meeting, &[listed]);
        (first, count)
    }

    /// Whether a call has given `MANY` or `LEAVE`, rather than one value.
    fn is_status(&mut self, status: ir::Value) -> ir::Value {
        let above = self.offset(status, layout::MANY.wrapping_neg() as i64);
        self.test(IntCC::UnsignedLessThanOrEqual, above, layout::LEAVE - layout::MANY)
    }

    fn first_result(&mut self, status: ir::Value, base: usize) -> ir::Value {
        let is_unusual = self.is_status(status);
        let is_value = self.negate(is_unusual);
        self.unless_rare(is_value, status, |this| {
            this.pass_on_leave(status);
            let (first, top) = (this.slot_address(base - 2), this.load_from_vm(layout::TOP));
            let (has_any, value, nil) = (
                this.ir.ins().icmp(IntCC::UnsignedGreaterThan, top, first),
                this.load(first, 0),
                this.word(layout::NIL),
            );
            this.ir.ins().select(has_any, value, nil)
        })
    }

    /// Takes the results of a call that is expected to give `count`, which is not 1.
    fn receive_several(
        &mut self,
        status: ir::Value,
        base: usize,
        to: Destination<'gc>,
        count: usize,
    ) {
        let (top, end) = (self.load_from_vm(layout::TOP), self.slot_address(base - 2 + count));
        let (is_single, is_other) = (
            self.test(IntCC::NotEqual, status, layout::MANY),
            self.ir.ins().icmp(IntCC::NotEqual, top, end),
        );
        let is_unexpected = self.ir.ins().bor(is_single, is_other);
        self.fork(is_unexpected, |this| {
            this.make_cold();
            this.take_from_stack(status, base, to);
            Ok(this.exit_after(to))
        });
        (base - 2..base - 2 + count).for_each(|slot| self.put(slot, Slot::Stored(Type::Any)));
        let values = self.get_all(base - 2..base - 2 + count);
        self.deliver(to, &values);
    }

    /// Has the VM move any number of results to their place.
    fn take_from_stack(&mut self, status: ir::Value, base: usize, to: Destination<'gc>) {
        self.pass_on_leave(status);
        let flags = u16::from(to.is_protected);
        let (first, wanted) = (
            to.first + usize::from(flags),
            match to.wanted {
                Count::Fixed(count) => Count::Fixed(count.saturating_sub(flags)),
                Count::Open => Count::Open,
            },
        );
        let arguments =
            [self.slot_address(base), status, self.slot_address(first), self.wanted(wanted)];
        self.call_routine(routine!(take), &arguments);
        self.state.slots.truncate(to.floor);
        self.expect_results_on_stack(first, wanted);
        if to.is_protected {
            self.set(to.first, Val::Const(Value::TRUE));
            self.write_out(to.first);
        }
    }

    /// Leaves at the instruction after the one that has just got its results.
    fn exit_after(&mut self, to: Destination<'gc>) -> Ended {
        if let Err(ended) = self.come_to_in(to.script, to.index + 1, to.base) {
            return ended;
        }
        self.checkpoint_at(to.script, to.index + 1, to.base);
        let here = (
            std::mem::replace(&mut self.frame.script, to.script),
            std::mem::replace(&mut self.frame.index, to.index),
        );
        let ended = self
            .trusting(Trust::Results, |this| this.exit("a call gave another number of results"));
        (self.frame.script, self.frame.index) = here;
        ended
    }
}

/// The number of results that `script` is likely to give, if it has seemed to be always the same.
fn result_count(script: Script) -> Option<usize> {
    let code = script.function().code.iter().enumerate();
    let mut counts = code
        .filter(|(index, _)| script.is_compilable() && script.has_run(*index))
        .filter_map(|(_, op)| match op {
            Op::Return { count: Count::Fixed(count), .. } => Some(usize::from(*count)),
            Op::ReturnOne { .. } => Some(1),
            _ => None,
        });
    let first = counts.next().unwrap_or(1);
    counts.all(|count| count == first).then_some(first)
}
