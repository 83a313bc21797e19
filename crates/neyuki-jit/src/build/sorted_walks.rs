//! The step of Neyuki's sorted walk: through the items, and then through a list of the other keys.

use neyuki_compiler::bytecode::Target;
use neyuki_vm::tier::layout::{CONTROL, CURSOR, POSITION, SUBJECT, VARIABLES};

use super::*;

/// The generic loop that is being translated.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    /// The slot at which its state starts.
    pub state: usize,
    pub variables: u16,
    pub body: Target,
}

/// What one step has found.
struct Step<'gc> {
    key: Val<'gc>,
    value: ir::Value,
    /// The position of the step that follows.
    next: ir::Value,
}

impl<'gc> Builder<'_, 'gc> {
    /// The step of a walk whose tables have had only items.
    pub(super) fn next_sorted_item(&mut self, walk: Walk) -> Reached {
        self.expect_constant_in(walk.state + CURSOR, Val::Const(Value::FALSE))?;
        let (subject, table, position) = self.walked(walk)?;
        self.walk_items(walk, (subject, table), position);
        let list = self.attempt(routine!(keys_for_loop), &[table]);
        let has_ended = self.is_type(list, Type::Nil);
        self.check(has_ended, "a table had more than items");
        Err(self.leave_step(subject, self.frame.index + 2))
    }

    /// The step of a walk of any table.
    pub(super) fn next_sorted_key(&mut self, walk: Walk) -> Reached {
        let (subject, table, position) = self.walked(walk)?;
        let (cursor, (listed, list), ended) =
            (self.get(walk.state + CURSOR), self.meeting(I64), self.block());
        let (cursor, start) =
            (self.boxed(cursor), self.ir.func.dfg.append_block_param(listed, I64));
        let is_among_items = self.test(IntCC::Equal, cursor, Value::FALSE.to_bits());
        self.divert(is_among_items, false, listed, &[cursor, position]);
        self.walk_items(walk, (subject, table), position);
        let found = self.attempt(routine!(keys_for_loop), &[table]);
        let (has_ended, first) =
            (self.is_type(found, Type::Nil), self.load_from_vm(layout::SECOND_RESULT));
        self.divert(has_ended, true, ended, &[]);
        self.meet(listed, &[found, first]);
        self.walk_list(walk, subject, (list, start), ended)?;
        self.switch_to(ended);
        Err(self.leave_step(subject, self.frame.index + 2))
    }

    /// Guards the loop's state, and gives its subject, the address of that, and its position.
    fn walked(&mut self, walk: Walk) -> Reached<(Val<'gc>, ir::Value, ir::Value)> {
        let [subject, position] = [SUBJECT, POSITION].map(|offset| self.get(walk.state + offset));
        Ok((subject, self.address(subject, Type::Table)?, self.small(position)?.value))
    }

    /// Goes to the body with the first item from `start` on. Past the border, goes on here.
    fn walk_items(
        &mut self,
        walk: Walk,
        (subject, table): (Val<'gc>, ir::Value),
        start: ir::Value,
    ) {
        let (border, past_items) = (self.border(subject, table), self.block());
        self.capacity(subject, table);
        let (again, index) = self.meeting(I64);
        self.meet(again, &[start]);
        let is_item = self.ir.ins().icmp(IntCC::UnsignedLessThanOrEqual, index, border);
        self.divert(is_item, false, past_items, &[]);
        let (place, is_within) = self.item_place(subject, table, index);
        self.check(is_within, "an item was outside the array part");
        let (value, next) = (self.load(place, 0), self.offset(index, 1));
        let step = Step { key: Val::Int(Integer::unsigned(index)), value, next };
        self.visit(walk, step, again, |this| this.go_to(walk.body.0 as usize));
        self.switch_to(past_items);
    }

    /// Ends the current path in the body, with the first key of `list` from `start` on that the
    /// table has, or else at `ended`.
    fn walk_list(
        &mut self,
        walk: Walk,
        subject: Val<'gc>,
        (list, start): (ir::Value, ir::Value),
        ended: Block,
    ) -> Reached {
        let keys = self.flip(list, layout::OTHER);
        let is_object = self.test(IntCC::UnsignedLessThanOrEqual, keys, layout::PAYLOAD);
        self.check(is_object, guards::OTHER_TYPE);
        self.expect_kind(keys, layout::SORTED_KEYS_KIND);
        let (count, (again, position)) = (self.load_u32(keys, layout::SHAPE), self.meeting(I64));
        self.meet(again, &[start]);
        let is_listed = self.ir.ins().icmp(IntCC::UnsignedLessThan, position, count);
        self.divert(is_listed, false, ended, &[]);
        let place = self.element(keys, position);
        let key = self.load(place, layout::CONTENT);
        let key = self.typed(key, Type::Present);
        let value = self.raw_index(subject, key)?;
        let step = Step { key, value: self.boxed(value), next: self.offset(position, 1) };
        self.visit(walk, step, again, |this| {
            this.set(walk.state + CURSOR, Val::Boxed(list));
            this.leave_step(subject, walk.body.0 as usize)
        });
        Ok(())
    }

    /// Ends the current path by setting the loop's variables and doing `enter`, or at `again` if
    /// the value is nil.
    fn visit(
        &mut self,
        Walk { state, variables, .. }: Walk,
        Step { key, value, next }: Step<'gc>,
        again: Block,
        enter: impl FnOnce(&mut Self) -> Ended,
    ) {
        let is_present = self.is_type(value, Type::Present);
        self.fork(is_present, |this| {
            this.learn(Val::Boxed(value), Type::Present);
            let first = if variables == 1 { this.lone_variable(state, key, value) } else { key };
            let next = Val::Int(Integer::unsigned(next));
            [
                (CONTROL, first),
                (POSITION, next),
                (VARIABLES, first),
                (VARIABLES + 1, Val::Boxed(value)),
            ]
            .into_iter()
            .for_each(|(offset, value)| this.set(state + offset, value));
            Ok(enter(this))
        });
        self.make_cold();
        self.jump(again, &[next]);
    }

    /// A walk of the table itself gives a lone variable the value.
    fn lone_variable(&mut self, state: usize, key: Val<'gc>, value: ir::Value) -> Val<'gc> {
        let iterator = self.get(state);
        match self.has_type(iterator, Type::Table) {
            Val::Bool(is_direct) => {
                let key = self.boxed(key);
                let chosen = self.ir.ins().select(is_direct, value, key);
                self.typed(chosen, Type::Present)
            }
            known if known == Val::Const(Value::TRUE) => Val::Boxed(value),
            _ => key,
        }
    }

    /// Ends a path that may have had the keys of `subject` sorted, which marks that table.
    fn leave_step(&mut self, subject: Val<'gc>, index: usize) -> Ended {
        self.change(subject, Change::Flags);
        self.go_to(index)
    }
}
