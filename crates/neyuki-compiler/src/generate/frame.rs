//! The register stack, and the table that says what each register holds.

use super::Generator;
use crate::bytecode::{Reg, Role, Scope, Slot};

/// Leaves room below `u16::MAX` for the few registers that an instruction implies.
const MAX_REGISTERS: u16 = 65_000;
/// Counts the hidden state of loops too.
const MAX_LOCALS: u16 = 10_000;

#[derive(Default)]
pub(super) struct Frame {
    /// The variables in scope.
    pub level: Level,
    /// The first free register.
    top: u16,
    pub size: u16,
    pub slots: Vec<Slot>,
    /// The scope up to each of the lowest temporaries. Only a call needs temporaries in the table,
    /// so they enter it when one is emitted above them.
    described: Vec<Scope>,
    /// The temporaries that unfinished calls leave to the VM, ascending.
    gaps: Vec<Reg>,
}

/// The variables in scope at some point, which fill the lowest registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub scope: Scope,
    pub count: u16,
    pub duties: Duties,
}

/// Which scopes need an instruction when control leaves them: those that begin below a field.
#[derive(Clone, Copy, Default)]
pub(super) struct Duties {
    /// One past the highest register that is marked as to be closed.
    pub close: u16,
    /// One past the highest register that only Lua 5.4 would close, which shows as a line event.
    pub report: u16,
}

impl Duties {
    pub fn union(self, other: Self) -> Self {
        Self { close: self.close.max(other.close), report: self.report.max(other.report) }
    }
}

impl Frame {
    /// An empty frame with the memory of this one, whose slots have been taken.
    pub fn emptied(mut self) -> Self {
        self.described.clear();
        self.gaps.clear();
        Self { level: Level::default(), top: 0, size: 0, ..self }
    }

    /// Makes the frame reach `length` registers from `first` on.
    pub fn cover(&mut self, first: Reg, length: u16) {
        self.size = self.size.max(first.0 + length);
    }

    /// The scope of a call at `func`, in which the temporaries below are operands.
    pub fn scope_of_call(&mut self, func: Reg) -> Scope {
        let mut scope = self.described.last().copied().unwrap_or(self.level.scope);
        for register in (self.level.count + self.described.len() as u16..func.0).map(Reg) {
            if self.gaps.binary_search(&register).is_err() {
                scope = self.add_slot(register, Role::Operand, scope);
            }
            self.described.push(scope);
        }
        scope
    }

    /// For each variable declared since `level`, in order, whether it is a cell.
    pub fn cells_since(&self, level: Level) -> Vec<bool> {
        let slot = |scope: Scope| Some(&self.slots[scope.top()?]);
        let mut cells: Vec<_> = std::iter::successors(slot(self.level.scope), |it| slot(it.below))
            .take_while(|slot| slot.register.0 >= level.count)
            .map(|slot| matches!(slot.role, Role::Variable { cell_from: Some(_), .. }))
            .collect();
        cells.reverse();
        cells
    }

    fn add_slot(&mut self, register: Reg, role: Role, below: Scope) -> Scope {
        self.slots.push(Slot { register, role, below });
        Scope(self.slots.len() as u32)
    }
}

impl Generator<'_, '_> {
    /// The first free register.
    #[inline]
    pub(super) fn top(&self) -> Reg {
        Reg(self.frame.top)
    }

    /// The register that the next variable will get.
    #[inline]
    pub(super) fn next_local(&self) -> Reg {
        Reg(self.frame.level.count)
    }

    #[inline]
    pub(super) fn reserve(&mut self) -> Reg {
        self.reserve_many(1)
    }

    /// Takes the next `count` registers and gives the first.
    #[inline]
    pub(super) fn reserve_many(&mut self, count: usize) -> Reg {
        let first = self.top();
        if count > usize::from(MAX_REGISTERS - first.0) {
            self.pass_limit("registers", MAX_REGISTERS.into());
        } else {
            self.frame.top += count as u16;
            self.frame.size = self.frame.size.max(self.frame.top);
        }
        first
    }

    /// Takes the register between a function and its arguments.
    pub(super) fn reserve_gap(&mut self) {
        let gap = self.reserve();
        self.frame.gaps.push(gap);
    }

    /// Frees the temporaries from `first` on.
    #[inline]
    pub(super) fn free_from(&mut self, first: Reg) {
        let frame = &mut self.frame;
        frame.top = first.0.clamp(frame.level.count, MAX_REGISTERS);
        frame.described.truncate(usize::from(frame.top - frame.level.count));
        while frame.gaps.last().is_some_and(|gap| *gap >= first) {
            frame.gaps.pop();
        }
    }

    #[inline]
    pub(super) fn free_temporaries(&mut self) {
        self.free_from(self.next_local());
    }

    /// Brings the register [`next_local`](Self::next_local) into scope with what it holds.
    pub(super) fn declare(&mut self, role: Role) -> Reg {
        let register = self.next_local();
        if register.0 == MAX_LOCALS {
            self.pass_limit("local variables", MAX_LOCALS.into());
            return register;
        }
        if register == self.top() {
            self.reserve();
        }
        let frame = &mut self.frame;
        frame.level.count += 1;
        if matches!(role, Role::Variable { cell_from: Some(_), .. }) {
            frame.level.duties.report = frame.level.count;
        }
        frame.level.scope = frame.add_slot(register, role, frame.level.scope);
        frame.described.clear();
        register
    }

    /// Makes the variables of `level` the ones in scope, and gives the duties that held until now.
    pub(super) fn restore(&mut self, level: Level) -> Duties {
        let left = std::mem::replace(&mut self.frame.level, level);
        self.free_temporaries();
        left.duties
    }
}
