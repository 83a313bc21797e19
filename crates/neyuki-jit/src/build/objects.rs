//! Virtual objects, and allocating them.

use neyuki_vm::tier::TableShape;
use neyuki_vm::tier::layout::Allocation;

use super::*;

const MAX_VIRTUAL: usize = 12;

/// An object that nothing but the native code has seen.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Object<'gc> {
    pub kind: Kind<'gc>,
    /// The fields, the items, the cell's value or the closure's cells.
    pub parts: Vec<Val<'gc>>,
    pub metatable: Val<'gc>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind<'gc> {
    /// A table of fields, with room for `capacity` of them.
    Record {
        shape: TableShape,
        capacity: usize,
    },
    /// A table of items, the last of which is not nil.
    Array,
    Cell,
    Closure(Script<'gc>, Allocation),
}

impl Kind<'_> {
    pub fn value_type(self) -> Type {
        match self {
            Self::Record { .. } | Self::Array => Type::Table,
            Self::Cell => Type::Cell,
            Self::Closure(..) => Type::Closure,
        }
    }
}

impl<'gc> State<'gc> {
    pub fn object(&self, id: usize) -> &Object<'gc> {
        let found = self.objects.iter().find(|(known, _)| *known == id);
        found
            .and_then(|(_, object)| object.as_ref().ok())
            .expect("a resolved value is still virtual")
    }

    /// The object behind `value`, if that is virtual.
    pub fn virtual_object(&mut self, value: Val<'gc>) -> Option<&mut Object<'gc>> {
        let Val::Virtual(id) = value else { return None };
        self.objects.iter_mut().find(|(known, _)| *known == id)?.1.as_mut().ok()
    }

    /// Resolves every value, and drops the objects that no slot leads to.
    pub fn tidy_objects(&mut self) {
        if self.objects.is_empty() {
            return;
        }
        let old = State { objects: std::mem::take(&mut self.objects), ..State::default() };
        let mut reached = Vec::new();
        let visit = |value: &mut Val<'gc>, reached: &mut Vec<usize>| {
            *value = old.resolve(*value);
            if let Val::Virtual(id) = *value
                && !reached.contains(&id)
            {
                reached.push(id);
            }
        };
        for slot in &mut self.slots {
            if let Slot::Held { value, .. } = slot {
                visit(value, &mut reached);
            }
        }
        while let Some(&id) = reached.get(self.objects.len()) {
            let mut object = old.object(id).clone();
            object
                .parts
                .iter_mut()
                .chain([&mut object.metatable])
                .for_each(|part| visit(part, &mut reached));
            self.objects.push((id, Ok(object)));
        }
        // Whatever a real object holds has been allocated.
        self.facts.iter_mut().for_each(|fact| fact.content = old.resolve(fact.content));
    }
}

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn new_object(&mut self, kind: Kind<'gc>, parts: Vec<Val<'gc>>) -> Val<'gc> {
        self.objects_made += 1;
        self.state
            .objects
            .push((self.objects_made, Ok(Object { kind, parts, metatable: Val::NIL })));
        Val::Virtual(self.objects_made)
    }

    /// Between instructions, allocates the virtual objects if they have become many. Each way out
    /// has code for them all.
    pub(super) fn limit_objects(&mut self) {
        if self.state.objects.len() > 2 * MAX_VIRTUAL {
            self.state.tidy_objects();
            if self.state.objects.len() > MAX_VIRTUAL {
                self.allocate_all();
            }
        }
    }

    /// Allocates every virtual object that a slot leads to.
    pub(super) fn allocate_all(&mut self) {
        self.state.tidy_objects();
        while let Some(&(id, _)) = self.state.objects.first() {
            self.allocate(id);
            self.state.tidy_objects();
        }
    }

    /// Allocates a virtual object, with all that it holds. No collection can come before it is
    /// filled in, and a new object needs no barrier.
    pub(super) fn allocate(&mut self, id: usize) -> Val<'gc> {
        let Object { kind, parts, metatable } = self.state.object(id).clone();
        let allocation = match kind {
            Kind::Record { shape, capacity } => {
                Allocation::record(shape, capacity.saturating_sub(parts.len()))
            }
            Kind::Array => Allocation::array(parts.len()),
            Kind::Cell => Allocation::cell(),
            Kind::Closure(_, allocation) => allocation,
        };
        let address = self.bump(allocation);
        let object = self.object_at(address, kind.value_type());
        self.state
            .objects
            .iter_mut()
            .filter(|(known, _)| *known == id)
            .for_each(|(_, it)| *it = Err(object));
        self.note(object, Part::ClearFlags, Val::Word(u8::MAX.into()));
        match kind {
            Kind::Record { shape, .. } => {
                self.fill_table(object, address, metatable, None);
                self.note(object, Part::Shape, Val::Word(shape.to_bits()));
                for (slot, (field, name)) in parts.into_iter().zip(shape.names(self.cx)).enumerate()
                {
                    self.store_value(field, address, layout::TABLE_SIZE + 8 * slot as i32);
                    self.note(object, Part::Field(name), field);
                }
            }
            Kind::Array => self.fill_array(object, address, metatable, &parts, allocation.size),
            Kind::Cell => {
                self.store_value(parts[0], address, layout::CONTENT);
                self.note(object, Part::Content, parts[0]);
            }
            Kind::Closure(script, _) => self.fill_closure(address, script, &parts),
        }
        object
    }

    fn bump(&mut self, Allocation { size, run, header }: Allocation) -> ir::Value {
        let call = |this: &mut Self, routine| {
            let size = this.word(size as u64);
            this.call_routine(routine, &[size])
        };
        let address = if self.is_exiting {
            call(self, routine!(allocate))
        } else {
            let run = self.in_vm(run);
            let (cell, end) = (self.load(run, 0), self.load(run, 8));
            // If the run is empty, the routine replaces it without a look at it.
            let next = self.offset(cell, size as i64);
            self.store(next, run, 0);
            let has_room = self.ir.ins().icmp(IntCC::NotEqual, cell, end);
            self.unless_rare(has_room, cell, |this| call(this, routine!(refill)))
        };
        self.store_value(Val::Word(header), address, 0);
        address
    }

    /// The address of an object whose type has been established, or null for nil.
    pub(super) fn known_address(&mut self, value: Val<'gc>, kind: Type) -> ir::Value {
        if value == Val::NIL {
            return self.word(0);
        }
        let boxed = self.boxed(value);
        let value = if value.is_constant() { value } else { Val::Boxed(boxed) };
        self.learn(value, kind);
        self.address(value, kind).ok().expect("the type has been established")
    }

    fn fill_table(
        &mut self,
        table: Val<'gc>,
        address: ir::Value,
        metatable: Val<'gc>,
        items: Option<ir::Value>,
    ) {
        let [no_items, no_hash] = layout::empty_parts();
        let words = [
            (self.known_address(metatable, Type::Table), layout::METATABLE),
            (self.offset(address, layout::TABLE_SIZE.into()), layout::FIELDS),
            (items.unwrap_or_else(|| self.word(no_items)), layout::ITEMS),
            (self.word(no_hash), layout::HASH),
        ];
        words.into_iter().for_each(|(word, offset)| self.store(word, address, offset));
        self.note(table, Part::Metatable, metatable);
    }

    fn fill_array(
        &mut self,
        table: Val<'gc>,
        address: ir::Value,
        metatable: Val<'gc>,
        items: &[Val<'gc>],
        size: usize,
    ) {
        let first = layout::TABLE_SIZE - layout::CAPACITY;
        let (start, capacity) = (self.offset(address, first.into()), (size - first as usize) / 8);
        self.fill_table(table, address, metatable, Some(start));
        self.store_value(
            Val::Word((items.len() as u64) << 32 | capacity as u64),
            address,
            layout::TABLE_SIZE,
        );
        for index in 0..capacity {
            let item = items.get(index.wrapping_sub(1)).copied().unwrap_or(Val::NIL);
            self.store_value(item, address, first + 8 * index as i32);
        }
    }

    fn fill_closure(&mut self, address: ir::Value, script: Script<'gc>, cells: &[Val<'gc>]) {
        self.draft.assume_script(script);
        script.closure_counter().inspect(|counter| self.increment(*counter));
        self.store_value(Val::Word(script.address()), address, layout::CONTENT);
        for (index, cell) in cells.iter().enumerate() {
            let cell = self.known_address(*cell, Type::Cell);
            self.store(cell, address, layout::CONTENT + 8 + 8 * index as i32);
        }
    }
}
