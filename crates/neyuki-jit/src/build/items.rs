//! Indexing by any key, lengths, and making arrays.

use neyuki_compiler::bytecode::{Count, Reg};
use neyuki_vm::Metamethod;
use neyuki_vm::tier::{Form, TableShape};

use super::objects::Kind;
use super::state::Part;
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
        let Some(slots) =
            self.list(self.slot(first), count).filter(fits).filter(|_| self.failures() == 0)
        else {
            return Ok(None);
        };
        let items = self.get_all(slots);
        let kind = match items.last() {
            Some(last) => self.expect(*last, Type::Present).map(|()| Kind::Array)?,
            None => Kind::Record { shape: TableShape::EMPTY, capacity: 0 },
        };
        self.state.open = Open::None;
        Ok(Some(self.new_object(kind, items)))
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
        let (boxed_object, (meeting, value)) = (self.boxed(object), self.meeting(I64));
        let (index, boxed_key) = (self.likely_index(key), self.boxed(key));
        if Type::Table.is_within(self.type_of(object)) {
            let elsewhere = self.block();
            let table = self.table_or(object, elsewhere);
            let (found, item) = self.meeting(I64);
            if let Some(index) = index {
                let hashed = self.block();
                let place = self.item_place_or(table, index, hashed).1;
                let item = self.load(place, 0);
                self.jump(found, &[item]);
                self.switch_to(hashed);
            }
            self.probe(table, boxed_key, self.type_of(key), found, elsewhere);
            self.switch_to(found);
            let is_present = self.is_type(item, Type::Present);
            self.divert(is_present, true, meeting, &[item]);
            let metatable = self.load(table, layout::METATABLE);
            self.divert(metatable, false, meeting, &[item]);
            self.meet(elsewhere, &[]);
        }
        let arguments = [self.vm, boxed_object, boxed_key, self.dialect()];
        let found = self.attempt(routine!(index), &arguments);
        self.meet(meeting, &[found]);
        Ok(Some(Val::Boxed(value)))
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

    /// The addresses of item 0 and of item `index`. Past the capacity, control goes to `otherwise`.
    pub(super) fn item_place_or(
        &mut self,
        table: ir::Value,
        index: ir::Value,
        otherwise: Block,
    ) -> (ir::Value, ir::Value) {
        let items = self.load(table, layout::ITEMS);
        let capacity = self.load_u32(items, layout::CAPACITY);
        let is_within = self.ir.ins().icmp(IntCC::UnsignedLessThan, index, capacity);
        self.divert(is_within, false, otherwise, &[]);
        (items, self.element(items, index))
    }

    fn item(&mut self, object: Val<'gc>, key: Val<'gc>) -> Reached<Val<'gc>> {
        const REASON: &str = "a key was outside the array part";
        let table = self.address(object, Type::Table)?;
        let index = self.likely_index(key).ok_or_else(|| self.exit(REASON))?;
        let outside = self.exit_block(REASON);
        let place = self.item_place_or(table, index, outside).1;
        let item = self.load(place, 0);
        self.learn(key, Type::Small);
        // Arrays seldom have a metatable, and one look at that serves all their items.
        match self.feedback().has_metatable {
            false => self.expect_plain(object)?,
            true => {
                let (is_present, plain) = (self.is_type(item, Type::Present), self.block());
                self.divert(is_present, true, plain, &[]);
                self.expect_lack(object, table, Metamethod::Index);
                self.meet(plain, &[]);
            }
        }
        Ok(Val::Boxed(item))
    }

    /// `object[key] = value`. Returns false if the interpreter must do it.
    pub(super) fn assign(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
        value: Val<'gc>,
        is_spelled: bool,
    ) -> Reached<bool> {
        if let Some(name) = key.constant().and_then(Draft::name).filter(|_| is_spelled)
            && self.set_field(object, name, value)?
        {
            return Ok(true);
        } else if self.failures() > u8::from(self.feedback().form != Form::Any) {
            return Ok(false);
        }
        let is_item = self.feedback().form == Form::Integers;
        if is_item && self.failures() == 0 && !self.type_of(key).is_integer() {
            self.expect(key, Type::Small)?;
        }
        let (table, value) = (self.address(object, Type::Table)?, self.settled(value));
        if is_item && self.failures() == 0 && !self.feedback().has_metatable {
            self.expect_plain(object)?;
        }
        let done = self.block();
        if let Some(index) = self.likely_index(key) {
            let slow = if is_item { self.cold_block() } else { self.block() };
            self.store_item(object, table, index, value, slow);
            self.jump(done, &[]);
            self.switch_to(slow);
        }
        self.assign_by_routine(object, key, value, is_spelled);
        self.meet(done, &[]);
        let may_be_name = !self.type_of(key).is_number();
        self.state
            .forget(object, |part| may_be_name && matches!(part, Part::Shape | Part::Field(_)));
        Ok(true)
    }

    pub(super) fn assign_by_routine(
        &mut self,
        object: Val<'gc>,
        key: Val<'gc>,
        value: Val<'gc>,
        is_spelled: bool,
    ) {
        let arguments = [
            self.vm,
            self.boxed(object),
            self.boxed(key),
            self.boxed(value),
            self.word(is_spelled.into()),
        ];
        self.attempt(routine!(assign), &arguments);
    }

    /// Overwrites or appends an item that is not nil. Anything else goes to `slow`.
    pub(super) fn store_item(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        index: ir::Value,
        value: Val<'gc>,
        slow: Block,
    ) {
        let ((items, place), plain) = (self.item_place_or(table, index, slow), self.block());
        let is_present = self.has_type(value, Type::Present);
        if is_present != Val::Const(Value::TRUE) {
            let is_present = self.condition(is_present);
            self.divert(is_present, false, slow, &[]);
        }
        self.require_plain_store(table, layout::FROZEN | layout::ORDERED, value, slow);
        self.require_lack(object, table, Metamethod::NewIndex, slow);
        let (border, previous) = (self.load_u32(items, layout::BORDER), self.offset(index, -1));
        let appends = self.ir.ins().icmp(IntCC::Equal, border, previous);
        self.divert(appends, false, plain, &[]);
        let following = self.offset(index, 1);
        let following = self.item_place_or(table, following, slow).1;
        let following = self.load(following, 0);
        let is_last = self.is_type(following, Type::Nil);
        self.divert(is_last, false, slow, &[]);
        self.store_u32(index, items, layout::BORDER);
        self.meet(plain, &[]);
        self.store_value(value, place, 0);
    }

    /// `#table`, given that there is no `__len`.
    pub(super) fn border(&mut self, table: ir::Value) -> ir::Value {
        let items = self.load(table, layout::ITEMS);
        self.load_u32(items, layout::BORDER)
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
                let arguments = [self.vm, self.boxed(value), self.dialect()];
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
            self.border(table)
        };
        Ok(Some(Val::Int(Integer::unsigned(length))))
    }

    /// Guards that `value` is a string. Gives the address of its bytes, and their number.
    pub(super) fn string_parts(&mut self, value: Val<'gc>) -> Reached<(ir::Value, ir::Value)> {
        self.expect(value, Type::String)?;
        let boxed = self.boxed(value);
        let (string, is_short) =
            (self.payload(boxed), self.test(IntCC::UnsignedLessThan, boxed, layout::LONG_STRING));
        // Every string has 16 bytes to read.
        let short =
            (self.offset(string, layout::BYTES.into()), self.load_u8(string, layout::SMALL_SIZE));
        let long = (self.load(string, layout::BYTES), self.load_u32(string, layout::SHAPE));
        Ok((
            self.ir.ins().select(is_short, short.0, long.0),
            self.ir.ins().select(is_short, short.1, long.1),
        ))
    }
}
