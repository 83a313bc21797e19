//! Calls: inlined, to other native code, or through the VM.

use neyuki_compiler::bytecode::{Count, Op, Reg};
use neyuki_vm::native::Intrinsic;
use neyuki_vm::tier::Form;

use super::objects::Kind;
use super::returns::Destination;
use super::*;

/// Inlining stops once this many instructions have been translated, but for tiny functions.
const INLINE_BUDGET: usize = 260;
const MAX_INLINED: usize = 48;
const TINY: usize = 10;
const MAX_DEPTH: usize = 6;

/// What the interpreter has seen a call reach.
#[derive(Clone, Copy)]
pub(super) enum Guess<'gc> {
    Function(Script<'gc>),
    Closures,
    Intrinsic(Intrinsic),
    Anything,
}

/// A call whose function and link are in place.
#[derive(Clone, Copy)]
pub(super) struct Call<'gc> {
    /// The slot of the first argument.
    pub base: usize,
    /// The number of arguments, if it is known.
    pub count: Option<usize>,
    pub delivery: Delivery<'gc>,
}

impl<'gc> Builder<'_, 'gc> {
    fn guess(&self, function: Val<'gc>) -> Guess<'gc> {
        let (feedback, known) = (self.feedback(), self.known_function(function));
        if !matches!(function, Val::Boxed(_)) || self.failures() > 1 {
            return known;
        }
        let exact =
            feedback.callee.map(Guess::Function).or(feedback.intrinsic.map(Guess::Intrinsic));
        let is_closure = matches!(feedback.form, Form::OneFunction | Form::Closures);
        exact.filter(|_| self.failures() == 0).unwrap_or(if is_closure {
            Guess::Closures
        } else {
            known
        })
    }

    /// Guards that the function in `slot` is as guessed.
    pub(super) fn confirm(&mut self, slot: usize, guess: Guess<'gc>) -> Reached {
        const REASON: &str = "a call reached another function";
        let function = self.get(slot);
        let (actual, expected) = match guess {
            Guess::Closures => return self.expect(function, Type::Closure),
            _ if !matches!(function, Val::Boxed(_)) => return Ok(()),
            Guess::Anything => return Ok(()),
            Guess::Function(script) => {
                if let Some(closure) = script.only_closure() {
                    return self.expect_constant_in(slot, Val::Const(closure));
                }
                self.draft.assume_script(script);
                let closure = self.address(function, Type::Closure)?;
                (self.load(closure, layout::CONTENT), script.address())
            }
            Guess::Intrinsic(intrinsic) => {
                let native = self.address(function, Type::Native)?;
                (self.load_u8(native, layout::INTRINSIC), intrinsic as u64)
            }
        };
        let is_same = self.test(IntCC::Equal, actual, expected);
        self.check(is_same, REASON);
        Ok(())
    }

    pub(super) fn call_instruction(&mut self, func: Reg, args: Count, results: Count) -> Reached {
        let first = self.slot(func);
        self.call_from_here(first, self.list(first + 2, args).map(|slots| slots.len()), results)
    }

    /// The call that the current instruction makes of the function in slot `first`.
    pub(super) fn call_from_here(
        &mut self,
        first: usize,
        count: Option<usize>,
        wanted: Count,
    ) -> Reached {
        if let Some((overload, count)) = self.overload().zip(count) {
            let guess = self.call_object(first, count, overload)?;
            return self.call_confirmed(first, Some(count + 1), wanted, guess);
        }
        let function = self.get(first);
        let guess = self.guess(function);
        self.confirm(first, guess)?;
        self.call_confirmed(first, count, wanted, guess)
    }

    pub(super) fn call_confirmed(
        &mut self,
        first: usize,
        count: Option<usize>,
        wanted: Count,
        guess: Guess<'gc>,
    ) -> Reached {
        self.set(first + 1, Val::Word(self.frame.script.link(self.frame.index)));
        let destination = self.destination(first, first, wanted);
        self.call(Call { base: first + 2, count, delivery: Delivery::To(destination) }, guess)
    }

    /// Where the results of a call by the current instruction go. The call's own slots start at `floor`.
    pub(super) fn destination(
        &self,
        first: usize,
        floor: usize,
        wanted: Count,
    ) -> Destination<'gc> {
        Destination {
            first,
            floor,
            wanted,
            is_protected: false,
            script: self.frame.script,
            index: self.frame.index,
            base: self.frame.base,
        }
    }

    /// Makes a call of a function that is known to be as guessed.
    pub(super) fn call(&mut self, call: Call<'gc>, guess: Guess<'gc>) -> Reached {
        self.state.open = Open::None;
        if let Some(count) = call.count {
            self.state.slots.truncate(call.base + count);
            self.slots_used = self.slots_used.max(call.base + count.max(REGISTER_ARGUMENTS));
        }
        match (guess, call.count) {
            (Guess::Function(script), Some(count)) => match self.inlinable(script) {
                Some(flow) => self.inline(script, flow, call, count),
                None => self.call_closure(call, count, Some(script)),
            },
            (Guess::Closures, Some(count)) => self.call_closure(call, count, None),
            (Guess::Intrinsic(intrinsic), Some(count))
                if self.failures() == 0 && self.intrinsic(intrinsic, call, count)? =>
            {
                Ok(())
            }
            _ => {
                self.write_all_out();
                let (base, count) =
                    (self.slot_address(call.base), self.argument_count(call.base, call.count));
                let status = match guess {
                    Guess::Intrinsic(intrinsic) => {
                        self.call_routine(routine_for(intrinsic), &[base, count])
                    }
                    _ => self.call_any(call.base, count),
                };
                self.receive(status, call, None)
            }
        }
    }

    /// Makes a call that is all on the stack. Gives a status.
    fn call_any(&mut self, slot: usize, count: ir::Value) -> ir::Value {
        let base = self.slot_address(slot);
        let (function, (meeting, status), other) =
            (self.load(base, -16), self.meeting(I64), self.block());
        let is_closure = self.is_type(function, Type::Closure);
        self.divert(is_closure, false, other, &[]);
        let closure = self.payload(function);
        let prototype = self.load(closure, layout::CONTENT);
        let arguments = (0..REGISTER_ARGUMENTS).map(|index| self.listed(base, count, index));
        let arguments: Vec<_> = [count].into_iter().chain(arguments).collect();
        let code = self.load(prototype, layout::NATIVE_CODE);
        let direct = self.call_frame(code, slot, &arguments);
        self.jump(meeting, &[direct]);
        self.switch_to(other);
        let routed = self.call_routine(routine!(call), &[base, count]);
        self.meet(meeting, &[routed]);
        status
    }

    /// Value `index` of the `count` that lie from `first` on, or nil. Its slot is on the stack.
    pub(super) fn listed(&mut self, first: ir::Value, count: ir::Value, index: usize) -> ir::Value {
        let (nil, load) =
            (self.word(layout::NIL), |this: &mut Self| this.load(first, 8 * index as i32));
        match self.constant_of(count) {
            Some(count) if index < count as usize => load(self),
            Some(_) => nil,
            None => {
                let (value, is_listed) =
                    (load(self), self.test(IntCC::SignedGreaterThan, count, index as u64));
                self.ir.ins().select(is_listed, value, nil)
            }
        }
    }

    /// The number of arguments of a call, or of values in a list.
    pub(super) fn argument_count(&mut self, base: usize, count: Option<usize>) -> ir::Value {
        if let Some(count) = count {
            return self.word(count as u64);
        }
        let (top, first) = (self.load_from_vm(layout::TOP), self.slot_address(base));
        let bytes = self.ir.ins().isub(top, first);
        self.shift_right(bytes, 3)
    }

    fn call_closure(
        &mut self,
        call: Call<'gc>,
        count: usize,
        script: Option<Script<'gc>>,
    ) -> Reached {
        let prototype = match script {
            Some(script) => {
                self.draft.assume_script(script);
                self.word(script.address())
            }
            None => {
                let function = self.get(call.base - 2);
                let closure = self.known_address(function, Type::Closure);
                self.load(closure, layout::CONTENT)
            }
        };
        let mut arguments = vec![self.word(count as u64)];
        for index in 0..REGISTER_ARGUMENTS {
            let argument = if index < count { self.get(call.base + index) } else { Val::NIL };
            arguments.push(self.boxed(argument));
            self.put(call.base + index, Slot::Dead);
        }
        self.write_all_out();
        let code = self.load(prototype, layout::NATIVE_CODE);
        let status = self.call_frame(code, call.base, &arguments);
        self.receive(status, call, script)
    }

    pub(super) fn inlinable(&mut self, script: Script<'gc>) -> Option<Rc<Flow>> {
        let code = &script.function().code;
        if !script.is_compilable()
            || code.len() > 4 * MAX_INLINED
            || self.callers.len() >= MAX_DEPTH
        {
            return None;
        }
        let run = || code.iter().enumerate().filter(|(index, _)| script.has_run(*index));
        // A safepoint in a loop must be able to come back to native code, which an inlined one cannot.
        let has_loop = run().any(|(index, op)| {
            matches!(op, Op::IterCall { .. })
                || op.jump_target().is_some_and(|to| to.0 as usize <= index)
        });
        let (size, recursions) = (
            run().count(),
            self.callers.iter().chain([&self.frame]).filter(|it| it.script == script).count(),
        );
        let is_affordable = size <= TINY && self.instructions < 4 * INLINE_BUDGET
            || size <= MAX_INLINED && self.instructions + size <= INLINE_BUDGET;
        if has_loop
            || self.yields(script)
            || size == 0
            || recursions > usize::from(size <= 2 * TINY)
            || !is_affordable
        {
            return None;
        }
        self.flows
            .entry(script.id())
            .or_insert_with(|| Flow::of(script.function()).map(Rc::new))
            .clone()
    }

    fn inline(
        &mut self,
        script: Script<'gc>,
        flow: Rc<Flow>,
        call: Call<'gc>,
        count: usize,
    ) -> Reached {
        self.draft.assume_script(script);
        let (params, is_variadic) =
            (usize::from(script.function().params), script.function().is_variadic);
        (count..params).for_each(|index| self.set(call.base + index, Val::NIL));
        let mut frame = Frame::new(script, flow, call.base, call.delivery);
        if is_variadic {
            frame.varargs = Some(call.base + params..call.base + count.max(params));
            frame.base = call.base + count.max(params) + layout::FIXED_HEADER;
            let (function, fixed) =
                (self.get(call.base - 2), self.get_all(call.base..call.base + params));
            (0..params).for_each(|index| self.set(call.base + index, Val::NIL));
            self.set_header(frame.base, call.base, Val::Word(0), function, layout::variadic_link());
            fixed.into_iter().zip(frame.base..).for_each(|(value, slot)| self.set(slot, value));
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        self.callers.push(caller);
        if self.come_to(0).is_ok() {
            self.translate_frame();
        }
        let caller = self.callers.pop().expect("it was just pushed");
        let returns = std::mem::replace(&mut self.frame, caller).returns;
        self.merge(returns)
    }

    /// Fills in the header of a frame at `base` that no `Call` makes.
    pub(super) fn set_header(
        &mut self,
        base: usize,
        caller: usize,
        saved: Val<'gc>,
        function: Val<'gc>,
        link: u64,
    ) {
        let words = [saved, Val::Word((base - caller) as u64), function, Val::Word(link)];
        words
            .into_iter()
            .zip(base - layout::FIXED_HEADER..)
            .for_each(|(word, slot)| self.set(slot, word));
    }

    /// What is known of a function for which there is no feedback.
    pub(super) fn known_function(&self, function: Val<'gc>) -> Guess<'gc> {
        let script = match function {
            Val::Virtual(id) => {
                if let Kind::Closure(script, _) = self.state.object(id).kind {
                    Some(script)
                } else {
                    None
                }
            }
            _ => function.constant().and_then(Script::of),
        };
        let intrinsic =
            function.constant().and_then(Value::as_native).map(|native| native.info().intrinsic);
        let unknown =
            if self.type_of(function) == Type::Closure { Guess::Closures } else { Guess::Anything };
        script.map(Guess::Function).or(intrinsic.map(Guess::Intrinsic)).unwrap_or(unknown)
    }

    pub(super) fn tail_call(&mut self, func: Reg, args: Count) -> Reached {
        let first = self.slot(func);
        let (function, count) =
            (self.get(first), self.list(first + 2, args).map(|slots| slots.len()));
        let guess = self.guess(function);
        self.confirm(first, guess)?;
        match guess {
            Guess::Function(_) | Guess::Closures => {
                return Err(self.replace_frame(first, count, guess));
            }
            Guess::Anything => {
                let is_closure = self.has_type(function, Type::Closure);
                let is_closure = self.condition(is_closure);
                self.fork(is_closure, |this| Ok(this.replace_frame(first, count, Guess::Anything)));
                if self.failures() > 0 {
                    return self.interpret(Op::TailCall { func, args });
                }
                self.expect(function, Type::Native)?;
            }
            Guess::Intrinsic(_) => {}
        }
        self.call_confirmed(first, count, Count::Open, guess)
    }

    /// Ends the current path with a tail call of the closure in slot `first`.
    fn replace_frame(&mut self, first: usize, count: Option<usize>, guess: Guess<'gc>) -> Ended {
        let (base, delivery) = (self.frame.called_at, self.frame.delivery);
        let is_placed = !self.frame.script.function().is_variadic || self.frame.varargs.is_some();
        let outcome = match count.filter(|_| is_placed && !matches!(guess, Guess::Anything)) {
            Some(count) => {
                let (function, arguments) =
                    (self.get(first), self.get_all(first + 2..first + 2 + count));
                let link = match self.get(base - 1) {
                    Val::Word(link) => Val::Word(link | layout::TAIL_CALL),
                    link => {
                        let (link, mark) = (self.boxed(link), self.word(layout::TAIL_CALL));
                        Val::Boxed(self.ir.ins().bor(link, mark))
                    }
                };
                [function, link]
                    .into_iter()
                    .chain(arguments)
                    .zip(base - 2..)
                    .for_each(|(value, slot)| self.set(slot, value));
                self.call(Call { base, count: Some(count), delivery }, guess)
            }
            None => {
                self.write_all_out();
                self.state.open = Open::None;
                let callee = Call { base: first + 2, count, delivery };
                let arguments = [
                    self.called_frame(),
                    self.slot_address(callee.base),
                    self.argument_count(callee.base, count),
                ];
                let status = self.call_routine(routine!(tail_call), &arguments);
                self.receive(status, Call { base, ..callee }, None)
            }
        };
        if outcome.is_ok() {
            let edge = self.edge();
            self.frame.returns.push(edge);
        }
        Ended
    }
}

fn routine_for(intrinsic: Intrinsic) -> u64 {
    match intrinsic {
        Intrinsic::Yield => routine!(suspend),
        Intrinsic::Resume | Intrinsic::ResumeBound => routine!(resume),
        _ if intrinsic.is_control() || intrinsic == Intrinsic::Select => routine!(call),
        _ => routine!(call_native),
    }
}
