//! Numeric loops with a step of one, whose second copy runs in *strips*.
//!
//! Before a strip, the last index is worked out that is within the loop's limit, within a batch, and
//! within each array that the first iteration has indexed by the counter. One comparison with that
//! *stop* then does for all those tests. Past it, the loop goes back to its first header.

use cranelift_codegen::ir::{InstructionData, Opcode};
use neyuki_compiler::bytecode::{Op, Target};

use super::peeling::BATCH;
use super::*;

/// The counter of the innermost loop that is being translated.
pub(super) struct Counter<'gc> {
    header: usize,
    /// The slot at which the loop's state starts.
    state: usize,
    /// The index in the first copy.
    first: ir::Value,
    /// Known while the second copy is translated.
    strip: Option<Strip<'gc>>,
}

pub(super) struct Strip<'gc> {
    index: ir::Value,
    /// The limit and the step, as the loop's state has them.
    range: [Val<'gc>; 2],
    is_upward: bool,
    stop: ir::Value,
    /// The capacities that the index, shifted so, stays within.
    bounds: Vec<(ir::Value, Shift)>,
}

/// What is added to a loop's index: perhaps a value, or its negative, and then a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shift(Option<(Opcode, ir::Value)>, i64);

impl<'gc> Builder<'_, 'gc> {
    /// The counter of the loop whose first header has just been entered.
    pub(super) fn find_counter(&self) -> Option<Counter<'gc>> {
        let before = self.frame.script.function().code[self.frame.index.checked_sub(1)?];
        let Op::ForPrep { state, .. } = before else { return None };
        let state = self.slot(state);
        Some(Counter {
            header: self.frame.index,
            state,
            first: self.held_integer(state)?,
            strip: None,
        })
    }

    fn held_integer(&self, slot: usize) -> Option<ir::Value> {
        match self.state.slot(slot) {
            Slot::Held { value: Val::Int(integer), .. } if integer.is_small() => {
                Some(integer.value)
            }
            _ => None,
        }
    }

    /// Guards that `index` is below `capacity`, unless the strip sees to that.
    pub(super) fn expect_within(
        &mut self,
        index: ir::Value,
        capacity: ir::Value,
        reason: &'static str,
    ) {
        let Some(Counter { first, strip, .. }) = &self.counter else {
            return self.expect_below(index, capacity, reason);
        };
        if let Some(strip) = strip {
            let shift = self.shift_from(strip.index, index);
            if shift.is_some_and(|shift| strip.bounds.contains(&(capacity, shift))) {
                return;
            }
        }
        let shift = self.shift_from(*first, index).filter(|_| strip.is_none());
        self.expect_below(index, capacity, reason);
        shift.inspect(|it| self.note(Val::Boxed(capacity), Part::Covers(*it), Val::Boxed(index)));
    }

    fn expect_below(&mut self, index: ir::Value, capacity: ir::Value, reason: &'static str) {
        let is_within = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, capacity, index);
        self.check(is_within, reason);
    }

    /// How `index` is computed from `counter`, if that is by a shift.
    fn shift_from(&self, counter: ir::Value, index: ir::Value) -> Option<Shift> {
        let (operand, constant) = self.split(Opcode::Iadd, index);
        if operand? == counter {
            return Some(Shift(None, constant));
        }
        let InstructionData::Binary { opcode, args: [a, b] } = self.definition(operand?)? else {
            return None;
        };
        let orders = match opcode {
            Opcode::Iadd => &[(a, b), (b, a)][..],
            Opcode::Isub => &[(a, b)],
            _ => return None,
        };
        orders.iter().find_map(|&(moving, other)| {
            let (moving, inner) = self.split(Opcode::Iadd, moving);
            (moving? == counter).then(|| Shift(Some((opcode, other)), constant.wrapping_add(inner)))
        })
    }

    /// At the end of the first iteration, plans a strip whose header has the state `second`. If its
    /// first index is past the stop already, the loop goes back to its first header.
    pub(super) fn plan_strip(&mut self, second: &State<'gc>) -> Option<Strip<'gc>> {
        let &Counter { state, first, .. } = self.counter.as_ref()?;
        let (next, [Slot::Held { value: Val::Int(index), .. }, limit, step]) =
            (self.held_integer(state)?, [0, 1, 2].map(|offset| second.slot(state + offset)))
        else {
            return None;
        };
        let range @ [limit, step] = [merge::held(&limit)?, merge::held(&step)?];
        let step = step.constant()?.as_small_integer().filter(|step| step.abs() == 1)?;
        let is_steady = range == [1, 2].map(|offset| self.get(state + offset))
            && self.split(Opcode::Iadd, next) == (Some(first), step);
        if !is_steady || self.type_of(limit) != Type::Small {
            return None;
        }
        let (limit, is_upward) = (self.small(limit).ok()?.value, step > 0);
        let nearer = |this: &mut Self, a, b| match is_upward {
            true => this.ir.ins().smin(a, b),
            false => this.ir.ins().smax(a, b),
        };
        let end_of_batch = self.offset(first, step * BATCH as i64);
        let (mut stop, mut bounds) = (nearer(self, limit, end_of_batch), Vec::new());
        for (capacity, shift, covered) in facts::lasting_bounds(&second.facts) {
            // The counter at which the first iteration's index would be 0, or the last in capacity.
            let mut end = self.ir.ins().isub(first, covered);
            if is_upward {
                end = self.add(end, capacity);
                end = self.offset(end, -1);
            }
            stop = nearer(self, stop, end);
            bounds.push((capacity, shift));
        }
        let is_in_strip = self.compare_with_stop(next, stop, is_upward);
        let is_past = self.negate(is_in_strip);
        self.fork(is_past, |this| this.repeat_loop().and(Ok(Ended)));
        Some(Strip { index: index.value, range, is_upward, stop, bounds })
    }

    /// Whether `index` has not passed `stop`.
    fn compare_with_stop(
        &mut self,
        index: ir::Value,
        stop: ir::Value,
        is_upward: bool,
    ) -> ir::Value {
        let condition =
            if is_upward { IntCC::SignedLessThanOrEqual } else { IntCC::SignedGreaterThanOrEqual };
        self.ir.ins().icmp(condition, index, stop)
    }

    /// Has the second copy's loop instruction and bounds rely on `strip`.
    pub(super) fn enter_strip(&mut self, strip: Strip<'gc>) {
        self.counter.as_mut().expect("a strip has a counter").strip = Some(strip);
    }

    /// Whether `next` is in the strip, if it follows the strip's index in a jump to the loop's `body`.
    /// `parts` are the index, limit and step that it comes from.
    pub(super) fn is_in_strip(
        &mut self,
        parts: [Val<'gc>; 3],
        next: ir::Value,
        body: Target,
    ) -> Option<ir::Value> {
        let counter = self.counter.as_ref().filter(|it| it.header == body.0 as usize)?;
        let Strip { index, range, is_upward, stop, .. } = *counter.strip.as_ref()?;
        let is_own = matches!(parts[0], Val::Int(it) if it.value == index) && parts[1..] == range;
        is_own.then(|| self.compare_with_stop(next, stop, is_upward))
    }

    /// How many iterations have come before the current one of a strip.
    pub(super) fn steps_in_strip(&mut self) -> Option<ir::Value> {
        let Counter { first, strip, .. } = self.counter.as_ref()?;
        let (first, Strip { index, is_upward, .. }) = (*first, strip.as_ref()?);
        let (later, earlier) = if *is_upward { (*index, first) } else { (first, *index) };
        Some(self.ir.ins().isub(later, earlier))
    }
}
