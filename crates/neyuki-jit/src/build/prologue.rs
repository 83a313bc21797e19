//! The ways into a function's code, up to its first instruction.

use super::*;

impl Builder<'_, '_> {
    /// Leaves the call to the interpreter unless all the slots fit and the native stack has room.
    /// It is the start of the frame that counts, so a function of any size can be entered afresh.
    pub(super) fn check_stack(&mut self, parameters: &[ir::Value], body: Block) {
        let (slots, overflow) = (self.block(), self.cold_block());
        let frame = self.ir.ins().get_frame_pointer(I64);
        let floor = self.load_from_vm(layout::STACK_FLOOR);
        let has_room = self.ir.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, frame, floor);
        self.branch(has_room, slots, overflow);
        self.switch_to(slots);
        let (end, limit) =
            (self.slot_address(self.slots_used), self.load_from_vm(layout::STACK_END));
        let fits = self.ir.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.branch(fits, body, overflow);
        self.switch_to(overflow);
        let interpreted = self.word(routine!(call_interpreted));
        let status = self.call_script(interpreted, parameters[0], &parameters[2..]);
        self.ir.ins().return_(&[status]);
    }

    pub(super) fn choose_entry(&mut self, selector: ir::Value) {
        let entries = std::mem::take(&mut self.entries);
        for (index, entry) in entries.into_iter().enumerate() {
            let (is_chosen, other) =
                (self.test(IntCC::Equal, selector, !(index as u64)), self.block());
            self.branch(is_chosen, entry, other);
            self.switch_to(other);
        }
        self.ir.ins().trap(ir::TrapCode::unwrap_user(1));
    }

    /// Sets up the state at the function's first instruction.
    pub(super) fn start_call(
        &mut self,
        called_at: ir::Value,
        count: ir::Value,
        arguments: &[ir::Value],
    ) -> Reached {
        let function = self.frame.script.function();
        self.enter_root_frame();
        for index in 0..usize::from(function.params) {
            let argument = arguments
                .get(index)
                .copied()
                .unwrap_or_else(|| self.listed(called_at, count, index));
            self.set(ROOT + index, Val::Boxed(argument));
        }
        if function.is_variadic {
            self.start_variadic_frame(called_at, arguments);
        }
        self.frame.forget_dead(&mut self.state);
        self.come_to(0)?;
        self.checkpoint();
        if self.frame.script.progress().is_some() && self.frame.flow.has_loops() {
            // What follows is translated for what it tells of the loops, but never compiled.
            self.trusting(Trust::Start, |this| this.exit("a chunk ran again"));
            let unreachable = self.block();
            self.switch_to(unreachable);
        }
        self.specialise_closure()?;
        // Without calls, a function has safepoints only in its loops and before its metamethods.
        if self.frame.flow.has_calls() {
            self.tick(1);
        }
        Ok(())
    }

    /// A state in which nothing is known but that the frame is this function's.
    pub(super) fn enter_root_frame(&mut self) {
        self.state = State::default();
        self.put(0, Slot::Stored(Type::Closure));
        (1..ROOT + usize::from(self.frame.script.function().frame_size))
            .for_each(|slot| self.put(slot, Slot::Stored(Type::Any)));
    }

    fn start_variadic_frame(&mut self, called_at: ir::Value, arguments: &[ir::Value]) {
        let params = usize::from(self.frame.script.function().params);
        let nil = self.word(layout::NIL);
        // The parameters move up, and leave nil behind.
        let words = std::iter::repeat_n(nil, params).chain(arguments.iter().skip(params).copied());
        words.zip(0..).for_each(|(word, index)| self.store(word, called_at, 8 * index));
        let bytes = self.ir.ins().isub(self.base, called_at);
        let header = [
            self.word(0),
            self.shift_right(bytes, 3),
            self.load(called_at, -16),
            self.word(layout::variadic_link()),
        ];
        for (word, offset) in header.into_iter().zip([-32, -24, -16, -8]) {
            self.store(word, self.base, offset);
        }
    }

    /// If the function has only ever had one closure, its variables are known.
    pub(super) fn specialise_closure(&mut self) -> Reached {
        let script = self.frame.script;
        let is_worthwhile =
            !script.function().upvalues.is_empty() && script.failures(0, Trust::Closure) == 0;
        if let Some(closure) = script.only_closure().filter(|_| is_worthwhile) {
            self.trusting(Trust::Closure, |this| this.expect_constant_in(0, Val::Const(closure)))?;
        }
        Ok(())
    }
}
