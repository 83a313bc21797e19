//! Loop headers. A header relies on nothing but its own parameters and the stack, so that the
//! interpreter can enter there, and any edge can be brought to agree with it.

use neyuki_compiler::bytecode::Op;
use neyuki_vm::native::Intrinsic;

use super::merge::Carrier;
use super::*;

/// How many functions are searched for a yield.
const MAX_SURVEYED: usize = 64;

/// What earlier passes have found a loop's registers to hold, by header and slot.
#[derive(Default)]
pub(super) struct Hints {
    types: HashMap<(usize, usize), Type>,
    has_changed: bool,
}

#[derive(Clone)]
pub(super) struct Header<'gc> {
    block: Block,
    places: Vec<(usize, Place<'gc>)>,
}

/// Where a header has a slot's value.
#[derive(Clone, Copy)]
enum Place<'gc> {
    /// It is this constant, and on the stack.
    Constant(Val<'gc>),
    Stored(Type),
    Parameter(Type),
    /// It equals a parameter, as a numeric loop's variable equals its index.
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
        let header = Header { block: self.block(), places };
        let mut state = State { open: self.state.open, ..State::default() };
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
        self.conform(&header, true).ok();

        let Frame { script, flow, index, .. } = &self.frame;
        if script.progress().is_none_or(|progress| *index >= flow.outermost_start(progress)) {
            self.add_entry(&header, state.open).ok();
        }

        self.switch_to(header.block);
        self.state = state;
        self.frame.headers.insert(self.frame.index, header);
        Ok(())
    }

    fn add_entry(&mut self, header: &Header<'gc>, open: Open) -> Reached {
        let entry = self.block();
        self.entries.push(entry);
        self.draft.add_entry(self.frame.index);
        self.switch_to(entry);
        self.enter_root_frame();
        self.state.open = open;
        self.come_to(self.frame.index)?;
        self.checkpoint();
        self.specialise_closure()?;
        self.conform(header, false)
    }

    /// Whether `script` has yielded, itself or in a function that it has been seen to call.
    pub(super) fn yields(&mut self, script: Script<'gc>) -> bool {
        if let Some(known) = self.yielders.get(&script.id()) {
            return *known;
        } else if self.yielders.len() == MAX_SURVEYED || !script.is_compilable() {
            return false;
        }
        self.yielders.insert(script.id(), false);
        let yields = (0..script.function().code.len()).any(|index| self.yields_at(script, index));
        self.yielders.insert(script.id(), yields);
        yields
    }

    fn yields_at(&mut self, script: Script<'gc>, index: usize) -> bool {
        matches!(script.function().code[index], Op::Call { .. } | Op::TailCall { .. }) && {
            let feedback = script.feedback(self.cx, index);
            feedback.intrinsic == Some(Intrinsic::Yield)
                || feedback.callee.is_some_and(|it| self.yields(it))
        }
    }

    /// Whether a coroutine is likely to be resumed at the current instruction, which is no header.
    pub(super) fn follows_switch(&mut self) -> bool {
        let (script, index) = (self.frame.script, self.frame.index);
        self.callers.is_empty()
            && index > 0
            && self.frame.flow.loop_at(index).is_none()
            && self.yields(script)
            && self.yields_at(script, index - 1)
    }

    /// Makes the current instruction an entry: a header that no backward edge leads to.
    pub(super) fn start_reentry(&mut self) -> Reached {
        self.write_list_out();
        if let Some(header) = self.frame.headers.get(&self.frame.index).cloned() {
            return self.conform(&header, true).and(Err(Ended));
        }
        self.start_loop()?;
        self.state.has_called = true;
        Ok(())
    }

    /// Ends the current path with a backward edge to the current instruction.
    pub(super) fn repeat_loop(&mut self) -> Reached {
        self.frame.forget_dead(&mut self.state);
        self.renew_checkpoint();
        let Some(header) = self.frame.headers.get(&self.frame.index).cloned() else {
            return Err(self.exit("a loop ran for the first time"));
        };
        self.tick(1);
        self.conform(&header, true)
    }

    /// Ends the current path if the current instruction's header must be wider to suit it.
    pub(super) fn suit_header(&mut self) -> Reached {
        let places = self.frame.headers[&self.frame.index].places.clone();
        self.widen_all(&places)
    }

    fn place_for(&self, slot: usize) -> Place<'gc> {
        let (script, index) = (self.frame.script, self.frame.index);
        let hint = self.hints.types.get(&(index, slot)).copied();
        let assigned = self.frame.flow.loop_at(index).unwrap_or_default();
        let is_assigned = slot >= ROOT && assigned.contains(slot - ROOT);
        let is_trusted = slot < ROOT || script.failures(index, Trust::Entry) == 0;
        let kind = match hint.unwrap_or(self.slot_type(slot)) {
            _ if !is_trusted => Type::Any,
            Type::Present | Type::Nil => Type::Any,
            kind if is_assigned && !kind.is_number() => Type::Any,
            kind => kind,
        };
        let follows_index = match index.checked_sub(1).map(|before| script.function().code[before])
        {
            Some(Op::ForPrep { state, .. }) => {
                // An inner loop may share this header, and leave the index on the stack.
                slot == self.slot(state) + 3
                    && self.state.slot(slot - 3) != Slot::Dead
                    && assigned.contains(state.0.into())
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
    fn conform(&mut self, header: &Header<'gc>, may_widen: bool) -> Reached {
        self.checkpoint();
        let mut arguments = Vec::new();
        if may_widen {
            self.widen_all(&header.places)?;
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
            Ok(())
        })?;
        for &(slot, place) in &header.places {
            if let Place::Constant(_) | Place::Stored(_) = place {
                self.write_out(slot);
            }
        }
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

    fn widen_all(&mut self, places: &[(usize, Place<'gc>)]) -> Reached {
        if places.iter().filter(|(slot, place)| self.widen(*slot, *place)).count() == 0 {
            return Ok(());
        }
        self.checkpoint();
        Err(self.exit("this pass is discarded"))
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
