//! One arm for each opcode.

use neyuki_compiler::bytecode::{Count, Op, Reg, Src, Target, Test};
use neyuki_vm::Dialect;

use super::objects::Kind;
use super::*;

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn translate_instruction(&mut self, op: Op) -> Reached {
        let result = match op {
            Op::Move { src, .. } => Some(self.operand(src)),
            Op::NewCell { src, .. } => {
                let value = self.operand(src);
                Some(self.new_object(Kind::Cell, vec![value]))
            }
            Op::GetCell { cell, .. } => {
                let cell = self.register(cell);
                Some(self.variable(cell)?)
            }
            Op::GetUpvalue { upvalue, .. } => Some(self.upvalue(upvalue)?),
            Op::SetCell { cell, src } => {
                let cell = self.register(cell);
                return self.set_variable(op, cell, src);
            }
            Op::SetUpvalue { upvalue, src } => {
                let cell = self.upvalue_cell(upvalue)?;
                return self.set_variable(op, cell, src);
            }
            Op::GetGlobal { .. }
            | Op::GetEnv { .. }
            | Op::GetIndex { .. }
            | Op::GetMethod { .. } => {
                let (object, key) = self.access(op)?;
                if let Some(seen) = self.overload() {
                    let dst = self.frame.script.function().writes(self.frame.index).next();
                    if let Op::GetMethod { func, .. } = op {
                        self.set(self.slot(func) + 2, object);
                    }
                    return self.overloaded_index(
                        dst.expect("it has a result"),
                        [object, key],
                        seen,
                    );
                }
                let value = self.index(
                    object,
                    key,
                    matches!(op, Op::GetGlobal { .. } | Op::GetEnv { .. }),
                )?;
                if let (Op::GetMethod { func, .. }, Some(_)) = (op, value) {
                    self.set(self.slot(func) + 2, object);
                }
                value
            }
            Op::SetGlobal { src, .. }
            | Op::SetEnv { src, .. }
            | Op::SetIndex { src, .. }
            | Op::InitIndex { src, .. } => {
                let ((object, key), value) = (self.access(op)?, self.operand(src));
                if let Some(seen) = self.overload() {
                    return self.overloaded_assignment([object, key, value], seen);
                }
                let is_spelled = !matches!(
                    op,
                    Op::SetIndex { key: Src::Reg(_), .. } | Op::InitIndex { key: Src::Reg(_), .. }
                );
                return if self.assign(object, key, value, is_spelled)? {
                    Ok(())
                } else {
                    self.interpret(op)
                };
            }
            Op::NewRecord { first, keys, .. } => self.new_record(first, keys),
            Op::NewArray { first, count, capacity, .. } => {
                self.new_array(first, count, capacity)?
            }
            Op::Binary { op: operator, dst, lhs, rhs } => {
                return self.binary(op, operator, dst, [lhs, rhs]);
            }
            Op::Unary { op: operator, dst, src } => return self.unary(op, operator, dst, src),
            Op::Not { src, .. } => {
                let value = self.register(src);
                let is_truthy = self.is_truthy(value);
                Some(self.is(is_truthy, false))
            }
            Op::Length { src, .. } => self.length(src)?,
            Op::Compare { comparison, expect, lhs, rhs, .. } => {
                self.compare(comparison, [lhs, rhs])?.map(|holds| self.is(holds, expect))
            }
            Op::Concat { first, count, .. } => self.concat(first, count),
            Op::Stringify { src, .. } => self.stringify(src)?,
            Op::Closure { child, .. } => {
                self.new_closure(self.frame.script.child(child.0 as usize))?
            }
            Op::Vararg { dst, count } => return self.vararg(op, dst, count),
            Op::Jump { to } => return Err(self.take_jump(to)),
            Op::JumpIf { test, expect, src, to } => return self.jump_if(test, expect, src, to),
            Op::JumpCompare { comparison, expect, lhs, rhs, to } => {
                match self.compare(comparison, [lhs, rhs])? {
                    Some(holds) => return self.jump_when(holds, expect, to, None),
                    None => None,
                }
            }
            Op::Call { func, args, results } => return self.call_instruction(func, args, results),
            Op::TailCall { func, args } => return self.tail_call(func, args),
            Op::Return { first, count } => return Err(self.return_list(first, count)),
            Op::ReturnOne { src } => {
                let value = self.operand(src);
                return Err(self.return_values(&[value]));
            }
            Op::ForPrep { state, exit } => return self.prepare_count(op, self.slot(state), exit),
            Op::ForLoop { state, body } => return self.count(op, self.slot(state), body),
            Op::IterPrep { state, call } => {
                return self.prepare_iteration(op, self.slot(state), call);
            }
            Op::IterCall { state, vars } => return self.iterate(op, self.slot(state), vars),
            Op::IterLoop { state, body } => return self.iterate_again(self.slot(state), body),
            Op::Close { .. } if self.failures() == 0 => {
                let thread = self.load_from_vm(layout::THREAD);
                let marked = self.load(thread, layout::TO_CLOSE);
                self.check_not(marked, "a value was to be closed");
                return Ok(());
            }
            // The interpreter runs whatever has no arm.
            _ => None,
        };
        match result.zip(self.frame.script.function().writes(self.frame.index).next()) {
            Some((value, dst)) => self.set(self.slot(dst), value),
            None => self.interpret(op)?,
        }
        Ok(())
    }

    /// Has the interpreter run the current instruction.
    pub(super) fn interpret(&mut self, op: Op) -> Reached {
        self.write_list_out();
        self.write_all_out();
        let (pc, base) = (
            self.word(self.frame.script.link(self.frame.index)),
            self.slot_address(self.frame.base),
        );
        let status = self.call_routine(routine!(step), &[pc, base]);
        self.pass_on_leave(status);
        let function = self.frame.script.function();
        // A loop's step may change the kind of its index, but leaves the limit and the step alone.
        let is_kept = |register: &Reg| matches!(op, Op::ForLoop { state, .. } if [1, 2].contains(&(register.0 - state.0)));
        for register in function.writes(self.frame.index).filter(|it| !is_kept(it)) {
            self.put(self.slot(register), Slot::Stored(Type::Any));
        }
        if !matches!(op, Op::Close { .. }) {
            self.state.open =
                if op.gives_open_list().is_some() { Open::Unknown } else { Open::None };
        }
        match op.jump_target() {
            Some(to) if !op.falls_through() => Err(self.take_jump(to)),
            Some(to) => {
                let jumps = self.test(IntCC::NotEqual, status, 0);
                self.jump_when(Val::Bool(jumps), true, to, None)
            }
            None => Ok(()),
        }
    }

    /// The object and the key of an instruction that indexes.
    fn access(&mut self, op: Op) -> Reached<(Val<'gc>, Val<'gc>)> {
        let (object, key) = match op {
            Op::GetGlobal { name, .. } | Op::SetGlobal { name, .. } => {
                (Val::Const(self.cx.existing_globals(Dialect::Neyuki).into()), Src::Const(name))
            }
            Op::GetEnv { env, name, .. } | Op::SetEnv { env, name, .. } => {
                (self.upvalue(env)?, Src::Const(name))
            }
            Op::GetMethod { object, name, .. } => (self.register(object), Src::Const(name)),
            Op::GetIndex { table, key, .. }
            | Op::SetIndex { table, key, .. }
            | Op::InitIndex { table, key, .. } => (self.register(table), key),
            _ => unreachable!("{op:?} does not index"),
        };
        Ok((object, self.operand(key)))
    }

    fn jump_if(&mut self, test: Test, expect: bool, src: Reg, to: Target) -> Reached {
        let value = self.register(src);
        let (holds, fact) = match test {
            Test::Truthy => (self.is_truthy(value), (true, Type::Present)),
            Test::Nil => (self.has_type(value, Type::Nil), (false, Type::Present)),
            Test::Table => (self.has_type(value, Type::Table), (true, Type::Table)),
        };
        self.jump_when(holds, expect, to, Some((value, fact)))
    }

    /// Jumps if `holds` is `expect`. A `fact` gives a value's type for when `holds` is so.
    pub(super) fn jump_when(
        &mut self,
        holds: Val<'gc>,
        expect: bool,
        to: Target,
        fact: Option<(Val<'gc>, (bool, Type))>,
    ) -> Reached {
        let learn = |this: &mut Self, outcome| {
            fact.filter(|(_, (when, _))| *when == outcome)
                .inspect(|(value, (_, kind))| this.learn(*value, *kind));
        };
        let jump = |this: &mut Self| {
            learn(this, expect);
            Ok(this.take_jump(to))
        };
        match self.is(holds, expect) {
            Val::Bool(jumps) if to.0 as usize <= self.frame.index => self.fork_inward(jumps, jump),
            Val::Bool(jumps) => self.fork(jumps, jump),
            jumps if jumps == Val::Const(Value::TRUE) => return Err(self.take_jump(to)),
            _ => {}
        }
        learn(self, !expect);
        Ok(())
    }

    /// The slots of a list that starts at `first`, if it is known where it ends.
    pub(super) fn list(&self, first: usize, count: Count) -> Option<Range<usize>> {
        match (count, self.state.open) {
            (Count::Fixed(count), _) => Some(first..first + usize::from(count)),
            (Count::Open, Open::Known { end, .. }) => Some(first..end),
            (Count::Open, _) => None,
        }
    }
}
