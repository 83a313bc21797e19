//! Guards, and the exits that they share.

use neyuki_vm::tier::{Guard, Resumption};

use super::*;

pub(super) const OTHER_TYPE: &str = "a value had another type";
const SAFEPOINT_DUE: &str = "a safepoint was due";

/// A place that the interpreter can take over from, and what the stack lacks there.
pub(super) struct Checkpoint<'gc> {
    state: State<'gc>,
    resumption: Resumption<'gc>,
    /// Made for the first guard. It takes the guard's index.
    exit: Option<Block>,
}

/// The guards against nil that a later guard on the same value could make needless: nothing but
/// guards with the same checkpoint has come since.
#[derive(Default)]
pub(super) struct Unproven {
    /// Each value, the branch that guards it, and where that goes on.
    guards: Vec<(ir::Value, ir::Inst, Block)>,
    /// The block that follows the last guard, and its checkpoint.
    end: Option<(Block, Option<usize>)>,
}

impl<'gc> Builder<'_, 'gc> {
    /// Makes the current instruction the checkpoint, unless an earlier one still serves.
    pub(super) fn checkpoint(&mut self) {
        if self.state.checkpoint.is_none() {
            self.checkpoint_at(self.frame.script, self.frame.index, self.frame.base);
        }
    }

    /// Makes the current instruction the checkpoint, so that no older value need be kept for one.
    pub(super) fn renew_checkpoint(&mut self) {
        self.state.checkpoint = None;
        self.checkpoint();
    }

    pub(super) fn checkpoint_at(&mut self, script: Script<'gc>, index: usize, base: usize) {
        let top = if let Open::Known { end, .. } = self.state.open {
            Some(end as isize - ROOT as isize)
        } else {
            None
        };
        let live =
            (self.state.open == Open::None).then(|| self.state.slots.len().saturating_sub(base));
        let resumption = Resumption { script, index, base: base - ROOT, top, live };
        let (slots, objects) = (self.state.slots.clone(), self.state.objects.clone());
        self.state.checkpoint = Some(self.checkpoints.len());
        self.checkpoints.push(Checkpoint {
            state: State { slots, objects, ..State::default() },
            resumption,
            exit: None,
        });
    }

    /// Runs `work` with its guards put down to `trust`.
    pub(super) fn trusting<T>(&mut self, trust: Trust, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.trust, trust);
        let result = work(self);
        self.trust = outer;
        result
    }

    /// The block that a guard leaves by, and the index to pass it.
    fn way_out(&mut self, reason: &'static str) -> (Block, ir::Value) {
        let checkpoint =
            self.state.checkpoint.expect("an instruction's guards precede its effects");
        let exit = self.checkpoints[checkpoint].exit.unwrap_or_else(|| {
            let (block, _) = self.meeting(I64);
            self.ir.func.layout.set_cold(block);
            block
        });
        self.checkpoints[checkpoint].exit = Some(exit);
        let blame = match self.trust {
            Trust::Closure | Trust::Shared | Trust::Start => (self.frame.script, 0, self.trust),
            trust => (self.frame.script, self.frame.index, trust),
        };
        let guard = self.draft.add_guard(Guard {
            resumption: self.checkpoints[checkpoint].resumption,
            blame,
            reason,
        });
        (exit, self.word(guard as u64))
    }

    /// Leaves unless `condition` holds.
    pub(super) fn check(&mut self, condition: ir::Value, reason: &'static str) {
        self.leave_when(condition, false, reason);
    }

    /// Leaves if `condition` holds.
    pub(super) fn check_not(&mut self, condition: ir::Value, reason: &'static str) {
        self.leave_when(condition, true, reason);
    }

    fn leave_when(&mut self, condition: ir::Value, when: bool, reason: &'static str) {
        self.guarding(|this| {
            let exit = this.exit_block(reason);
            this.divert(condition, when, exit, &[]);
        });
    }

    /// Runs `guard`, whose code has no effect, and either leaves or goes on at one place.
    pub(super) fn guarding(&mut self, guard: impl FnOnce(&mut Self)) {
        if self.unproven.end != Some((self.current_block(), self.state.checkpoint)) {
            self.unproven.guards.clear();
        }
        let earlier = std::mem::take(&mut self.unproven.guards);
        guard(self);
        self.unproven.guards = earlier;
        self.unproven.end = Some((self.current_block(), self.state.checkpoint));
    }

    /// Leaves unless `boxed` is of type `kind`, which is what `holds` says.
    pub(super) fn check_type(&mut self, holds: ir::Value, boxed: ir::Value, kind: Type) {
        if kind.is_present() {
            self.promise_present(boxed);
        }
        let block = self.current_block();
        self.check(holds, OTHER_TYPE);
        if kind == Type::Present {
            self.note_unproven(boxed, block);
        }
    }

    /// Runs `guard`, which is only needed where `boxed` is nil, out of the way.
    pub(super) fn check_if_nil(&mut self, boxed: ir::Value, guard: impl FnOnce(&mut Self)) {
        let block = self.current_block();
        self.guarding(|this| {
            let (is_present, done, aside) =
                (this.is_type(boxed, Type::Present), this.block(), this.cold_block());
            this.branch(is_present, done, aside);
            this.switch_to(aside);
            guard(this);
            this.meet(done, &[]);
        });
        self.note_unproven(boxed, block);
    }

    /// `block` ends in a test of `boxed` for nil, and the current one is where that goes otherwise.
    fn note_unproven(&mut self, boxed: ir::Value, block: Block) {
        let branch = self.ir.func.layout.last_inst(block).expect("the test ends the block");
        self.unproven.guards.push((boxed, branch, self.current_block()));
    }

    /// Drops the needless tests of `boxed`, for which a guard that rules out nil is about to follow.
    pub(super) fn promise_present(&mut self, boxed: ir::Value) {
        self.guarding(|_| ());
        for (_, branch, next) in self.unproven.guards.extract_if(.., |it| it.0 == boxed) {
            self.ir.func.replace(branch).jump(next, &[]);
        }
    }

    pub(super) fn exit(&mut self, reason: &'static str) -> Ended {
        let (exit, guard) = self.way_out(reason);
        self.jump(exit, &[guard]);
        Ended
    }

    /// A block that leaves. It keeps the guard's index out of the usual path.
    pub(super) fn exit_block(&mut self, reason: &'static str) -> Block {
        let (current, block) = (self.current_block(), self.cold_block());
        self.switch_to(block);
        self.exit(reason);
        self.switch_to(current);
        block
    }

    /// Calls a routine that may refuse, and leaves if it does.
    pub(super) fn attempt(&mut self, routine: u64, arguments: &[ir::Value]) -> ir::Value {
        let result = self.call_routine(routine, arguments);
        let is_refused = self.test(IntCC::Equal, result, layout::REFUSED);
        self.check_not(is_refused, "an operation needed the interpreter");
        result
    }

    /// Guards that `value` has the bits of `constant`.
    pub(super) fn expect_constant(&mut self, value: Val<'gc>, constant: Val<'gc>) -> Reached {
        const REASON: &str = "a value was another one";
        match value {
            _ if value == constant => {}
            Val::Const(_) | Val::Word(_) | Val::Virtual(_) if constant.is_constant() => {
                return Err(self.exit(REASON));
            }
            _ => {
                let (actual, expected) = (self.boxed(value), self.boxed(constant));
                let is_same = self.ir.ins().icmp(IntCC::Equal, actual, expected);
                self.check(is_same, REASON);
            }
        }
        Ok(())
    }

    /// As `expect_constant`, and the slot is known to hold the constant afterwards.
    pub(super) fn expect_constant_in(&mut self, slot: usize, constant: Val<'gc>) -> Reached {
        let value = self.get(slot);
        self.expect_constant(value, constant)?;
        let is_stored = matches!(self.state.slot(slot), Slot::Held { is_stored: true, .. });
        self.put(slot, Slot::Held { value: constant, is_stored });
        Ok(())
    }

    /// Takes `steps`, and leaves for a safepoint when one is due.
    pub(super) fn tick(&mut self, steps: u64) {
        let steps = self.word(steps);
        let left = self.count_down(steps);
        let goes_on = self.test_countdown(IntCC::SignedGreaterThanOrEqual, left);
        self.trusting(Trust::Safepoint, |this| this.check(goes_on, SAFEPOINT_DUE));
    }

    /// As a tick that takes no step. It comes before an allocation of any size, since the next tick
    /// may be many of those away: at the end of a batch, or past a run of inlined calls.
    pub(super) fn allow_safepoint(&mut self) {
        let left = self.countdown();
        let is_due = self.test_countdown(IntCC::SignedLessThanOrEqual, left);
        self.fork(is_due, |this| {
            this.make_cold();
            Ok(this.pause(SAFEPOINT_DUE))
        });
    }

    /// Leaves for a safepoint. That gives back the step which it takes to have been interrupted.
    pub(super) fn pause(&mut self, reason: &'static str) -> Ended {
        let step = self.word(1);
        self.count_down(step);
        self.trusting(Trust::Safepoint, |this| this.exit(reason))
    }

    fn test_countdown(&mut self, condition: IntCC, left: ir::Value) -> ir::Value {
        let zero = self.ir.ins().iconst(ir::types::I32, 0);
        self.ir.ins().icmp(condition, left, zero)
    }

    /// Returns `LEAVE` if that is the `status` of a call.
    pub(super) fn pass_on_leave(&mut self, status: ir::Value) {
        let must_leave = self.test(IntCC::Equal, status, layout::LEAVE);
        self.divert(must_leave, true, self.leave, &[]);
    }

    /// Writes the code of the exits that guards lead to.
    pub(super) fn finish_exits(&mut self) {
        let (common, guard) = self.meeting(I64);
        self.is_exiting = true;
        for Checkpoint { state, exit, .. } in std::mem::take(&mut self.checkpoints) {
            let Some(exit) = exit else { continue };
            self.switch_to(exit);
            self.state = state;
            self.write_all_out();
            self.jump(common, &[self.ir.func.dfg.block_params(exit)[0]]);
        }
        self.switch_to(common);
        let (base, unit) = (self.base(), self.word(self.draft.address()));
        self.call_routine(routine!(exit), &[base, unit, guard]);
        self.meet(self.leave, &[]);
        let status = self.word(layout::LEAVE);
        self.ir.ins().return_(&[status]);
        [common, self.leave].into_iter().for_each(|block| self.ir.func.layout.set_cold(block));
    }
}
