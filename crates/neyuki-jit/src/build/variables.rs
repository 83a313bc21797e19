//! Cells, upvalues and closures.

use neyuki_compiler::bytecode::{Capture, Op, Src, Upvalue};
use neyuki_vm::tier::layout::Allocation;

use super::objects::Kind;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// The cell behind an upvalue of the current frame.
    pub(super) fn upvalue_cell(&mut self, upvalue: Upvalue) -> Reached<Val<'gc>> {
        let (closure, index) = (self.get(self.frame.base - 2), usize::from(upvalue.0));
        let known = None
            .or_else(|| self.draft.upvalue(closure.constant()?, index).map(Val::Const))
            .or_else(|| Some(self.state.virtual_object(closure)?.parts[index]))
            .or_else(|| self.recall(closure, Part::Upvalue(index)));
        if let Some(cell) = known {
            return Ok(self.state.resolve(cell));
        }
        let address = self.address(closure, Type::Closure)?;
        let address = self.load(address, layout::CONTENT + 8 + 8 * index as i32);
        let cell = match self.frame.script.shared_variable(index).map(Val::Const) {
            Some(shared) => {
                let expected = self.known_address(shared, Type::Cell);
                let is_shared = self.ir.ins().icmp(IntCC::Equal, address, expected);
                self.trusting(Trust::Shared, |this| {
                    this.check(is_shared, "a variable was another")
                });
                shared
            }
            None => self.object_at(address, Type::Cell),
        };
        self.note(closure, Part::Upvalue(index), cell);
        Ok(cell)
    }

    pub(super) fn upvalue(&mut self, upvalue: Upvalue) -> Reached<Val<'gc>> {
        let cell = self.upvalue_cell(upvalue)?;
        let is_assigned = self.frame.script.function().upvalues[usize::from(upvalue.0)].is_assigned;
        match cell.constant().and_then(|cell| self.draft.assume_variable(cell, is_assigned)) {
            Some(value) => Ok(Val::Const(value)),
            None => self.variable(cell),
        }
    }

    /// The content of `cell`.
    pub(super) fn variable(&mut self, cell: Val<'gc>) -> Reached<Val<'gc>> {
        let held = self
            .state
            .virtual_object(cell)
            .filter(|it| it.kind == Kind::Cell)
            .map(|it| it.parts[0]);
        if let Some(value) = held.or_else(|| self.recall(cell, Part::Content)) {
            return Ok(self.state.resolve(value));
        }
        let address = self.address(cell, Type::Cell)?;
        let value = Val::Boxed(self.load(address, layout::CONTENT));
        self.note(cell, Part::Content, value);
        Ok(value)
    }

    pub(super) fn set_variable(&mut self, op: Op, cell: Val<'gc>, src: Src) -> Reached {
        let value = self.operand(src);
        if let Some(object) = self.state.virtual_object(cell).filter(|it| it.kind == Kind::Cell) {
            object.parts[0] = value;
            return Ok(());
        } else if self.failures() > 1 {
            return self.interpret(op);
        }
        let (address, stored) = (self.address(cell, Type::Cell)?, self.settled(value)?);
        self.expect_unflagged(cell, address, layout::WATCHED);
        self.barrier(cell, address, stored, routine!(set_variable));
        self.store_value(stored, address, layout::CONTENT);
        self.change(cell, Change::Content);
        self.note(cell, Part::Content, stored);
        Ok(())
    }

    pub(super) fn new_closure(&mut self, script: Script<'gc>) -> Reached<Option<Val<'gc>>> {
        let upvalues = &script.function().upvalues;
        let Some(allocation) = Allocation::closure(upvalues.len()) else { return Ok(None) };
        let mut cells = Vec::new();
        for upvalue in upvalues {
            let cell = match upvalue.from {
                Capture::Local(register) => self.register(register),
                Capture::Upvalue(outer) => self.upvalue_cell(outer)?,
            };
            self.expect(cell, Type::Cell)?;
            cells.push(cell);
        }
        Ok(Some(self.new_object(Kind::Closure(script, allocation), cells)))
    }
}
