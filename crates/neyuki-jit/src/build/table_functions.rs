//! The standard functions on tables that become inline code.

use neyuki_vm::Metamethod;

use super::stores::GUARDS;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn append(&mut self, object: Val<'gc>, value: Val<'gc>) -> Reached {
        let (table, value) = (self.address(object, Type::Table)?, self.settled(value)?);
        self.expect(value, Type::Present)?;
        self.expect_lack(object, table, Metamethod::Len);
        let border = self.border(object, table);
        let index = Integer::unsigned(self.offset(border, 1));
        self.store_any_item(object, table, (index, true), value);
        Ok(())
    }

    pub(super) fn remove_last(&mut self, object: Val<'gc>) -> Reached<Val<'gc>> {
        let table = self.address(object, Type::Table)?;
        self.expect_metatable(object, None)?;
        let (border, (meeting, removed), slow) =
            (self.border(object, table), self.meeting(I64), self.cold_block());
        let place = self.item_place_or(object, table, border, slow);
        let item = self.load(place, 0);
        self.store_item(object, table, (border, false), Val::NIL, slow);
        self.jump(meeting, &[item]);
        self.switch_to(slow);
        let item = self.attempt(routine!(remove), &[table, border]);
        self.meet(meeting, &[item]);
        self.change(object, Change::Number);
        Ok(Val::Boxed(removed))
    }

    pub(super) fn remove_at(&mut self, object: Val<'gc>, position: Val<'gc>) -> Reached<Val<'gc>> {
        let (table, position) = (self.address(object, Type::Table)?, self.small(position)?);
        self.expect_metatable(object, None)?;
        let removed = self.attempt(routine!(remove), &[table, position.value]);
        self.change(object, Change::Number);
        Ok(Val::Boxed(removed))
    }

    /// The first values of `unpack`. It is guarded to give no fewer, and not very many more.
    pub(super) fn unpack(&mut self, object: Val<'gc>, wanted: u16) -> Reached<Vec<Val<'gc>>> {
        const REASON: &str = "`unpack` gave another number of values";
        let table = self.address(object, Type::Table)?;
        self.expect_metatable(object, None)?;
        let (border, capacity) = (self.border(object, table), self.capacity(object, table));
        let extra = self.offset(border, -i64::from(wanted));
        let is_enough = self.test(IntCC::UnsignedLessThanOrEqual, extra, u8::MAX.into());
        self.check(is_enough, REASON);
        let are_items = self.test(IntCC::UnsignedGreaterThan, capacity, wanted.into());
        self.check(are_items, REASON);
        let items = self.items(object, table);
        Ok((1..=wanted).map(|index| Val::Boxed(self.load(items, 8 * i32::from(index)))).collect())
    }

    /// `getmetatable` of a table.
    pub(super) fn metatable_of(&mut self, object: Val<'gc>) -> Reached<Val<'gc>> {
        let table = self.address(object, Type::Table)?;
        self.expect_lack(object, table, Metamethod::Metatable);
        let (metatable, nil) = (self.load(table, layout::METATABLE), self.word(layout::NIL));
        let boxed = self.flip(metatable, layout::TABLE);
        Ok(Val::Boxed(self.ir.ins().select(metatable, boxed, nil)))
    }

    pub(super) fn set_metatable(&mut self, table: Val<'gc>, metatable: Val<'gc>) -> Reached {
        self.expect_metatable(table, None)?;
        let address = self.address(metatable, Type::Table)?;
        if !self.known_shape(metatable).is_some_and(|shape| shape.lacks(Metamethod::Gc)) {
            let shape = self.shape(metatable, address);
            let may_finalize = self.has_any(shape, layout::shape_bit(Metamethod::Gc));
            self.check_not(may_finalize, "a metatable might have had a finalizer");
        }
        let metatable = self.state.resolve(metatable);
        if let Some(object) = self.state.virtual_object(table) {
            object.metatable = metatable;
            return Ok(());
        }
        let owner = self.address(table, Type::Table)?;
        self.expect_unflagged(table, owner, GUARDS);
        self.barrier(table, owner, metatable, routine!(barrier));
        self.store(address, owner, layout::METATABLE);
        self.change(table, Change::Metatable);
        self.note(table, Part::Metatable, metatable);
        Ok(())
    }
}
