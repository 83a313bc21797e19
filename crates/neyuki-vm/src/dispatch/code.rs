//! A function's private instructions.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr::NonNull;

use neyuki_compiler::bytecode::{Count, Op, Reg, Target};
use neyuki_gc::raw::Liveness;

use super::cache::FieldCache;
use super::tier::{Assumption, Standing};
use super::traps::Trap;
use super::{Base, Cx, Form, Goto, Instr, Link, Pc, Proto, fusion, handlers, select};

/// A function with this many instructions is likely to be a big chunk, which runs once.
const LONG_FUNCTION: usize = 1 << 12;

pub(crate) struct Code<'gc> {
    /// One for each instruction of the bytecode, then the prologue of a variadic function.
    instrs: Box<[Instr]>,
    pub(super) is_jump_target: Box<[bool]>,
    /// For each instruction, the register that the one before it leaves in `last`.
    last_registers: Box<[Option<Reg>]>,
    /// One for each instruction of the bytecode, from when a probe first concerns the function.
    pub(super) traps: OnceCell<Box<[Trap]>>,
    pub(super) has_traps: Cell<bool>,
    /// Whether the traps are for more than counters and breakpoints, which native code can serve.
    pub(super) is_hooked: Cell<bool>,
    /// Instructions point at these, so each is boxed.
    #[expect(clippy::vec_box)]
    pub(super) caches: RefCell<Vec<Box<FieldCache<'gc>>>>,
    has_run: Cell<bool>,
    pub(super) standing: Standing<'gc>,
}

impl Code<'_> {
    #[inline(always)]
    pub(super) fn index_of(&self, pc: Pc) -> usize {
        (pc.0.addr().get() - self.instrs.as_ptr().addr()) / size_of::<Instr>()
    }
}

impl<'gc> crate::Proto<'gc> {
    /// The code of a function that has been entered.
    #[inline(always)]
    pub(super) fn code(self) -> &'gc Code<'gc> {
        self.0.value().code.get().expect("a function's code is prepared before it runs")
    }

    #[inline(always)]
    pub(super) fn pc_at(self, index: usize) -> Pc {
        let instrs = &*self.code().instrs;
        assert!(index < instrs.len());
        // SAFETY: the index is in bounds.
        Pc(unsafe { NonNull::from(instrs).cast::<Instr>().add(index) })
    }

    #[inline(always)]
    pub(super) fn index_of(self, pc: Pc) -> usize {
        self.code().index_of(pc)
    }

    #[inline(always)]
    pub(super) fn op_at(self, pc: Pc) -> Op {
        self.function().code[self.index_of(pc)]
    }

    #[inline(always)]
    pub(super) fn target(self, target: Target) -> Pc {
        self.pc_at(target.0 as usize)
    }

    /// Whether an open list is waiting when the instruction at `index` starts.
    pub(super) fn has_open_list(self, index: usize) -> bool {
        let code = &self.function().code;
        // One `Close` may stand between the giver of an open list and its taker.
        code[index].takes_open_list().is_some()
            || index > 0 && code[index - 1].gives_open_list().is_some()
    }

    /// The instruction that a call starts at while the function has no native code.
    pub(super) fn interpreted_entry(self) -> Pc {
        self.pc_at(if self.function().is_variadic { self.function().code.len() } else { 0 })
    }

    /// Makes every instruction decode itself again. Those that frames wait in keep the operands
    /// that a return needs.
    pub(crate) fn forget_specialisation(self, cx: crate::Cx<'gc>, reason: &str) {
        cx.withdraw(Assumption::Script(self.id()), reason);
        let Some(code) = self.0.code.get().filter(|code| code.has_run.replace(false)) else {
            return;
        };
        for (index, instr) in code.instrs[..self.function().code.len()].iter().enumerate() {
            self.set_handler(index, handlers::miss);
            instr.form.set(Form::Unseen);
        }
        code.caches.take();
    }
}

impl Proto {
    /// Makes the private code, and points the function's entry at it.
    // Inlined, its locals would keep the handler that calls it from ending in a jump.
    #[inline(never)]
    pub(super) fn prepare_code(self, cx: Cx, closure: crate::Closure<'static>) {
        let ops = &self.function().code;
        let mut is_jump_target = vec![false; ops.len()].into_boxed_slice();
        ops.iter().filter_map(Op::jump_target).for_each(|to| is_jump_target[to.0 as usize] = true);
        let passed_on = [None].into_iter().chain(ops.iter().map(register_passed_on));
        let last_registers = passed_on
            .zip(&is_jump_target)
            .map(|(last, is_target)| last.filter(|_| !is_target))
            .collect();
        let undecoded = ops.iter().map(|op| match ops.len() >= LONG_FUNCTION && builds_data(op) {
            true => Instr::new(handlers::run_once, Link::One),
            false => Instr::new(handlers::miss, Link::One),
        });
        let instrs = undecoded.chain([Instr::new(handlers::enter_variadic, Link::Root)]).collect();
        self.0.code.get_or_init(|| Code {
            instrs,
            is_jump_target,
            last_registers,
            traps: OnceCell::new(),
            has_traps: Cell::new(false),
            is_hooked: Cell::new(false),
            caches: RefCell::default(),
            has_run: Cell::new(false),
            standing: Standing::new(cx, closure),
        });

        self.pc_at(ops.len()).y.set(self.pc_at(0).to_bits());
        self.0.entry.set(self.interpreted_entry());
        cx.live_code.borrow_mut().insert(self.id(), self);
        // The list is weak, and only a major cycle prunes it.
        cx.collector.tenure(self.object());
        self.set_traps(cx);
    }

    /// Gives an instruction the handler for its form.
    pub(super) unsafe fn refresh(self, cx: Cx, index: usize) {
        self.code().has_run.set(true);
        let own = select::handler(cx, self, index);
        let next = self.may_fuse(index + 1).then(|| select::handler(cx, self, index + 1));
        self.set_handler(index, next.and_then(|next| fusion::fused(own, next)).unwrap_or(own));
        if index > 0 && self.pc_at(index - 1).form.get() != Form::Unseen {
            let previous = select::handler(cx, self, index - 1);
            let fused = self.may_fuse(index).then(|| fusion::fused(previous, own));
            self.set_handler(index - 1, fused.flatten().unwrap_or(previous));
        }
    }

    /// An instruction is fused with the one before, unless something may need to stop between them.
    fn may_fuse(self, index: usize) -> bool {
        self.code().is_jump_target.get(index) == Some(&false)
            && self.pc_at(index).form.get() != Form::Unseen
            && self.code().traps.get().is_none()
    }

    /// The register whose value a handler of instruction `index` gets as its last argument.
    #[inline(always)]
    pub(super) fn register_in_last(self, index: usize) -> Option<Reg> {
        self.code().last_registers[index]
    }
}

/// The instructions that fill tables with constants and functions.
fn builds_data(op: &Op) -> bool {
    matches!(
        op,
        Op::Move { .. }
            | Op::NewRecord { .. }
            | Op::NewArray { .. }
            | Op::InitIndex { .. }
            | Op::InitList { .. }
            | Op::SetIndex { .. }
            | Op::Closure { .. }
    )
}

/// The register whose value the handlers of `op` pass on as their last argument.
fn register_passed_on(op: &Op) -> Option<Reg> {
    match *op {
        Op::Move { dst, .. }
        | Op::GetCell { dst, .. }
        | Op::GetUpvalue { dst, .. }
        | Op::GetGlobal { dst, .. }
        | Op::GetEnv { dst, .. }
        | Op::GetIndex { dst, .. }
        | Op::Binary { dst, .. }
        | Op::Unary { dst, .. }
        | Op::Not { dst, .. }
        | Op::Length { dst, .. }
        | Op::Call { func: dst, results: Count::Fixed(1), .. } => Some(dst),
        _ => None,
    }
}

impl Goto {
    /// Goes back to an instruction that has had its events, if any, but has not run. It is
    /// interpreted even if native code has an entry there, or the two could take turns for ever.
    #[inline(always)]
    pub(super) unsafe fn resume(cx: Cx, pc: Pc, base: Base) -> Self {
        let (proto, arrival) = (base.proto(), Self::arrive(cx, pc, base));
        cx.machine.trapped.set(pc);
        match proto.code().standing.entry_at(pc) {
            _ if proto.is_trapped(proto.index_of(pc)) => Self { pc: Pc::past_trap(), base },
            Some(_) => Self { pc: Pc::past_entry(), base },
            None => arrival,
        }
    }

    /// Goes to an instruction as the one before it would have.
    #[inline(always)]
    pub(super) unsafe fn arrive(cx: Cx, pc: Pc, base: Base) -> Self {
        let register = base.proto().register_in_last(base.proto().index_of(pc));
        Self::with(cx, pc, base, register.map(|it| base.get(it.0.into())).unwrap_or_default())
    }
}

impl crate::Cx<'_> {
    /// Drops the dead from the list of code and from the inline caches. What those name is
    /// tenured, so a minor collection has nothing to drop.
    pub(crate) fn forget_dead_code(self, liveness: Liveness) {
        if liveness.is_major {
            self.withdraw_dead(liveness);
            self.live_code.borrow_mut().retain(|_, proto| {
                proto.code().caches.borrow().iter().for_each(|cache| cache.forget_dead(liveness));
                proto.code().standing.forget_dead(liveness);
                !liveness.is_dead(proto.object())
            });
        }
    }
}
