//! Assigning to a constant name.

use neyuki_vm::tier::{Case, Form, TableShape};
use neyuki_vm::{Metamethod, Str};

use super::objects::Kind;
use super::stores::GUARDS;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// Stores the field `name`. Returns false if there is no better code than the routine's.
    pub(super) fn set_field(
        &mut self,
        object: Val<'gc>,
        name: Str<'gc>,
        value: Val<'gc>,
    ) -> Reached<bool> {
        if self.set_virtual_field(object, name, value) {
            return Ok(true);
        }
        let feedback = self.feedback();
        let mut cases = feedback.cases;
        if let Some(shape) =
            self.known_shape(object).filter(|it| cases.iter().any(|case| case.shape == Some(*it)))
        {
            cases.retain(|case| case.shape == Some(shape));
        }
        if self.failures() > 0 || cases.is_empty() && feedback.form != Form::HashedField {
            return Ok(false);
        }
        let (table, value) = (self.address(object, Type::Table)?, self.settled(value)?);
        if feedback.is_watched {
            self.expect_unflagged(object, table, GUARDS & !layout::WATCHED);
            self.expect_unassumed(table, name);
        } else {
            self.expect_unflagged(object, table, GUARDS);
        }
        let place = match cases[..] {
            [] => {
                let (hash, _) = self.hashed_entry(table, name, feedback.position)?;
                self.offset(hash, (layout::ENTRIES + 16 * feedback.position as i32 + 8).into())
            }
            _ => self.make_field(object, table, name, &cases),
        };
        self.barrier(object, table, value, routine!(barrier));
        self.store_value(value, place, 0);

        let adds = cases.iter().any(|case| case.next_shape.is_some());
        self.change(object, if adds { Change::NewField(name) } else { Change::Field(name) });
        self.note(object, Part::Field(name), value);
        if let [Case { next_shape: Some(shape), .. }] = cases[..] {
            self.note(object, Part::Shape, Val::Word(shape.to_bits()));
        }
        Ok(true)
    }

    /// Guards that no assumption depends on the field `name` of `table`.
    fn expect_unassumed(&mut self, table: ir::Value, name: Str<'gc>) {
        let boxed = self.boxed(Val::Const(name.into()));
        let (name, done) = (self.flip(boxed, layout::SHORT_STRING), self.block());
        let notes = self.load_u8(name, layout::NAME_NOTES);
        let is_assumed = self.has_any(notes, layout::IS_ASSUMED);
        self.divert(is_assumed, false, done, &[]);
        let flags = self.load_u8(table, layout::FLAGS);
        let is_watched = self.has_any(flags, layout::WATCHED);
        self.check_not(is_watched, "a field that code relies on was assigned");
        self.meet(done, &[]);
    }

    fn set_virtual_field(&mut self, object: Val<'gc>, name: Str<'gc>, value: Val<'gc>) -> bool {
        let Some(Kind::Record { shape, capacity }) =
            self.state.virtual_object(object).map(|it| it.kind)
        else {
            return false;
        };
        let (slot, cx) = (shape.slot_of(self.cx, name), self.cx);
        let is_plain = self.is_known_to_lack(object, Metamethod::NewIndex);
        let Some(table) = self.state.virtual_object(object).filter(|_| is_plain) else {
            return false;
        };
        if let Some(slot) = slot {
            table.parts[slot] = value;
        } else if let Some(shape) = shape.with(cx, name) {
            table.kind = Kind::Record { shape, capacity };
            table.parts.push(value);
        } else {
            return false;
        }
        true
    }

    /// The address of the field `name`, which is added if one of `cases` does that. It must be
    /// written before any guard.
    fn make_field(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        name: Str<'gc>,
        cases: &[Case<'gc>],
    ) -> ir::Value {
        let shape = self.expect_shape(object, table, cases);
        let slot = self.by_shape(shape, cases, |case| case.slot.unwrap_or(0) as u64);
        if cases.iter().any(|case| case.next_shape.is_some()) {
            self.expect_lack(object, table, Metamethod::NewIndex);
            let capacity = self.load_u8(table, layout::SMALL_SIZE);
            let has_room = self.ir.ins().icmp(IntCC::UnsignedLessThan, slot, capacity);
            self.unless_rare(has_room, slot, |this| {
                this.call_routine(routine!(grow_fields), &[table])
            });
            let next = |case: &Case| case.next_shape.or(case.shape).map_or(0, TableShape::to_bits);
            let (next, fields) =
                (self.by_shape(shape, cases, next), self.load(table, layout::FIELDS));
            self.store_u32(next, table, layout::SHAPE);
            return self.element(fields, slot);
        }
        let fields = self.fields(object, table);
        let field = self.element(fields, slot);
        let old = self.recall(object, Part::Field(name));
        if !old.is_some_and(|old| self.type_of(old).is_present())
            && !self.is_known_to_lack(object, Metamethod::NewIndex)
        {
            let (old, plain) = (self.load(field, 0), self.block());
            let is_present = self.is_type(old, Type::Present);
            self.divert(is_present, true, plain, &[]);
            self.expect_lack(object, table, Metamethod::NewIndex);
            self.meet(plain, &[]);
        }
        field
    }

    /// What `of` gives for the one of `cases` that has `shape`.
    fn by_shape(
        &mut self,
        shape: ir::Value,
        cases: &[Case],
        of: impl Fn(&Case) -> u64,
    ) -> ir::Value {
        let others = cases[1..].iter().filter(|case| of(case) != of(&cases[0]));
        others.fold(self.word(of(&cases[0])), |other, case| {
            let is_match =
                self.test(IntCC::Equal, shape, case.shape.map_or(0, TableShape::to_bits));
            let own = self.word(of(case));
            self.ir.ins().select(is_match, own, other)
        })
    }
}
