//! Metamethods that are functions. They are called, or inlined, in a frame above the current one.

use neyuki_compiler::bytecode::{Count, Op, Reg};
use neyuki_vm::tier::{Kinds, Overload};
use neyuki_vm::{Metamethod, Table};

use super::calls::{Call, Guess};
use super::*;

type Seen<'gc> = Overload<Script<'gc>>;

impl<'gc> Builder<'_, 'gc> {
    /// The metamethod that the current instruction is expected to call.
    pub(super) fn overload(&self) -> Option<Seen<'gc>> {
        self.feedback().overload.filter(|_| self.failures() == 0)
    }

    /// Guards that the metatable of `object` has a closure of the function that was `seen`.
    fn expect_overload(
        &mut self,
        object: Val<'gc>,
        seen: Seen<'gc>,
    ) -> Reached<(Val<'gc>, Guess<'gc>)> {
        const REASON: &str = "a table had another metamethod";
        let table = self.address(object, Type::Table)?;
        let metatable = self.load(table, layout::METATABLE);
        self.check(metatable, REASON);
        let function = if let Some((shape, slot)) = seen.place {
            let actual = self.load_u32(metatable, layout::SHAPE);
            let is_alike = self.test(IntCC::Equal, actual, shape.to_bits());
            self.check(is_alike, REASON);
            let fields = self.load(metatable, layout::FIELDS);
            self.load(fields, 8 * slot as i32)
        } else {
            let number = self.word(seen.metamethod as u64);
            self.call_routine(routine!(metamethod), &[metatable, number])
        };
        let (slot, guess) = (self.floor(), Guess::Function(seen.function));
        self.set(slot, Val::Boxed(function));
        self.confirm(slot, guess)?;
        Ok((self.take_floor(), guess))
    }

    /// The first slot above the current frame's registers.
    fn floor(&self) -> usize {
        self.frame.base + usize::from(self.frame.script.function().frame_size)
    }

    fn take_floor(&mut self) -> Val<'gc> {
        let (value, floor) = (self.get(self.floor()), self.floor());
        self.state.slots.truncate(floor);
        value
    }

    /// Calls a metamethod. Its result goes to `dst`, or else to the floor.
    fn call_metamethod(
        &mut self,
        (function, guess): (Val<'gc>, Guess<'gc>),
        arguments: &[Val<'gc>],
        dst: Option<Reg>,
    ) -> Reached {
        self.tick_for_metamethod(guess);
        let (floor, pc) = (self.floor(), Val::Word(self.frame.script.link(self.frame.index)));
        let (base, link) = (
            floor + layout::FIXED_HEADER,
            dst.map_or(layout::metamethod_link(), |_| layout::result_link()),
        );
        self.set_header(base, self.frame.base, pc, function, link);
        arguments.iter().zip(base..).for_each(|(argument, slot)| self.set(slot, *argument));
        let first = dst.map_or(floor, |dst| self.slot(dst));
        let delivery = Delivery::To(self.destination(first, floor, Count::Fixed(1)));
        self.call(Call { base, count: Some(arguments.len()), delivery }, guess)
    }

    /// Metamethods can recurse through a function that has no calls, and so no safepoint at its start.
    fn tick_for_metamethod(&mut self, guess: Guess<'gc>) {
        let is_leaf = matches!(guess, Guess::Function(script)
            if self.inlinable(script).is_some_and(|flow| !flow.has_calls()));
        if !is_leaf && !self.callers.first().unwrap_or(&self.frame).flow.has_calls() {
            self.tick(1);
        }
    }

    /// Goes on after `then` where `condition` holds, and after `otherwise` where not.
    fn either(
        &mut self,
        condition: Val<'gc>,
        then: impl FnOnce(&mut Self) -> Reached,
        otherwise: impl FnOnce(&mut Self) -> Reached,
    ) -> Reached {
        let (condition, mut edges) = (self.condition(condition), Vec::new());
        self.fork(condition, |this| then(this).map(|()| edges.push(this.edge())).and(Ok(Ended)));
        edges.extend(otherwise(self).ok().map(|()| self.edge()));
        self.merge(edges)
    }

    /// Turns the call of the table in slot `first` into one of its `__call`.
    pub(super) fn call_object(
        &mut self,
        first: usize,
        count: usize,
        seen: Seen<'gc>,
    ) -> Reached<Guess<'gc>> {
        let (object, arguments) = (self.get(first), self.get_all(first + 2..first + 2 + count));
        let (function, guess) = self.expect_overload(object, seen)?;
        self.set(first, function);
        [object]
            .iter()
            .chain(&arguments)
            .zip(first + 2..)
            .for_each(|(it, slot)| self.set(slot, *it));
        Ok(guess)
    }

    /// `dst = object[key]`, through `__index` if the key is absent.
    pub(super) fn overloaded_index(
        &mut self,
        dst: Reg,
        [object, key]: [Val<'gc>; 2],
        seen: Seen<'gc>,
    ) -> Reached {
        let raw = self.raw_index(object, key)?;
        let is_present = self.has_type(raw, Type::Present);
        let found = |this: &mut Self| {
            this.set(this.slot(dst), raw);
            Ok(())
        };
        self.either(is_present, found, |this| {
            let function = this.expect_overload(object, seen)?;
            this.call_metamethod(function, &[object, key], Some(dst))
        })
    }

    /// `object[key] = value`, through `__newindex` if the key is absent.
    pub(super) fn overloaded_assignment(
        &mut self,
        operands: [Val<'gc>; 3],
        seen: Seen<'gc>,
    ) -> Reached {
        let [object, key, value] = operands;
        let raw = self.raw_index(object, key)?;
        let is_present = self.has_type(raw, Type::Present);
        let overwrite = |this: &mut Self| {
            let (table, value) = (this.address(object, Type::Table)?, this.settled(value)?);
            this.store_any_key(object, table, [key, value], false);
            Ok(())
        };
        self.either(is_present, overwrite, |this| {
            let table = this.address(object, Type::Table)?;
            this.expect_unflagged(object, table, layout::FROZEN);
            let function = this.expect_overload(object, seen)?;
            this.call_metamethod(function, &operands, None)?;
            this.take_floor();
            Ok(())
        })
    }

    /// Whether a comparison holds that a metamethod decides for tables.
    pub(super) fn overloaded_comparison(
        &mut self,
        operands: [Val<'gc>; 2],
        seen: Seen<'gc>,
    ) -> Reached<Val<'gc>> {
        let ask = |this: &mut Self| {
            let function = this.expect_overload(operands[0], seen)?;
            this.call_metamethod(function, &operands, None)
        };
        if seen.metamethod == Metamethod::Eq {
            let [lhs, rhs] = operands.map(|operand| self.boxed(operand));
            let [left, right] = [lhs, rhs].map(|operand| self.is_type(operand, Type::Table));
            let (are_tables, differ) =
                (self.ir.ins().band(left, right), self.ir.ins().icmp(IntCC::NotEqual, lhs, rhs));
            let asks = Val::Bool(self.ir.ins().band(are_tables, differ));
            self.either(asks, ask, |this| {
                let is_equal = this.are_equal([lhs, rhs]);
                this.set(this.floor(), Val::Bool(is_equal));
                Ok(())
            })?;
        } else {
            ask(self)?;
        }
        let answer = self.take_floor();
        Ok(self.is_truthy(answer))
    }

    /// An operator that calls `metamethod`, if that is one that the interpreter has seen.
    pub(super) fn overloaded(
        &mut self,
        op: Op,
        metamethod: Option<Metamethod>,
        dst: Reg,
        operands: [Val<'gc>; 2],
        kinds: [Kinds; 2],
    ) -> Reached {
        let has_numbers = kinds.map(|kinds| kinds.integer || kinds.float);
        let side = usize::from(has_numbers[0]);
        let has_plain_numbers =
            self.draft.shared_metatable(self.frame.script.dialect(), 0.into()).is_none();
        let is_clear = !has_numbers[side] && (side == 0 || !kinds[0].other && has_plain_numbers);
        let Some(metamethod) = metamethod.filter(|_| is_clear && self.failures() < 2) else {
            return self.interpret(op);
        };
        if side == 1 {
            self.as_float(operands[0], kinds[0])?;
        }
        let function = match self.assumed_operator(operands[side], side, metamethod) {
            Some((metatable, function)) => {
                self.expect_metatable(operands[side], Some(metatable))?;
                match self.known_function(function) {
                    Guess::Intrinsic(_) => (function, Guess::Anything),
                    guess => (function, guess),
                }
            }
            None => match self.feedback().overload {
                Some(seen) => self.expect_overload(operands[side], seen)?,
                None => return self.interpret(op),
            },
        };
        self.call_metamethod(function, &operands, Some(dst))
    }

    /// The one metatable that the operand on `side` has had, and its `metamethod`.
    fn assumed_operator(
        &mut self,
        operand: Val<'gc>,
        side: usize,
        metamethod: Metamethod,
    ) -> Option<(Table<'gc>, Val<'gc>)> {
        let seen: Vec<_> =
            self.feedback().cases.into_iter().filter(|case| case.slot == Some(side)).collect();
        let known = self.known_metatable(operand).and_then(Val::constant).and_then(Value::as_table);
        let metatable = known.or_else(|| match seen[..] {
            [only] if self.failures() == 0 => only.inherited?.0.table(),
            _ => None,
        })?;
        let function = self.draft.assume_metamethod(metatable, metamethod)?;
        function.is_function().then_some((metatable, Val::Const(function)))
    }
}
