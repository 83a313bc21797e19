//! Indexing by any key, lengths, and making arrays.

use neyuki_compiler::bytecode::{Count, Reg};
use neyuki_vm::Metamethod;
use neyuki_vm::tier::{Form, TableShape};

use super::lookups::Probed;
use super::objects::Kind;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn new_array(
        &mut self,
        first: Reg,
        count: Count,
        capacity: u32,
    ) -> Reached<Option<Val<'gc>>> {
        let fits = |slots: &Range<usize>| {
            (capacity as usize..=layout::MAX_INLINE_ITEMS).contains(&slots.len())
        };
        let slots = match self.list(self.slot(first), count) {
            _ if self.failures() > 1 => return Ok(None),
            Some(slots) if fits(&slots) && self.failures() == 0 => slots,
            slots => return Ok(Some(self.array_by_routine(self.slot(first), slots, capacity))),
        };
        let items = self.get_all(slots);
        let kind = match items.last() {
            Some(last) => self.expect(*last, Type::Present).map(|()| Kind::Array)?,
            None => Kind::Record { shape: TableShape::EMPTY, capacity: 0 },
        };
        self.state.open = Open::None;
        Ok(Some(self.new_object(kind, items)))
    }

    /// Makes a table of the list that starts at slot `first`, and has these `slots` if they are known.
    fn array_by_routine(
        &mut self,
        first: usize,
        slots: Option<Range<usize>>,
        capacity: u32,
    ) -> Val<'gc> {
        (first..self.state.slots.len()).for_each(|slot| self.write_out(slot));
        self.checkpoint();
        self.allow_safepoint();
        let count = self.argument_count(first, slots.map(|slots| slots.len()));
        let arguments = [self.slot_address(first), count, self.word(capacity.into())];
        let table = self.attempt(routine!(array), &arguments);
        self.state.open = Open::None;
        self.typed(table, Type::Table)
    }

    /// `object[key]`, unless the interpreter must get it.
    pub(super) fn index(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
        is_global: bool,
    ) -> Reached<Option<Val<'gc>>> {
        if let Some(name) = key.constant().and_then(Draft::name)
            && let Some(value) = self.field(object, name, is_global)?
        {
            return Ok(Some(value));
        } else if let Some(item) = self.virtual_item(object, key) {
            return Ok(Some(item));
        }
        let form = self.feedback().form;
        if self.failures() > u8::from(form != Form::Any) {
            return Ok(None);
        } else if form == Form::Integers && self.failures() == 0 {
            return self.item(object, key).map(Some);
        }
        let (boxed_object, boxed_key) = (self.boxed(object), self.boxed(key));
        let ((meeting, value), key) = (self.meeting(I64), self.state.resolve(key));
        if Type::Table.is_within(self.type_of(object)) {
            let (absent, unknown) = (self.block(), self.block());
            let table = self.table_or(object, unknown);
            let item = self.look_up((object, table), key, absent, unknown);
            let is_present = self.is_type(item, Type::Present);
            self.divert(is_present, true, meeting, &[item]);
            self.meet(absent, &[]);
            let (metatable, nil) = (self.load(table, layout::METATABLE), self.word(layout::NIL));
            self.divert(metatable, false, meeting, &[nil]);
            self.meet(unknown, &[]);
        }
        let arguments = [boxed_object, boxed_key, self.dialect()];
        let found = self.attempt(routine!(index), &arguments);
        self.meet(meeting, &[found]);
        Ok(Some(Val::Boxed(value)))
    }

    /// Guards that `object` is a table, and gives its own value at `key`.
    pub(super) fn raw_index(&mut self, object: Val<'gc>, key: Val<'gc>) -> Reached<Val<'gc>> {
        let (table, boxed_key) = (self.address(object, Type::Table)?, self.boxed(key));
        let ((meeting, value), absent, unknown) =
            (self.meeting(I64), self.block(), self.cold_block());
        let item = self.look_up((object, table), self.state.resolve(key), absent, unknown);
        self.jump(meeting, &[item]);
        self.switch_to(absent);
        let nil = self.word(layout::NIL);
        self.jump(meeting, &[nil]);
        self.switch_to(unknown);
        let found = self.call_routine(routine!(raw_index), &[table, boxed_key]);
        self.meet(meeting, &[found]);
        Ok(Val::Boxed(value))
    }

    /// The table's own value at `key`, which may be nil, unless control goes to one of the blocks.
    fn look_up(
        &mut self,
        (object, table): (Val<'gc>, ir::Value),
        key: Val<'gc>,
        absent: Block,
        unknown: Block,
    ) -> ir::Value {
        let (found, place) = self.meeting(I64);
        if let Some(index) = self.likely_index(key) {
            let hashed = self.block();
            let place = self.item_place_or(object, table, index, hashed);
            self.jump(found, &[place]);
            self.switch_to(hashed);
        }
        self.probe(table, key, Probed { found, absent, unknown });
        self.switch_to(found);
        self.load(place, 0)
    }

    fn virtual_item(&mut self, object: Val<'gc>, key: Val<'gc>) -> Option<Val<'gc>> {
        let array = self
            .state
            .virtual_object(object)
            .filter(|it| it.kind == Kind::Array && it.metatable == Val::NIL)?;
        let item = array
            .parts
            .get((key.constant()?.as_small_integer()? as usize).wrapping_sub(1))
            .copied();
        Some(self.state.resolve(item.unwrap_or(Val::NIL)))
    }

    /// The key as an index into the array part, unless it is known to be none. Any other kind of
    /// value gives an index that is out of bounds. Whatever the key needs has been allocated.
    pub(super) fn likely_index(&mut self, key: Val<'gc>) -> Option<ir::Value> {
        if let Val::Int(integer) = key {
            return Some(integer.value);
        }
        if self.type_of(key) == Type::Small {
            return self.small(key).ok().map(|integer| integer.value);
        }
        let boxed = self.boxed(key);
        (Type::Small.is_within(self.type_of(key)))
            .then(|| self.offset(boxed, layout::INTEGER_BIAS as i64))
    }

    /// The address of a table. If `object` is none, control goes to `otherwise`.
    fn table_or(&mut self, object: Val<'gc>, otherwise: Block) -> ir::Value {
        if self.type_of(object) == Type::Table {
            return self.known_address(object, Type::Table);
        }
        let boxed = self.boxed(object);
        let is_table = self.is_type(boxed, Type::Table);
        self.divert(is_table, false, otherwise, &[]);
        self.payload(boxed)
    }

    pub(super) fn items(&mut self, object: Val<'gc>, table: ir::Value) -> ir::Value {
        self.part(object, Part::Items, |this| this.load(table, layout::ITEMS))
    }

    pub(super) fn capacity(&mut self, object: Val<'gc>, table: ir::Value) -> ir::Value {
        let items = self.items(object, table);
        self.part(object, Part::Capacity, |this| this.load_u32(items, layout::CAPACITY))
    }

    /// `#object`, given that there is no `__len`.
    pub(super) fn border(&mut self, object: Val<'gc>, table: ir::Value) -> ir::Value {
        let items = self.items(object, table);
        self.part(object, Part::Border, |this| this.load_u32(items, layout::BORDER))
    }

    /// The address of item `index`, and whether that is within the capacity.
    pub(super) fn item_place(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        index: ir::Value,
    ) -> (ir::Value, ir::Value) {
        let (items, capacity) = (self.items(object, table), self.capacity(object, table));
        (
            self.element(items, index),
            self.ir.ins().icmp(IntCC::UnsignedGreaterThan, capacity, index),
        )
    }

    /// The address of item `index`. Past the capacity, control goes to `otherwise`.
    pub(super) fn item_place_or(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        index: ir::Value,
        otherwise: Block,
    ) -> ir::Value {
        let (place, is_within) = self.item_place(object, table, index);
        self.divert(is_within, false, otherwise, &[]);
        place
    }

    /// Guards that `key` is within the array part. Gives the item's address, the raw item, and the
    /// part that it is.
    pub(super) fn raw_item(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
    ) -> Reached<(ir::Value, Val<'gc>, Part<'gc>)> {
        const REASON: &str = "a key was outside the array part";
        let table = self.address(object, Type::Table)?;
        let index = self.likely_index(key).ok_or_else(|| self.exit(REASON))?;
        let (items, capacity) = (self.items(object, table), self.capacity(object, table));
        let (place, (variable, constant)) =
            (self.element(items, index), self.split(ir::Opcode::Iadd, index));
        let part = Part::Item(variable, constant);
        let item = self.recall(object, part).unwrap_or_else(|| {
            if let Val::Boxed(key) = key {
                self.promise_present(key);
            }
            self.expect_within(index, capacity, REASON);
            let item = Val::Boxed(self.load(place, 0));
            self.note(object, part, item);
            item
        });
        if let Val::Boxed(_) = key {
            self.learn(key, Type::Small);
            self.note(key, Part::Integer, Val::Boxed(index));
        }
        Ok((place, item, part))
    }

    fn item(&mut self, object: Val<'gc>, key: Val<'gc>) -> Reached<Val<'gc>> {
        let (_, item, _) = self.raw_item(object, key)?;
        let feedback = self.feedback();
        if self.type_of(item).is_present() || self.is_known_to_lack(object, Metamethod::Index) {
            return Ok(item);
        } else if feedback.resizes && !feedback.has_metatable {
            // Where holes are usual, one look at the metatable serves all the items.
            self.expect_metatable(object, None)?;
        } else {
            let (table, boxed) = (self.address(object, Type::Table)?, self.boxed(item));
            self.check_if_nil(boxed, |this| this.expect_lack(object, table, Metamethod::Index));
        }
        Ok(item)
    }

    pub(super) fn length(&mut self, src: Reg) -> Reached<Option<Val<'gc>>> {
        let value = self.register(src);
        let items = self
            .state
            .virtual_object(value)
            .filter(|it| it.kind == Kind::Array && it.metatable == Val::NIL)
            .map(|it| it.parts.len());
        if let Some(length) = items.or_else(|| Some(value.constant()?.as_string()?.len())) {
            return Ok(Some(Val::Const((length as u32).into())));
        }
        let is_string = match self.type_of(value) {
            _ if self.failures() > 1 => return Ok(None),
            kind if kind.is_known() => kind == Type::String,
            _ if self.failures() > 0 => {
                let arguments = [self.boxed(value), self.dialect()];
                let length = self.attempt(routine!(length), &arguments);
                return Ok(Some(self.typed(length, Type::Small)));
            }
            _ => !self.feedback().is_table,
        };
        let length = if is_string {
            self.string_parts(value)?.1
        } else {
            let table = self.address(value, Type::Table)?;
            self.expect_lack(value, table, Metamethod::Len);
            self.border(value, table)
        };
        Ok(Some(Val::Int(Integer::unsigned(length))))
    }
}
