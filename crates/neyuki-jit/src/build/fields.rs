//! Indexing by a constant name, and making records.

use neyuki_compiler::bytecode::{KeyList, Reg};
use neyuki_vm::tier::{Case, Form, Lineage, TableShape};
use neyuki_vm::{Str, Table};

use super::objects::Kind;
use super::*;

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
        let known = self.recall(object, Part::Field(name));
        if known.is_some_and(|it| self.type_of(it).is_present()) {
            return Ok(known);
        }
        let feedback = self.feedback();
        let mut cases = feedback.cases;
        if feedback.form == Form::HashedField {
            let table = self.address(object, Type::Table)?;
            let (_, value) = self.hashed_entry(table, name, feedback.position)?;
            self.note(object, Part::Field(name), value);
            return Ok(Some(value));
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
            let Some((lineage, _)) = case.inherited else { continue };
            let Some(value) = self.draft.assume_inherited(lineage, name) else { return Ok(None) };
            case.inherited = Some((lineage, value));
        }
        if cases.is_empty() || cases.iter().any(|case| case.shape.is_none()) {
            return Ok(None);
        }
        self.cached_field(object, name, &cases).map(Some)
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
        let lineage = self.known_lineage(table.metatable);
        Ok(lineage.and_then(|it| self.draft.assume_inherited(it, name)).map(Val::Const))
    }

    fn string_method(
        &mut self,
        object: Val<'gc>,
        name: Str<'gc>,
        cases: &[Case<'gc>],
    ) -> Reached<Option<Val<'gc>>> {
        let metatable = self.draft.shared_metatable(self.frame.script.dialect(), name.into());
        let lineage = Lineage::Metatable(metatable);
        let is_string = self.type_of(object) == Type::String
            || cases.iter().all(|case| case.inherited.is_some_and(|it| it.0 == lineage));
        match is_string
            .then(|| self.draft.assume_inherited(lineage, name))
            .flatten()
            .filter(|it| !it.is_nil())
        {
            Some(method) => self.expect(object, Type::String).map(|()| Some(Val::Const(method))),
            None => Ok(None),
        }
    }

    /// Guards that a dictionary has `name` at `position`. Gives the hash part and the value.
    pub(super) fn hashed_entry(
        &mut self,
        table: ir::Value,
        name: Str<'gc>,
        position: usize,
    ) -> Reached<(ir::Value, Val<'gc>)> {
        const REASON: &str = "a dictionary had a field elsewhere";
        let (hash, offset) =
            (self.load(table, layout::HASH), layout::ENTRIES + 16 * position as i32);
        let count = self.load_u32(hash, layout::ENTRY_COUNT);
        let is_used = self.test(IntCC::UnsignedGreaterThan, count, position as u64);
        self.check(is_used, REASON);
        let (key, value) = (self.load(hash, offset), self.load(hash, offset + 8));
        let name = self.draft.embed(name.into());
        let is_named = self.test(IntCC::Equal, key, name);
        self.check(is_named, REASON);
        self.expect(Val::Boxed(value), Type::Present)?;
        Ok((hash, Val::Boxed(value)))
    }

    pub(super) fn known_shape(&self, object: Val<'gc>) -> Option<TableShape> {
        match self.recall(object, Part::Shape)? {
            Val::Word(bits) => Some(TableShape::from_bits(bits)),
            _ => None,
        }
    }

    /// The shape of `object`, which is at `table`.
    pub(super) fn shape(&mut self, object: Val<'gc>, table: ir::Value) -> ir::Value {
        self.part(object, Part::Shape, |this| this.load_u32(table, layout::SHAPE))
    }

    pub(super) fn fields(&mut self, object: Val<'gc>, table: ir::Value) -> ir::Value {
        self.part(object, Part::Fields, |this| this.load(table, layout::FIELDS))
    }

    /// Guards that the table has one of the shapes of `cases`. Gives its shape.
    pub(super) fn expect_shape(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        cases: &[Case<'gc>],
    ) -> ir::Value {
        let mut shapes: Vec<_> = cases.iter().filter_map(|case| case.shape).collect();
        shapes.dedup();
        if let Some(known) = self.known_shape(object).filter(|known| shapes.contains(known)) {
            return self.word(known.to_bits());
        }
        let (shape, matched) = (self.shape(object, table), self.block());
        for (index, expected) in shapes.iter().enumerate() {
            let is_match = self.test(IntCC::Equal, shape, expected.to_bits());
            if index + 1 < shapes.len() {
                self.divert(is_match, true, matched, &[])
            } else {
                self.check(is_match, OTHER_SHAPE)
            }
        }
        if let [only] = shapes[..] {
            self.note(object, Part::Shape, Val::Word(only.to_bits()));
        } else {
            self.meet(matched, &[]);
        }
        shape
    }

    /// The raw field `name`, which the table's shape has at `slot`.
    fn own_field(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        name: Str<'gc>,
        slot: usize,
    ) -> Val<'gc> {
        self.recall(object, Part::Field(name)).unwrap_or_else(|| {
            let fields = self.fields(object, table);
            let value = Val::Boxed(self.load(fields, 8 * slot as i32));
            self.note(object, Part::Field(name), value);
            value
        })
    }

    fn cached_field(
        &mut self,
        object: Val<'gc>,
        name: Str<'gc>,
        cases: &[Case<'gc>],
    ) -> Reached<Val<'gc>> {
        let table = self.address(object, Type::Table)?;
        let first = cases[0];
        let is_like_first = |case: &Case<'gc>| {
            let inheritance =
                |case: &Case<'gc>| case.inherited.map(|(by, it)| (by, Val::Const(it)));
            case.slot == first.slot && inheritance(case) == inheritance(&first)
        };
        if !cases.iter().all(is_like_first) {
            return Ok(self.field_by_cases(object, table, cases));
        }
        self.expect_shape(object, table, cases);
        let own = first.slot.map(|slot| self.own_field(object, table, name, slot));
        match (own, first.inherited) {
            (None, Some((lineage, value))) => {
                self.expect_lineage(object, lineage).map(|()| Val::Const(value))
            }
            (Some(own), Some((lineage, value))) if value.is_nil() => {
                self.expect_lineage(object, lineage).map(|()| own)
            }
            (Some(own), None) if self.known_metatable(object) == Some(Val::NIL) => Ok(own),
            (Some(own), None) => self.expect(own, Type::Present).map(|()| own),
            _ => Ok(self.field_by_cases(object, table, cases)),
        }
    }

    fn field_by_cases(
        &mut self,
        object: Val<'gc>,
        table: ir::Value,
        cases: &[Case<'gc>],
    ) -> Val<'gc> {
        let (shape, (meeting, result)) = (self.shape(object, table), self.meeting(I64));
        for case in cases {
            let (is_match, other) = (
                self.test(IntCC::Equal, shape, case.shape.map_or(u64::MAX, TableShape::to_bits)),
                self.block(),
            );
            self.divert(is_match, false, other, &[]);
            if let Some(slot) = case.slot {
                let fields = self.fields(object, table);
                let own = self.load(fields, 8 * slot as i32);
                let is_present = self.is_type(own, Type::Present);
                self.divert(is_present, true, meeting, &[own]);
            }
            if let Some((lineage, value)) = case.inherited {
                self.require_lineage(table, lineage, other);
                let value = self.boxed(Val::Const(value));
                self.jump(meeting, &[value]);
            } else {
                self.jump(other, &[]);
            }
            self.switch_to(other);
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
}
