//! Assigning to any key.

use neyuki_vm::Metamethod;
use neyuki_vm::tier::Form;

use super::lookups::Probed;
use super::stores::GUARDS;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// `object[key] = value`. Returns false if the interpreter must do it.
    pub(super) fn assign(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
        value: Val<'gc>,
        is_spelled: bool,
    ) -> Reached<bool> {
        let feedback = self.feedback();
        if let Some(name) = key.constant().and_then(Draft::name).filter(|_| is_spelled)
            && self.set_field(object, name, value)?
        {
            return Ok(true);
        } else if self.failures() > u8::from(feedback.form != Form::Any) {
            return Ok(false);
        }
        let (table, value) = (self.address(object, Type::Table)?, self.settled(value)?);
        let is_item = feedback.form == Form::Integers && self.failures() == 0;
        if is_item && !feedback.resizes {
            return self.overwrite_item(object, table, key, value).map(|()| true);
        } else if is_item {
            let key = self.integer(key, false)?;
            if !feedback.has_metatable {
                self.expect_metatable(object, None)?;
            }
            let is_append = self.follows_border(object, key);
            self.store_any_item(object, table, (key, is_append), value);
        } else {
            self.store_any_key(object, table, [key, value], is_spelled);
        }
        Ok(true)
    }

    /// Whether `key` is known to be `#object + 1`.
    fn follows_border(&self, object: Val<'gc>, key: Integer) -> bool {
        let (operand, added) = self.split(ir::Opcode::Iadd, key.value);
        added == 1
            && operand.is_some()
            && self.recall(object, Part::Border) == operand.map(Val::Boxed)
    }

    /// Guards that the store replaces one present item by another.
    fn overwrite_item(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        key: Val<'gc>,
        value: Val<'gc>,
    ) -> Reached {
        let (place, old, part) = self.raw_item(object, key)?;
        let change =
            if self.expect_like_for_like(old, value)? { Change::Scalar } else { Change::Item };
        self.expect(value, Type::Present)?;
        self.expect_unflagged(object, table, layout::FROZEN);
        self.barrier(object, table, value, routine!(barrier));
        self.store_value(value, place, 0);
        self.change(object, change);
        self.note(object, part, value);
        Ok(())
    }

    /// Guards that `old` is present. Tells whether it is also guarded to be a number or boolean as
    /// `new` is, which is worth it if that keeps the rows of a matrix known.
    fn expect_like_for_like(&mut self, old: Val<'gc>, new: Val<'gc>) -> Reached<bool> {
        let is_scalar = |kind: Type| kind.is_number() || kind == Type::Bool;
        let (old_type, new_type) = (self.type_of(old), self.type_of(new));
        let is_trusted = self.frame.script.failures(self.frame.index, Trust::Overwritten) == 0;
        if old_type.is_known() || !is_scalar(new_type) || !is_trusted || !self.knows_rows() {
            return self.expect(old, Type::Present).map(|()| is_scalar(old_type));
        } else if new_type == Type::Bool {
            return self
                .trusting(Trust::Overwritten, |this| this.expect(old, Type::Bool))
                .and(Ok(true));
        }
        let boxed = self.boxed(old);
        let above_floats = self.offset(boxed, layout::NIL.wrapping_neg() as i64);
        let others = layout::FIRST_INTEGER - layout::NIL;
        let is_number = self.test(IntCC::UnsignedGreaterThanOrEqual, above_floats, others);
        self.trusting(Trust::Overwritten, |this| {
            this.check(is_number, "a number replaced another kind")
        });
        Ok(true)
    }

    /// Stores at a `key` that is likely to be in the array part or just past it. If it `is_append`,
    /// it is `#object + 1`.
    pub(super) fn store_any_item(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        (key, is_append): (Integer, bool),
        value: Val<'gc>,
    ) {
        let (slow, done) = (self.cold_block(), self.block());
        self.store_item(object, table, (key.value, is_append), value, slow);
        self.jump(done, &[]);
        self.switch_to(slow);
        self.assign_by_routine(table, [Val::Int(key), value], false);
        self.meet(done, &[]);
        self.change(object, Change::Number);
    }

    pub(super) fn store_any_key(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        [key, value]: [Val<'gc>; 2],
        is_spelled: bool,
    ) {
        let (slow, done, key) = (self.block(), self.block(), self.state.resolve(key));
        let key = if let Val::Virtual(id) = key { self.allocate(id) } else { key };
        if let Some(index) = self.likely_index(key) {
            let hashed = self.block();
            let (_, is_within) = self.item_place(object, table, index);
            self.divert(is_within, false, hashed, &[]);
            self.store_item(object, table, (index, false), value, slow);
            self.jump(done, &[]);
            self.switch_to(hashed);
        }
        if value != Val::NIL {
            self.require_present(value, slow);
            let (found, place) = self.meeting(I64);
            self.probe(table, key, Probed { found, absent: slow, unknown: slow });
            self.switch_to(found);
            let old = self.load(place, 0);
            let is_present = self.is_type(old, Type::Present);
            self.divert(is_present, false, slow, &[]);
            self.require_unflagged(object, table, GUARDS & !layout::ORDERED, slow);
            self.barrier(object, table, value, routine!(barrier));
            self.store_value(value, place, 0);
            self.jump(done, &[]);
        } else {
            self.jump(slow, &[]);
        }
        self.switch_to(slow);
        self.assign_by_routine(table, [key, value], is_spelled);
        self.meet(done, &[]);
        self.change(
            object,
            if self.type_of(key).is_number() { Change::Number } else { Change::AnyKey },
        );
    }

    /// Goes to `otherwise` if `value`, of which that is not known, is nil.
    fn require_present(&mut self, value: Val<'gc>, otherwise: Block) {
        if let Val::Bool(is_present) = self.has_type(value, Type::Present) {
            self.divert(is_present, false, otherwise, &[]);
        }
    }

    fn assign_by_routine(
        &mut self,
        table: ir::Value,
        [key, value]: [Val<'gc>; 2],
        is_spelled: bool,
    ) {
        let arguments = [table, self.boxed(key), self.boxed(value), self.word(is_spelled.into())];
        self.attempt(routine!(assign), &arguments);
    }

    /// Stores an item within the capacity, if the border moves by no more than one. Anything else
    /// goes to `slow`.
    pub(super) fn store_item(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        (index, is_append): (ir::Value, bool),
        value: Val<'gc>,
        slow: Block,
    ) {
        let place = self.item_place_or(object, table, index, slow);
        self.require_unflagged(object, table, layout::FROZEN | layout::ORDERED, slow);
        self.require_lack(object, table, Metamethod::NewIndex, slow);
        let (items, border, plain) =
            (self.items(object, table), self.border(object, table), self.block());
        let (end, neighbour, expected) = match value {
            _ if value == Val::NIL => (index, -1, Type::Present),
            _ => (self.offset(index, -1), 1, Type::Nil),
        };
        self.require_present(value, slow);
        if !is_append || value == Val::NIL {
            let is_at_end = self.ir.ins().icmp(IntCC::Equal, border, end);
            self.divert(is_at_end, false, plain, &[]);
        }
        let beside = self.offset(index, neighbour);
        let place_beside = self.item_place_or(object, table, beside, slow);
        let item_beside = self.load(place_beside, 0);
        let mut moves_by_one = self.is_type(item_beside, expected);
        if value == Val::NIL {
            let is_emptied = self.test(IntCC::Equal, beside, 0);
            moves_by_one = self.ir.ins().bor(moves_by_one, is_emptied);
        }
        self.divert(moves_by_one, false, slow, &[]);
        self.store_u32(if value == Val::NIL { beside } else { index }, items, layout::BORDER);
        self.meet(plain, &[]);
        self.barrier(object, table, value, routine!(barrier));
        self.store_value(value, place, 0);
    }
}
