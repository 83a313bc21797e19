//! Loop headers. A header relies on nothing but its own parameters and the stack, so that the
//! interpreter can enter there, and any edge can be brought to agree with it.

use foldhash::HashSet;
use neyuki_compiler::bytecode::Op;

use super::merge::Carrier;
use super::state::Part;
use super::*;

/// A tight loop charges its steps this many at a time, as each charge waits for the one before.
const BATCH: u64 = 64;

/// What earlier passes have found a loop's registers to hold, by header and slot.
#[derive(Default)]
pub(super) struct Hints {
    types: HashMap<(usize, usize), Type>,
    /// The types that tight loops need in the registers that they do not assign.
    needs: HashMap<(usize, usize), Type>,
    /// Those of these registers that hold tables without a metatable.
    plain_tables: HashSet<(usize, usize)>,
    has_changed: bool,
}

#[derive(Clone)]
pub(super) struct Header<'gc> {
    block: Block,
    places: Vec<(usize, Place<'gc>)>,
    plain_tables: Vec<usize>,
    /// In a tight loop, the last parameter: the iterations left before the countdown is charged.
    batch: Option<ir::Value>,
}

/// Where a header has a slot's value.
#[derive(Clone, Copy)]
enum Place<'gc> {
    /// It is this constant, and on the stack.
    Constant(Val<'gc>),
    Stored(Type),
    Parameter(Type),
    /// It equals another slot, as a numeric loop's variable equals its index.
    SameAs(usize),
}

impl Hints {
    /// Whether the last pass must be repeated.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }
}

impl<'gc> Builder<'_, 'gc> {
    /// Makes the current instruction a loop's header, and an entry.
    pub(super) fn start_loop(&mut self) -> Reached {
        let live = (0..self.state.slots.len()).filter(|slot| self.state.slot(*slot) != Slot::Dead);
        let places = live.map(|slot| (slot, self.place_for(slot))).collect();
        let mut header =
            Header { block: self.block(), places, plain_tables: Vec::new(), batch: None };
        header.plain_tables = self.plain_tables(&header);
        let mut state = State::default();
        for &(slot, place) in &header.places {
            state.slots.resize(slot, Slot::Dead);
            state.slots.push(match place {
                Place::Constant(value) => Slot::Held { value, is_stored: true },
                Place::Stored(kind) => Slot::Stored(kind),
                Place::Parameter(kind) => Slot::Held {
                    value: self.carried(header.block, Carrier::of(kind)),
                    is_stored: false,
                },
                Place::SameAs(other) => state.slot(other),
            });
        }
        if self.frame.flow.is_tight(self.frame.index) {
            header.batch = Some(self.ir.func.dfg.append_block_param(header.block, I64));
        }
        let fresh = |this: &mut Self| header.batch.map(|_| this.word(BATCH));
        let batch = fresh(self);
        self.conform(&header, true, batch).ok();

        let entry = self.block();
        self.entries.push(entry);
        self.draft.add_entry(self.frame.index);
        self.switch_to(entry);
        self.enter_root_frame();
        self.checkpoint();
        let batch = fresh(self);
        self.specialise_closure().and_then(|()| self.conform(&header, false, batch)).ok();

        self.switch_to(header.block);
        self.state = state;
        for &slot in &header.plain_tables {
            let table = self.get(slot);
            self.state.note(table, Part::Metatable, Val::NIL);
        }
        self.frame.headers.insert(self.frame.index, header);
        Ok(())
    }

    /// Ends the current path with a backward edge to the current instruction.
    pub(super) fn repeat_loop(&mut self) -> Reached {
        self.frame.forget_dead(&mut self.state);
        self.checkpoint();
        let Some(header) = self.frame.headers.get(&self.frame.index).cloned() else {
            return Err(self.exit("a loop ran for the first time"));
        };
        let Some(batch) = header.batch else {
            self.tick(1);
            return self.conform(&header, true, None);
        };
        let left = self.offset(batch, -1);
        let left = self.unless_rare(left, left, |this| {
            this.tick(BATCH);
            this.word(BATCH)
        });
        self.conform(&header, true, Some(left))
    }

    /// The header and slot of `value`, if it is a register that the tight loop around the current
    /// instruction leaves alone. The next pass can check such a one once, on the way in.
    fn invariant(&self, value: Val<'gc>) -> Option<(usize, usize)> {
        let index = self.frame.flow.tight_loop_around(self.frame.index)?;
        let is_source = |(slot, place): &&(usize, Place)| {
            matches!(place, Place::Stored(_))
                && self.state.slot(*slot) == Slot::Held { value, is_stored: true }
        };
        let (slot, _) = self.frame.headers.get(&index)?.places.iter().find(is_source)?;
        (self.frame.script.failures(index, Trust::Entry) == 0).then_some((index, *slot))
    }

    /// Notes that a guard wants `value` to be of type `kind`.
    pub(super) fn hoist(&mut self, value: Val<'gc>, kind: Type) {
        if let Some(key) = self.invariant(value) {
            self.hints.has_changed |= self.hints.needs.insert(key, kind).is_none();
        }
    }

    /// Guards that `table` has no metatable.
    pub(super) fn expect_plain(&mut self, table: Val<'gc>) -> Reached {
        if let Some(key) = self.invariant(table) {
            self.hints.has_changed |= self.hints.plain_tables.insert(key);
        }
        self.expect_metatable(table, None)
    }

    /// The slots that `header` knows to hold tables without a metatable.
    fn plain_tables(&self, header: &Header<'gc>) -> Vec<usize> {
        let is_plain = |(slot, place): &&(usize, Place)| {
            matches!(place, Place::Stored(Type::Table))
                && self.hints.plain_tables.contains(&(self.frame.index, *slot))
        };
        header.places.iter().filter(is_plain).map(|(slot, _)| *slot).collect()
    }

    fn place_for(&self, slot: usize) -> Place<'gc> {
        let (script, index) = (self.frame.script, self.frame.index);
        let hint = self.hints.types.get(&(index, slot)).copied();
        let is_assigned = slot >= ROOT
            && self.frame.flow.loop_at(index).is_some_and(|it| it.contains(slot - ROOT));
        let is_trusted = slot < ROOT || script.failures(index, Trust::Entry) == 0;
        let kind = match hint
            .or(self.hints.needs.get(&(index, slot)).copied())
            .unwrap_or(self.slot_type(slot))
        {
            _ if !is_trusted => Type::Any,
            Type::Present | Type::Nil => Type::Any,
            kind if is_assigned && !kind.is_number() => Type::Any,
            kind => kind,
        };
        let follows_index = match index.checked_sub(1).map(|before| script.function().code[before])
        {
            Some(Op::ForPrep { state, .. }) => {
                slot == self.slot(state) + 3 && self.state.slot(slot - 3) != Slot::Dead
            }
            _ => false,
        };
        match self.state.slot(slot) {
            _ if follows_index
                && hint.is_none()
                && is_trusted
                && self.slot_type(slot) == Type::Small =>
            {
                Place::SameAs(slot - 3)
            }
            _ if is_assigned || hint.is_some() && slot >= ROOT => Place::Parameter(kind),
            Slot::Held { value, .. } if value.is_constant() && is_trusted && hint.is_none() => {
                Place::Constant(value)
            }
            _ => Place::Stored(kind),
        }
    }

    /// Ends the current path by bringing its state to that of `header`. What is known to disagree
    /// widens the header for the next pass, if this path `may_widen` it; the rest is guarded.
    fn conform(
        &mut self,
        header: &Header<'gc>,
        may_widen: bool,
        batch: Option<ir::Value>,
    ) -> Reached {
        self.checkpoint();
        let mut arguments = Vec::new();
        let disagreeing =
            header.places.iter().filter(|(slot, place)| may_widen && self.widen(*slot, *place));
        if disagreeing.count() > 0 {
            return Err(self.exit("this pass is discarded"));
        }
        self.trusting(Trust::Entry, |this| {
            for &(slot, place) in &header.places {
                match place {
                    Place::Constant(constant) => this.expect_constant_in(slot, constant)?,
                    Place::Stored(kind) if this.slot_type(slot).is_within(kind) => {}
                    Place::Stored(kind) => this.expect_in(slot, kind)?,
                    Place::Parameter(kind) => {
                        let value = this.get(slot);
                        arguments.push(this.carry(value, Carrier::of(kind))?);
                    }
                    Place::SameAs(other) => {
                        let (value, expected) = (this.get(slot), this.get(other));
                        this.expect_constant(value, expected)?;
                    }
                }
            }
            header.plain_tables.iter().try_for_each(|&slot| {
                let table = this.get(slot);
                this.expect_metatable(table, None)
            })
        })?;
        for &(slot, place) in &header.places {
            if let Place::Constant(_) | Place::Stored(_) = place {
                self.write_out(slot);
            }
        }
        arguments.extend(batch);
        self.jump(header.block, &arguments);
        Ok(())
    }

    fn expect_in(&mut self, slot: usize, kind: Type) -> Reached {
        let value = self.get(slot);
        if kind == Type::Integer {
            self.integer(value, true).map(drop)
        } else {
            self.expect(value, kind)
        }
    }

    /// Records a wider type for `slot` if its value is known not to suit `place`. A number that a
    /// backward edge brings also narrows a place about which nothing was known.
    fn widen(&mut self, slot: usize, place: Place<'gc>) -> bool {
        let (key, actual) = ((self.frame.index, slot), self.slot_type(slot));
        let held = |slot| {
            if let Slot::Held { value, .. } = self.state.slot(slot) { Some(value) } else { None }
        };
        let is_first_guess = !self.hints.types.contains_key(&key)
            && self.frame.headers.contains_key(&key.0)
            && self.frame.script.failures(key.0, Trust::Entry) == 0;
        let hint = match place {
            Place::Constant(constant) if held(slot) != Some(constant) => {
                self.type_of(constant).join(actual)
            }
            Place::SameAs(other) if held(slot).is_none() || held(slot) != held(other) => {
                Type::Small.join(actual)
            }
            Place::Parameter(Type::Any) if actual.is_number() && is_first_guess => actual,
            Place::Parameter(kind) | Place::Stored(kind)
                if actual.is_known() && !actual.is_within(kind) =>
            {
                kind.join(actual)
            }
            Place::Stored(kind) if !actual.is_within(kind) && !kind.is_number() => Type::Any,
            _ => return false,
        };
        self.hints.types.insert(key, hint);
        self.hints.has_changed = true;
        true
    }
}
