//! What any store into an object must look at: the object's flags, and the collector's barrier.

use super::*;

/// The flags of a table that forbid a plain store to any key.
pub(super) const GUARDS: u64 = layout::FROZEN | layout::WATCHED | layout::ORDERED;

impl<'gc> Builder<'_, 'gc> {
    fn clear_flags(&self, object: Val<'gc>) -> u64 {
        if let Some(Val::Word(clear)) = self.recall(object, Part::ClearFlags) { clear } else { 0 }
    }

    fn is_flagged(&mut self, address: ir::Value, flags: u64) -> ir::Value {
        let actual = self.load_u8(address, layout::FLAGS);
        self.has_any(actual, flags)
    }

    /// Guards that `object`, which is at `address`, has none of `flags`.
    pub(super) fn expect_unflagged(&mut self, object: Val<'gc>, address: ir::Value, flags: u64) {
        let clear = self.clear_flags(object);
        if flags & !clear != 0 {
            let is_flagged = self.is_flagged(address, flags);
            self.check_not(is_flagged, "an object was frozen, watched or ordered");
            self.note(object, Part::ClearFlags, Val::Word(clear | flags));
        }
    }

    /// Goes to `slow` if `object`, which is at `address`, has any of `flags`.
    pub(super) fn require_unflagged(
        &mut self,
        object: Val<'gc>,
        address: ir::Value,
        flags: u64,
        slow: Block,
    ) {
        if flags & !self.clear_flags(object) != 0 {
            let is_flagged = self.is_flagged(address, flags);
            self.divert(is_flagged, true, slow, &[]);
        }
    }

    /// Calls `routine` on the `address` of `object` and on `value` if storing that needs a barrier.
    /// `value` is [`settled`](Self::settled).
    pub(super) fn barrier(
        &mut self,
        object: Val<'gc>,
        address: ir::Value,
        value: Val<'gc>,
        routine: u64,
    ) {
        let kind = self.type_of(value);
        if !kind.may_be_object() || self.clear_flags(object) & layout::NEEDS_BARRIER != 0 {
            return;
        }
        let (boxed, done, due) = (self.boxed(value), self.block(), self.cold_block());
        let is_old = self.is_flagged(address, layout::NEEDS_BARRIER);
        self.divert(is_old, false, done, &[]);
        if !kind.is_known() || kind == Type::Integer {
            let above_first = self.offset(boxed, layout::FIRST_OBJECT.wrapping_neg() as i64);
            let objects = layout::FIRST_INTEGER - layout::FIRST_OBJECT;
            let is_object = self.test(IntCC::UnsignedLessThan, above_first, objects);
            self.divert(is_object, false, done, &[]);
        }
        let (stored, epoch) = (self.payload(boxed), self.in_vm(layout::EPOCH));
        let (state, epoch) = (self.load_u8(stored, layout::STATE), self.load_u8(epoch, 0));
        let colour = self.mask(state, layout::COLOUR);
        let is_marked = self.ir.ins().icmp(IntCC::Equal, colour, epoch);
        self.branch(is_marked, done, due);
        self.switch_to(due);
        self.call_routine(routine, &[address, boxed]);
        self.meet(done, &[]);
    }

    /// A value that can be stored on several paths: whatever must be allocated for it has been. An
    /// integer is guarded to be small, unless a guess about this instruction has failed.
    pub(super) fn settled(&mut self, value: Val<'gc>) -> Reached<Val<'gc>> {
        Ok(match self.type_of(value) {
            Type::Nil => Val::NIL,
            kind if !kind.may_be_object() || value.is_constant() => value,
            Type::Integer if self.frame.script.failures(self.frame.index, Trust::Width) == 0 => {
                Val::Int(self.trusting(Trust::Width, |this| this.small(value))?)
            }
            kind => {
                let boxed = self.boxed(value);
                self.learn(Val::Boxed(boxed), kind);
                Val::Boxed(boxed)
            }
        })
    }
}
