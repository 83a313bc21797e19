//! Indexing by a constant name, and making records.

use neyuki_compiler::bytecode::{KeyList, Reg};
use neyuki_vm::tier::{Case, Form, TableShape};
use neyuki_vm::{Metamethod, Str, Table};

use super::objects::Kind;
use super::state::Part;
use super::*;

/// The flags that send any store to the VM's routine.
pub(super) const GUARDS: u64 = layout::FROZEN | layout::WATCHED | layout::ORDERED;
const OTHER_SHAPE: &str = "a table had another shape";

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn new_record(&mut self, first: Reg, keys: KeyList) -> Option<Val<'gc>> {
        let script = self.frame.script;
        let keys = &script.function().key_lists[keys.0 as usize];
        let shape = keys.iter().try_fold(TableShape::EMPTY, |shape, key| {
            shape.with(self.cx, Draft::name(script.constant(*key))?)
        })?;
        let fields = self.get_all(self.slot(first)..self.slot(first) + keys.len());
        Some(self.new_object(
            Kind::Record { shape, capacity: keys.len() + self.feedback().position },
            fields,
        ))
    }

    /// The field `name`, if there is better code for it than the routine's.
    pub(super) fn field(
        &mut self,
        object: Val<'gc>,
        name: Str<'gc>,
        is_global: bool,
    ) -> Reached<Option<Val<'gc>>> {
        if let Some(value) =
            object.constant().and_then(|it| self.assumed_field(it.as_table()?, name, is_global))
        {
            return Ok(Some(Val::Const(value)));
        } else if self.failures() > 0 {
            return Ok(None);
        } else if let Some(value) = self.virtual_field(object, name)? {
            return Ok(Some(value));
        }
        let feedback = self.feedback();
        let mut cases = feedback.cases;
        if feedback.form == Form::HashedField {
            let table = self.address(object, Type::Table)?;
            let entry = self.hashed_entry(table, name, feedback.position);
            return Ok(Some(entry.1));
        } else if self.type_of(object) == Type::String
            || !cases.is_empty() && cases.iter().all(|case| case.shape.is_none())
        {
            return self.string_method(object, name, &cases);
        }
        if let Some(shape) = self.known_shape(object) {
            cases.retain(|case| case.shape == Some(shape));
            if let (true, Some(slot)) = (cases.is_empty(), shape.slot_of(self.cx, name)) {
                cases.push(Case {
                    shape: Some(shape),
                    slot: Some(slot),
                    inherited: None,
                    next_shape: None,
                });
            }
        }
        for case in &mut cases {
            let Some((metatable, _)) = case.inherited else { continue };
            let Some(value) = self.draft.assume_inherited(metatable, name) else { return Ok(None) };
            case.inherited = Some((metatable, value));
        }
        if cases.is_empty() || cases.iter().any(|case| case.shape.is_none()) {
            return Ok(None);
        }
        self.cached_field(object, &cases).map(Some)
    }

    /// A field of a known table, if it is of a kind that is seldom replaced. Watching a table slows
    /// the stores to it, so data is not assumed.
    fn assumed_field(
        &mut self,
        table: Table<'gc>,
        name: Str<'gc>,
        is_global: bool,
    ) -> Option<Value<'gc>> {
        let value = table.get(self.cx, name);
        let is_stable = value.is_function()
            || is_global && value.as_table().is_some()
            || table.is_frozen() && !value.is_nil();
        is_stable.then(|| self.draft.assume_field(table, name))?
    }

    fn virtual_field(&mut self, object: Val<'gc>, name: Str<'gc>) -> Reached<Option<Val<'gc>>> {
        let Some(table) = self.state.virtual_object(object).cloned() else { return Ok(None) };
        let Kind::Record { shape, .. } = table.kind else { return Ok(None) };
        let own = shape
            .slot_of(self.cx, name)
            .map_or(Val::NIL, |slot| self.state.resolve(table.parts[slot]));
        if table.metatable == Val::NIL {
            return Ok(Some(own));
        } else if own != Val::NIL {
            return self.expect(own, Type::Present).map(|()| Some(own));
        }
        Ok(table
            .metatable
            .constant()
            .and_then(|it| self.draft.assume_inherited(it.as_table(), name))
            .map(Val::Const))
    }

    fn string_method(
        &mut self,
        object: Val<'gc>,
        name: Str<'gc>,
        cases: &[Case<'gc>],
    ) -> Reached<Option<Val<'gc>>> {
        let metatable = self.draft.shared_metatable(self.frame.script.dialect(), name.into());
        let is_string = self.type_of(object) == Type::String
            || cases.iter().all(|case| case.inherited.is_some_and(|it| it.0 == metatable));
        match is_string
            .then(|| self.draft.assume_inherited(metatable, name))
            .flatten()
            .filter(|it| !it.is_nil())
        {
            Some(method) => self.expect(object, Type::String).map(|()| Some(Val::Const(method))),
            None => Ok(None),
        }
    }

    /// Guards that a dictionary has `name` at `position`. Gives the hash part and the value.
    fn hashed_entry(
        &mut self,
        table: ir::Value,
        name: Str<'gc>,
        position: usize,
    ) -> (ir::Value, Val<'gc>) {
        const REASON: &str = "a dictionary had a field elsewhere";
        let (hash, offset) =
            (self.load(table, layout::HASH), layout::ENTRIES + 16 * position as i32);
        let count = self.load_u32(hash, layout::ENTRY_COUNT);
        let is_used = self.test(IntCC::UnsignedGreaterThan, count, position as u64);
        self.check(is_used, REASON);
        let (key, value) = (self.load(hash, offset), self.load(hash, offset + 8));
        let name = self.draft.embed(name.into());
        let (is_named, is_present) =
            (self.test(IntCC::Equal, key, name), self.is_type(value, Type::Present));
        self.check(is_named, REASON);
        self.check(is_present, REASON);
        (hash, self.typed(value, Type::Present))
    }

    fn known_shape(&self, object: Val<'gc>) -> Option<TableShape> {
        match self.state.recall(object, Part::Shape)? {
            Val::Word(bits) => Some(TableShape::from_bits(bits)),
            _ => None,
        }
    }

    /// Guards that the table has one of the shapes of `cases`. Gives its shape.
    fn expect_shape(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        cases: &[Case<'gc>],
    ) -> ir::Value {
        let shapes: Vec<_> = cases.iter().filter_map(|case| case.shape).collect();
        if let Some(known) = self.known_shape(object).filter(|known| shapes.contains(known)) {
            return self.word(known.to_bits());
        }
        let (shape, matched) = (self.load_u32(table, layout::SHAPE), self.block());
        for (index, expected) in shapes.iter().enumerate() {
            let is_match = self.test(IntCC::Equal, shape, expected.to_bits());
            if index + 1 < shapes.len() {
                self.divert(is_match, true, matched, &[])
            } else {
                self.check(is_match, OTHER_SHAPE)
            }
        }
        if let [only] = shapes[..] {
            self.state.note(object, Part::Shape, Val::Word(only.to_bits()));
        } else {
            self.meet(matched, &[]);
        }
        shape
    }

    /// Guards that a table's metatable is `expected`.
    pub(super) fn expect_metatable(
        &mut self,
        object: Val<'gc>,
        expected: Option<Table<'gc>>,
    ) -> Reached {
        let expected = Val::Const(expected.into());
        if self.known_metatable(object) != Some(expected) {
            let table = self.address(object, Type::Table)?;
            let is_same = self.has_metatable(table, expected);
            self.check(is_same, "a table had another metatable");
            self.state.note(object, Part::Metatable, expected);
        }
        Ok(())
    }

    fn has_metatable(&mut self, table: ir::Value, expected: Val<'gc>) -> ir::Value {
        let (actual, expected) =
            (self.load(table, layout::METATABLE), self.known_address(expected, Type::Table));
        self.ir.ins().icmp(IntCC::Equal, actual, expected)
    }

    pub(super) fn known_metatable(&mut self, object: Val<'gc>) -> Option<Val<'gc>> {
        self.state
            .virtual_object(object)
            .map(|it| it.metatable)
            .or_else(|| self.state.recall(object, Part::Metatable))
    }

    /// Whether the table is known to have no `metamethod`.
    pub(super) fn is_known_to_lack(&mut self, object: Val<'gc>, metamethod: Metamethod) -> bool {
        let Some(Val::Const(metatable)) = self.known_metatable(object) else { return false };
        metatable.as_table().is_none_or(|it| {
            self.draft.assume_metamethod(it, metamethod).is_some_and(Value::is_nil)
        })
    }

    /// Goes to `otherwise` unless the table at `table` certainly lacks `metamethod`.
    pub(super) fn require_lack(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        metamethod: Metamethod,
        otherwise: Block,
    ) {
        if self.is_known_to_lack(object, metamethod) {
            return;
        }
        let (metatable, lacks) = (self.load(table, layout::METATABLE), self.block());
        self.divert(metatable, false, lacks, &[]);
        let shape = self.load_u32(metatable, layout::SHAPE);
        let may_have = self.has_any(shape, layout::shape_bit(metamethod));
        self.branch(may_have, otherwise, lacks);
        self.switch_to(lacks);
    }

    /// Guards that the table at `table` certainly lacks `metamethod`.
    pub(super) fn expect_lack(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        metamethod: Metamethod,
    ) {
        if !self.is_known_to_lack(object, metamethod) {
            let refused = self.exit_block("a table had a metamethod");
            self.require_lack(object, table, metamethod, refused);
        }
    }

    fn load_field(&mut self, table: ir::Value, slot: usize) -> ir::Value {
        let fields = self.load(table, layout::FIELDS);
        self.load(fields, 8 * slot as i32)
    }

    fn cached_field(&mut self, object: Val<'gc>, cases: &[Case<'gc>]) -> Reached<Val<'gc>> {
        let table = self.address(object, Type::Table)?;
        match (cases[0].slot, cases[0].inherited) {
            (Some(slot), _)
                if cases.iter().all(|case| case.slot == Some(slot) && case.inherited.is_none()) =>
            {
                self.expect_shape(object, table, cases);
                let value = self
                    .state
                    .recall(object, Part::Field(slot))
                    .unwrap_or_else(|| Val::Boxed(self.load_field(table, slot)));
                self.state.note(object, Part::Field(slot), value);
                if self.known_metatable(object) != Some(Val::NIL) {
                    self.expect(value, Type::Present)?;
                }
                Ok(value)
            }
            (None, Some((metatable, value))) if cases.len() == 1 => {
                self.expect_shape(object, table, cases);
                self.expect_metatable(object, metatable).map(|()| Val::Const(value))
            }
            _ => Ok(self.field_by_cases(table, cases)),
        }
    }

    fn field_by_cases(&mut self, table: ir::Value, cases: &[Case<'gc>]) -> Val<'gc> {
        let (shape, (meeting, result)) = (self.load_u32(table, layout::SHAPE), self.meeting(I64));
        for case in cases {
            let (is_match, other) = (
                self.test(IntCC::Equal, shape, case.shape.map_or(u64::MAX, TableShape::to_bits)),
                self.block(),
            );
            self.divert(is_match, false, other, &[]);
            if let Some(slot) = case.slot {
                let own = self.load_field(table, slot);
                let is_present = self.is_type(own, Type::Present);
                self.divert(is_present, true, meeting, &[own]);
            }
            if let Some((metatable, value)) = case.inherited {
                let (inherits, value) = (
                    self.has_metatable(table, Val::Const(metatable.into())),
                    self.boxed(Val::Const(value)),
                );
                self.divert(inherits, true, meeting, &[value]);
            }
            self.meet(other, &[]);
        }
        self.exit(OTHER_SHAPE);
        self.switch_to(meeting);
        let inherited =
            cases.iter().map(|case| case.inherited.filter(|_| case.slot.is_none()).map(|it| it.1));
        match inherited.collect::<Option<Vec<_>>>() {
            Some(values) if values.iter().all(|value| value.is(values[0])) => Val::Const(values[0]),
            Some(values) if values.iter().all(|value| value.as_closure().is_some()) => {
                self.typed(result, Type::Closure)
            }
            _ => Val::Boxed(result),
        }
    }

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
        let (table, stored) = (self.address(object, Type::Table)?, self.settled(value));
        let (slow, done) = (self.cold_block(), self.block());
        if cases.is_empty() {
            let (hash, _) = self.hashed_entry(table, name, feedback.position);
            self.require_plain_store(table, GUARDS, stored, slow);
            self.store_value(stored, hash, layout::ENTRIES + 16 * feedback.position as i32 + 8);
        } else {
            self.store_by_cases(object, table, &cases, stored, slow);
        }
        self.jump(done, &[]);
        self.switch_to(slow);
        self.assign_by_routine(object, Val::Const(name.into()), stored, true);
        self.meet(done, &[]);

        let is_changed = |part| {
            cases.iter().any(|case| {
                case.slot.map(Part::Field) == Some(part)
                    || part == Part::Shape && case.next_shape.is_some()
            })
        };
        self.state.forget(object, is_changed);
        if let [Case { slot: Some(slot), next_shape, .. }] = cases[..] {
            self.state.note(object, Part::Field(slot), value);
            next_shape
                .inspect(|shape| self.state.note(object, Part::Shape, Val::Word(shape.to_bits())));
        }
        Ok(true)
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

    fn store_by_cases(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        cases: &[Case<'gc>],
        value: Val<'gc>,
        slow: Block,
    ) {
        let shape = self.expect_shape(object, table, cases);
        let by_shape = |this: &mut Self, of: &dyn Fn(&Case) -> u64| {
            cases[1..].iter().filter(|case| of(case) != of(&cases[0])).fold(
                this.word(of(&cases[0])),
                |other, case| {
                    let (is_match, own) = (
                        this.test(IntCC::Equal, shape, case.shape.map_or(0, TableShape::to_bits)),
                        this.word(of(case)),
                    );
                    this.ir.ins().select(is_match, own, other)
                },
            )
        };
        let slot = by_shape(self, &|case| case.slot.unwrap_or(0) as u64);
        self.require_plain_store(table, GUARDS, value, slow);
        let fields = self.load(table, layout::FIELDS);
        let field = self.element(fields, slot);
        let old = cases[0]
            .slot
            .filter(|_| cases.len() == 1)
            .and_then(|slot| self.state.recall(object, Part::Field(slot)));
        if cases.iter().any(|case| case.next_shape.is_some()) {
            let capacity = self.load_u8(table, layout::SMALL_SIZE);
            let has_room = self.ir.ins().icmp(IntCC::UnsignedLessThan, slot, capacity);
            self.divert(has_room, false, slow, &[]);
            self.require_lack(object, table, Metamethod::NewIndex, slow);
            let next = by_shape(self, &|case| {
                case.next_shape.or(case.shape).map_or(0, TableShape::to_bits)
            });
            self.store_u32(next, table, layout::SHAPE);
        } else if !old.is_some_and(|old| self.type_of(old).is_present()) {
            let (old, plain) = (self.load(field, 0), self.block());
            let is_present = self.is_type(old, Type::Present);
            self.divert(is_present, true, plain, &[]);
            self.require_lack(object, table, Metamethod::NewIndex, slow);
            self.meet(plain, &[]);
        }
        self.store_value(value, field, 0);
    }
}
