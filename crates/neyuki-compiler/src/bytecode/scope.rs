//! What each register holds at each instruction.
//!
//! Registers are used as a stack, so the ones in use at an instruction form a list that shares its
//! tail with its neighbours' lists. Each [`Slot`] links to the one below it, and an instruction
//! names only the topmost. The table is thus linear in the size of the source, and a query takes
//! time in proportion to its answer.

use std::iter;
use std::sync::Arc;

use super::{Function, Reg};

/// A variable in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local<'a> {
    /// Its name; `(for state)` if it is hidden, and `(temporary)` if the function was stripped.
    pub name: &'a str,
    /// Where it lives.
    pub register: Reg,
    /// Whether the register holds a cell, with the value inside.
    pub is_cell: bool,
    /// Whether it is the state of a loop or a `match`, which the source cannot name.
    pub is_hidden: bool,
}

/// Which registers count besides the named variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visible {
    /// The hidden state of loops.
    pub state: bool,
    /// The operands that wait for a call.
    pub operands: bool,
}

impl Visible {
    /// No others.
    pub const NAMED: Self = Self { state: false, operands: false };
}

impl Function {
    /// Fills `list` with the `visible` registers in use at an instruction, from the lowest, each
    /// with its name. An operand has none.
    pub fn list_registers<'a>(
        &'a self,
        pc: usize,
        visible: Visible,
        list: &mut Vec<(Option<&'a str>, Reg)>,
    ) {
        let slots = self.slots_downward(pc).filter(|slot| match slot.role {
            Role::Variable { .. } => true,
            Role::State => visible.state,
            Role::Operand => visible.operands,
            Role::Internal => false,
        });
        list.clear();
        list.extend(slots.map(|slot| (slot.local(pc).map(|local| local.name), slot.register)));
        list.reverse();
    }

    /// The variables in scope just before an instruction runs, in order of declaration.
    pub fn locals_at(&self, pc: usize) -> impl DoubleEndedIterator<Item = Local<'_>> {
        self.slots_upward(pc).filter_map(move |slot| slot.local(pc))
    }

    /// For a call, the operands already computed for the statement in progress, left to right.
    /// The call's own function and arguments are not among them, and none is a cell.
    pub fn operands_at(&self, pc: usize) -> impl DoubleEndedIterator<Item = Reg> {
        self.slots_upward(pc).filter(|slot| slot.role == Role::Operand).map(|slot| slot.register)
    }

    /// For a `Call`, `TailCall` or `IterCall`, each register below the call's own that holds
    /// something still needed, from the highest down.
    pub fn live_at(&self, pc: usize) -> impl Iterator<Item = Reg> {
        self.slots_downward(pc).map(|slot| slot.register)
    }

    pub(super) fn local_in(&self, pc: usize, register: Reg) -> Option<Local<'_>> {
        self.slots_downward(pc).find(|slot| slot.register == register)?.local(pc)
    }

    fn slots_downward(&self, pc: usize) -> impl Iterator<Item = &Slot> {
        let slot = |scope: Scope| Some(&self.debug.slots[scope.top()?]);
        iter::successors(slot(self.debug.sites[pc].scope), move |above| slot(above.below))
    }

    fn slots_upward(&self, pc: usize) -> impl DoubleEndedIterator<Item = &Slot> {
        self.slots_downward(pc).collect::<Vec<_>>().into_iter().rev()
    }
}

/// A list of slots, named by the number of its topmost, counted from 1. The empty list is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope(pub u32);

impl Scope {
    /// The index of the topmost slot.
    pub fn top(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// One use of a register.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub register: Reg,
    pub role: Role,
    /// The slots below, which come earlier in the table and have lower registers.
    pub below: Scope,
}

impl Slot {
    fn local(&self, pc: usize) -> Option<Local<'_>> {
        let (name, is_cell, is_hidden) = match &self.role {
            Role::Variable { name, cell_from } => {
                (&**name, cell_from.is_some_and(|first| pc >= first as usize), false)
            }
            Role::State => ("(for state)", false, true),
            Role::Operand | Role::Internal => return None,
        };
        Some(Local { name, register: self.register, is_cell, is_hidden })
    }
}

/// What a register is used for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// A named variable. A captured one is a cell from the instruction `cell_from` on.
    Variable { name: Arc<str>, cell_from: Option<u32> },
    /// The hidden state of a loop or a `match`.
    State,
    /// A value that waits for a call to return.
    Operand,
    /// Something that is needed but never shown.
    Internal,
}
