//! What is known at one point of the native code.

use neyuki_compiler::bytecode::{Reg, Src};

use super::objects::Object;
use super::*;

#[derive(Clone, Default)]
pub(super) struct State<'gc> {
    pub slots: Vec<Slot<'gc>>,
    /// What guards have shown.
    pub types: Vec<(ir::Value, Type)>,
    pub facts: Vec<facts::Fact<'gc>>,
    /// Whether the stack has been written out for a call since the last loop's header.
    pub has_called: bool,
    /// Whether this is a backward edge whose index is within the [`strips::Strip`].
    pub is_in_strip: bool,
    /// The virtual objects by id, or what each has become.
    pub objects: Vec<(usize, Result<Object<'gc>, Val<'gc>>)>,
    pub open: Open,
    /// Where a guard leaves, unless there has been a side effect since.
    pub checkpoint: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot<'gc> {
    /// Nothing will read it.
    Dead,
    /// The stack has it.
    Stored(Type),
    /// The native code has it, and perhaps the stack too.
    Held { value: Val<'gc>, is_stored: bool },
}

/// The list that one instruction gives to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Open {
    #[default]
    None,
    /// These slots.
    Known { first: usize, end: usize },
    /// On the stack, up to where the VM says.
    Unknown,
}

impl<'gc> State<'gc> {
    /// The value, or if it is a virtual object that has been allocated, that.
    pub fn resolve(&self, value: Val<'gc>) -> Val<'gc> {
        let Val::Virtual(id) = value else { return value };
        let allocated = self.objects.iter().find(|(known, _)| *known == id);
        allocated.and_then(|(_, object)| object.as_ref().err()).copied().unwrap_or(value)
    }

    pub fn slot(&self, index: usize) -> Slot<'gc> {
        self.slots.get(index).copied().unwrap_or(Slot::Dead)
    }
}

impl<'gc> Frame<'gc> {
    /// Drops the registers that nothing reads from the current instruction on.
    pub(super) fn forget_dead(&self, state: &mut State<'gc>) {
        let live = self.flow.live_at(self.index);
        let is_listed =
            |slot| matches!(state.open, Open::Known { first, end } if (first..end).contains(&slot));
        for slot in self.base..state.slots.len() {
            if !live.contains(slot - self.base) && !is_listed(slot) {
                state.slots[slot] = Slot::Dead;
            }
        }
        while state.slots.last() == Some(&Slot::Dead) {
            state.slots.pop();
        }
    }
}

impl<'gc> Builder<'_, 'gc> {
    /// The slot of a register of the current frame.
    pub(super) fn slot(&self, register: Reg) -> usize {
        self.frame.base + usize::from(register.0)
    }

    pub(super) fn slot_offset(slot: usize) -> i32 {
        8 * (slot as i32 - ROOT as i32)
    }

    pub(super) fn slot_address(&mut self, slot: usize) -> ir::Value {
        let base = self.base();
        self.offset(base, Self::slot_offset(slot).into())
    }

    pub(super) fn put(&mut self, slot: usize, content: Slot<'gc>) {
        if self.state.slots.len() <= slot {
            self.state.slots.resize(slot + 1, Slot::Dead);
        }
        self.state.slots[slot] = content;
        self.slots_used = self.slots_used.max(slot + 1);
    }

    pub(super) fn set(&mut self, slot: usize, value: Val<'gc>) {
        self.put(slot, Slot::Held { value, is_stored: false });
    }

    pub(super) fn get(&mut self, slot: usize) -> Val<'gc> {
        let value = match self.state.slot(slot) {
            Slot::Held { value, .. } => return self.state.resolve(value),
            Slot::Stored(Type::Nil) => Val::NIL,
            Slot::Stored(Type::Float) => {
                let place = self.slot_address(slot);
                Val::Float(self.load_float(place, 0))
            }
            _ => {
                let place = self.slot_address(slot);
                let boxed = self.load(place, 0);
                self.typed(boxed, self.slot_type(slot))
            }
        };
        self.put(slot, Slot::Held { value, is_stored: true });
        value
    }

    pub(super) fn get_all(&mut self, slots: Range<usize>) -> Vec<Val<'gc>> {
        slots.map(|slot| self.get(slot)).collect()
    }

    pub(super) fn register(&mut self, register: Reg) -> Val<'gc> {
        self.get(self.slot(register))
    }

    pub(super) fn operand(&mut self, src: Src) -> Val<'gc> {
        match src {
            Src::Reg(register) => self.register(register),
            Src::Const(index) => Val::Const(self.frame.script.constant(index)),
        }
    }

    pub(super) fn slot_type(&self, slot: usize) -> Type {
        match self.state.slot(slot) {
            Slot::Dead => Type::Any,
            Slot::Stored(kind) => kind,
            Slot::Held { value, .. } => self.type_of(value),
        }
    }

    /// Stores a value of any form.
    pub(super) fn store_value(&mut self, value: Val<'gc>, address: ir::Value, offset: i32) {
        let bits = self.storable(value);
        self.store(bits, address, offset);
    }

    fn storable(&mut self, value: Val<'gc>) -> ir::Value {
        if let Val::Float(float) = value { float } else { self.boxed(value) }
    }

    /// Writes a slot to the stack, and from then on knows it only there, unless it is a constant.
    pub(super) fn write_out(&mut self, slot: usize) {
        let Slot::Held { value, is_stored } = self.state.slot(slot) else { return };
        if !is_stored {
            let (bits, place) = (self.storable(value), self.slot_address(slot));
            self.store(bits, place, 0);
            // The checkpoint may rely on what the stack held.
            self.state.checkpoint = None;
        }
        let kind = self.type_of(value);
        self.put(
            slot,
            if value.is_constant() {
                Slot::Held { value, is_stored: true }
            } else {
                Slot::Stored(kind)
            },
        );
    }

    /// Makes the stack what the interpreter would have, and forgets all that a call could change.
    pub(super) fn write_all_out(&mut self) {
        (0..self.state.slots.len()).for_each(|slot| self.write_out(slot));
        self.state.facts.clear();
        (self.state.has_called, self.state.checkpoint) = (true, None);
    }

    /// Puts an open list on the stack, and tells the VM where it ends.
    pub(super) fn write_list_out(&mut self) {
        if let Open::Known { first, end } = self.state.open {
            (first..end).for_each(|slot| self.write_out(slot));
            let top = self.slot_address(end);
            self.store_in_vm(top, layout::TOP);
            (self.state.open, self.state.checkpoint) = (Open::Unknown, None);
        }
    }
}
