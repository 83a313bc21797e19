//! Indexing by any key, lengths, and making arrays.

use neyuki_compiler::bytecode::{Count, Reg};
use neyuki_vm::Metamethod;
use neyuki_vm::tier::{Form, TableShape};

use super::objects::Kind;
use super::probes::Probed;
use super::stores::GUARDS;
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
    fn likely_index(&mut self, key: Val<'gc>) -> Option<ir::Value> {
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
    fn item_place(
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
    fn raw_item(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
    ) -> Reached<(ir::Value, Val<'gc>, Part<'gc>)> {
        const REASON: &str = "a key was outside the array part";
        let table = self.address(object, Type::Table)?;
        let index = self.likely_index(key).ok_or_else(|| self.exit(REASON))?;
        let ((place, is_within), (variable, constant)) =
            (self.item_place(object, table, index), self.split(ir::Opcode::Iadd, index));
        let part = Part::Item(variable, constant);
        let item = self.recall(object, part).unwrap_or_else(|| {
            self.check(is_within, REASON);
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
        if !self.feedback().has_metatable {
            // Arrays seldom have a metatable, and one look at that serves all their items.
            self.expect_metatable(object, None)?;
        } else if !self.type_of(item).is_present() {
            let (table, boxed) = (self.address(object, Type::Table)?, self.boxed(item));
            let (is_present, plain) = (self.is_type(boxed, Type::Present), self.block());
            self.divert(is_present, true, plain, &[]);
            self.expect_lack(object, table, Metamethod::Index);
            self.meet(plain, &[]);
        }
        Ok(item)
    }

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
        let value = if self.type_of(value) == Type::Nil { Val::NIL } else { value };
        let is_item = feedback.form == Form::Integers && self.failures() == 0;
        if is_item && !feedback.resizes {
            return self.overwrite_item(object, table, key, value).map(|()| true);
        } else if is_item {
            let key = Val::Int(self.integer(key, false)?);
            if !feedback.has_metatable {
                self.expect_metatable(object, None)?;
            }
            self.store_any_item(object, table, key, value, false);
        } else {
            self.store_any_key(object, table, [key, value], is_spelled);
        }
        Ok(true)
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
        self.expect(old, Type::Present)?;
        self.expect(value, Type::Present)?;
        self.expect_unflagged(object, table, layout::FROZEN);
        self.barrier(object, table, value, routine!(barrier));
        self.store_value(value, place, 0);
        self.change(object, Change::Item);
        self.note(object, part, value);
        Ok(())
    }

    /// Stores at a `key` that is likely to be in the array part or just past it. If it `is_append`,
    /// it is `#object + 1`.
    pub(super) fn store_any_item(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        key: Val<'gc>,
        value: Val<'gc>,
        is_append: bool,
    ) {
        let (slow, done) = (self.cold_block(), self.block());
        let index = self.likely_index(key).expect("the key is an integer");
        let is_append = is_append
            || {
                let border = self.recall(object, Part::Border);
                matches!(self.split(ir::Opcode::Iadd, index), (Some(it), 1) if border == Some(Val::Boxed(it)))
            };
        self.store_item(object, table, (index, is_append), value, slow);
        self.jump(done, &[]);
        self.switch_to(slow);
        self.assign_by_routine(table, [key, value], false);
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

    /// Guards that `value` is a string. Gives the address of its bytes, and their number.
    pub(super) fn string_parts(&mut self, value: Val<'gc>) -> Reached<(ir::Value, ir::Value)> {
        self.expect(value, Type::String)?;
        if let (Some(Val::Boxed(bytes)), Some(Val::Boxed(length))) =
            (self.recall(value, Part::Bytes), self.recall(value, Part::Length))
        {
            return Ok((bytes, length));
        }
        let boxed = self.boxed(value);
        let (string, is_short) =
            (self.payload(boxed), self.test(IntCC::UnsignedLessThan, boxed, layout::LONG_STRING));
        // Every string has 16 bytes to read.
        let short =
            (self.offset(string, layout::BYTES.into()), self.load_u8(string, layout::SMALL_SIZE));
        let long = (self.load(string, layout::BYTES), self.load_u32(string, layout::SHAPE));
        let bytes =
            self.part(value, Part::Bytes, |this| this.ir.ins().select(is_short, short.0, long.0));
        Ok((
            bytes,
            self.part(value, Part::Length, |this| this.ir.ins().select(is_short, short.1, long.1)),
        ))
    }
}
