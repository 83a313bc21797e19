//! The steps of a generic loop that walks a table with a cursor, and so calls nothing. `state` is
//! the slot at which the loop's state starts.

use neyuki_compiler::bytecode::Target;
use neyuki_vm::Metamethod;
use neyuki_vm::tier::layout::{CONTROL, CURSOR, SUBJECT, VARIABLES};

use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// The step of Lua's `next`.
    pub(super) fn next_entry(&mut self, state: usize, body: Target) -> Reached {
        let [iterator, subject, cursor] =
            [0, SUBJECT, CURSOR].map(|offset| self.get(state + offset));
        self.expect(iterator, Type::Native)?;
        let (table, cursor) = (self.address(subject, Type::Table)?, self.small(cursor)?);
        let ((step, position), (found, key), ended) =
            (self.meeting(I64), self.meeting(I64), self.block());
        let value = self.ir.func.dfg.append_block_param(found, I64);
        let (first, capacity) =
            (self.mask(cursor.value, u32::MAX.into()), self.capacity(subject, table));
        self.meet(step, &[first]);

        let (next, past_items) = (self.offset(position, 1), self.block());
        let is_item = self.ir.ins().icmp(IntCC::UnsignedLessThan, position, capacity);
        self.divert(is_item, false, past_items, &[]);
        // Item 0 comes last.
        let (is_last, zero) = (self.ir.ins().icmp(IntCC::Equal, next, capacity), self.word(0));
        let (index, items) =
            (self.ir.ins().select(is_last, zero, next), self.items(subject, table));
        let place = self.element(items, index);
        let item = [self.boxed(Val::Int(Integer::unsigned(index))), self.load(place, 0)];
        self.jump(found, &item);
        self.switch_to(past_items);
        let rest = self.ir.ins().isub(position, capacity);
        self.find_named(table, rest, found, ended);

        self.switch_to(found);
        let is_present = self.is_type(value, Type::Present);
        self.divert(is_present, false, step, &[next]);
        let (at_end, key, value) =
            (self.state.clone(), self.typed(key, Type::Present), self.typed(value, Type::Present));
        [
            (CURSOR, Val::Int(Integer::unsigned(next))),
            (CONTROL, key),
            (VARIABLES, key),
            (VARIABLES + 1, value),
        ]
        .into_iter()
        .for_each(|(offset, value)| self.set(state + offset, value));
        self.go_to(body.0 as usize);
        self.state = at_end;
        self.switch_to(ended);
        Err(self.go_to(self.frame.index + 2))
    }

    /// Ends the current path at `found`, with the key and value at `position` among the table's
    /// fields and entries, or past them at `ended`.
    fn find_named(&mut self, table: ir::Value, position: ir::Value, found: Block, ended: Block) {
        let (shape, past_fields) = (self.load_u32(table, layout::SHAPE), self.block());
        let count = self.shift_right(shape, 16);
        let count = self.mask(count, u8::MAX.into());
        let is_field = self.ir.ins().icmp(IntCC::UnsignedLessThan, position, count);
        self.divert(is_field, false, past_fields, &[]);
        let (lists, index) =
            (self.word(layout::key_lists(self.cx)), self.mask(shape, u16::MAX.into()));
        let lists = self.load(lists, 0);
        let list = self.element(lists, index);
        let field = [self.load(list, 0), self.load(table, layout::FIELDS)].map(|start| {
            let place = self.element(start, position);
            self.load(place, 0)
        });
        self.jump(found, &field);

        self.switch_to(past_fields);
        let (hash, number) = (self.load(table, layout::HASH), self.ir.ins().isub(position, count));
        let used = self.load_u32(hash, layout::ENTRY_COUNT);
        let is_entry = self.ir.ins().icmp(IntCC::UnsignedLessThan, number, used);
        self.divert(is_entry, false, ended, &[]);
        let bytes = self.shift_left(number, 4);
        let start = self.ir.ins().iadd(hash, bytes);
        let entry = [0, 8].map(|offset| self.load(start, layout::ENTRIES + offset));
        self.jump(found, &entry);
    }

    /// The step of `ipairs`.
    pub(super) fn next_index(&mut self, state: usize, body: Target) -> Reached {
        self.expect_constant_in(state + CURSOR, Val::Const(Value::TRUE))?;
        let (subject, control) = (self.get(state + SUBJECT), self.get(state + CONTROL));
        let (table, last) = (self.address(subject, Type::Table)?, self.small(control)?);
        let index = self.offset(last.value, 1);
        let absent = self.block();
        let place = self.item_place_or(subject, table, index, absent);
        let item = self.load(place, 0);
        let is_present = self.is_type(item, Type::Present);
        self.fork_inward(is_present, |this| {
            let (key, item) = (Val::Int(Integer::unsigned(index)), Val::Boxed(item));
            this.learn(item, Type::Present);
            [(CONTROL, key), (VARIABLES, key), (VARIABLES + 1, item)]
                .into_iter()
                .for_each(|(offset, value)| this.set(state + offset, value));
            Ok(this.go_to(body.0 as usize))
        });
        self.meet(absent, &[]);
        // The loop ends at a hole in the array part, or just past the border.
        let (capacity, border) = (self.capacity(subject, table), self.border(subject, table));
        let (is_hole, is_past) = (
            self.ir.ins().icmp(IntCC::UnsignedLessThan, index, capacity),
            self.ir.ins().icmp(IntCC::Equal, last.value, border),
        );
        let has_ended = self.ir.ins().bor(is_hole, is_past);
        self.check(has_ended, "an item was outside the array part");
        self.expect_lack(subject, table, Metamethod::Index);
        Err(self.go_to(self.frame.index + 2))
    }
}
