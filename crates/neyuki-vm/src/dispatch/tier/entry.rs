//! The handlers through which the interpreter enters native code.

use super::super::call::{fail_call, invoke, land, results, return_to_link};
use super::super::execute::called_frame;
use super::super::stack::{FIXED_HEADER, make_room};
use super::super::{
    Base, Count, Cx, Exit, Goto, Handler, Link, Pc, Position, Proto, Value, handlers,
};
use super::layout::{LEAVE, MANY};
use super::unit::{Door, Entry};

/// How many bytes of the native stack compiled code may use before it leaves and starts afresh.
const NATIVE_BYTES: usize = 64 << 10;
/// The same, for compiled code that is entered while other such code is running.
const NESTED_BYTES: usize = 8 << 10;

/// How many arguments a [`NativeCode`](super::NativeCode) takes outside its frame.
const REGISTER_ARGUMENTS: usize = 3;

/// How many relays may be in progress.
const MAX_RELAYS: u32 = 4;

/// The entry of a function that has native code.
#[inline(never)]
pub unsafe fn enter_compiled(_: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    enter(cx, base, Count::unpack(count)).run(cx)
}

/// The handler of an instruction at which native code has an entry.
#[inline(never)]
pub unsafe fn resume_compiled(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    resume(cx, base, base.proto().code().standing.entry_at(pc).unwrap_unchecked()).run(cx)
}

/// As [`resume_compiled`], for an instruction that follows a call.
#[inline(never)]
pub unsafe fn return_compiled(pc: Pc, base: Base, cx: Cx, _: Value) -> Exit {
    resume(cx, base, entry_after_call(pc)).run(cx)
}

#[inline(always)]
unsafe fn entry_after_call(pc: Pc) -> &'static Entry {
    &*std::ptr::with_exposed_provenance(Pc(pc.0.sub(1)).y.get() as usize)
}

/// From a routine: goes on from `goto` for as long as that `is_inside` what the routine has started
/// and needs no interpreted instruction. `epoch` is that of the routine's call.
#[inline(always)]
pub(super) unsafe fn relay(
    cx: Cx,
    epoch: u64,
    mut goto: Goto,
    is_inside: impl Fn(Goto) -> bool,
) -> Goto {
    while is_inside(goto) && cx.tier.epoch.get() == epoch && cx.tier.depth.get() <= MAX_RELAYS {
        let Goto { pc, base } = goto;
        let is = |handler: Handler| std::ptr::fn_addr_eq(pc.handler.get(), handler);
        goto = if is(return_compiled) {
            resume(cx, base, entry_after_call(pc))
        } else if is(resume_compiled) {
            resume(cx, base, base.proto().code().standing.entry_at(pc).unwrap_unchecked())
        } else if is(enter_compiled) {
            enter(cx, base, cx.machine.last.get() as usize)
        } else if [Link::Coroutine.pc(), Link::Metamethod.pc(), Link::Result.pc()].contains(&pc) {
            return_to_link(cx, pc, base)
        } else {
            break;
        };
    }
    goto
}

#[inline(never)]
unsafe fn enter(cx: Cx, mut base: Base, count: usize) -> Goto {
    let proto = base.proto();
    let unit = proto.code().standing.unit.get().unwrap_unchecked();
    let arguments = count.max(proto.0.params);
    let slots = arguments + FIXED_HEADER + unit.plan().slots;
    if base.add(slots) > cx.machine.limit.get() {
        match make_room(cx, Position::native(base, arguments), slots) {
            Ok(at) => base = at.base,
            Err(fault) => return fail_call(cx, fault),
        }
    }
    let code = proto.0.native_code.get();
    run(cx, Door { unit, code, selector: count as i64, slots }, base, base)
}

#[inline(never)]
unsafe fn resume(cx: Cx, mut base: Base, entry: &Entry) -> Goto {
    let door @ Door { slots, .. } = entry.door.get().unwrap_unchecked();
    if base.add(slots) > cx.machine.limit.get() {
        match make_room(cx, Position::script(cx, entry.pc, base), slots) {
            Ok(at) => base = at.base,
            Err(fault) => return super::super::unwind::throw(cx, fault),
        }
    }
    std::hint::assert_unchecked(door.selector < 0);
    run(cx, door, base, called_frame(base))
}

/// `frame` is the one that the caller made.
#[inline(always)]
unsafe fn run(cx: Cx, door: Door, base: Base, frame: Base) -> Goto {
    let Door { unit, code, selector, .. } = door;
    let link = frame.link();
    let (status, steps) = with_native_stack(cx, || {
        let steps = cx.collector.countdown.get();
        let status = call(cx, code, base, selector);
        (status, steps.wrapping_sub(cx.collector.countdown.get()))
    });
    match status {
        LEAVE => {
            let goto = cx.machine.resume.get();
            if goto.pc == Pc::native_entry() || goto.pc == pending_call() {
                cx.note_departure(unit, steps);
            }
            goto
        }
        MANY => land(cx, link, frame, results(cx, frame).len()),
        value => {
            frame.results().set(0, Value::from_bits(value));
            land(cx, link, frame, 1)
        }
    }
}

/// An address in the caller's frame on the native stack, which grows downward.
#[inline(always)]
pub(super) fn native_stack_address() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// Runs `work`, which may call native code.
#[inline(always)]
pub fn with_native_stack<R>(cx: Cx, work: impl FnOnce() -> R) -> R {
    let depth = cx.tier.depth.replace(cx.tier.depth.get() + 1);
    let allowance = if depth == 0 { NATIVE_BYTES } else { NESTED_BYTES };
    let outer_floor = cx.tier.stack_floor.replace(native_stack_address().saturating_sub(allowance));
    let spaces_safepoints = cx.tier.is_eager.get() && depth == 0;
    if spaces_safepoints {
        cx.space_safepoints(true);
    }
    let result = work();
    cx.tier.depth.set(depth);
    cx.tier.stack_floor.set(outer_floor);
    if spaces_safepoints {
        cx.space_safepoints(false);
    }
    result
}

/// Takes a step off the countdown, unless native code must leave for a safepoint first.
#[inline(always)]
pub fn try_tick(cx: Cx) -> bool {
    let left = cx.collector.countdown.get();
    if left > 0 {
        cx.collector.countdown.set(left - 1)
    } else {
        cx.tier.has_paused.set(true)
    }
    left > 0
}

impl Proto {
    #[inline(always)]
    pub(in crate::dispatch) fn has_native_code(self) -> bool {
        self.0.code.get().is_some_and(|code| code.standing.unit.get().is_some())
    }
}

/// Calls `code` on a frame whose arguments are in place.
#[inline(always)]
pub(super) unsafe fn call(cx: Cx, code: super::NativeCode, base: Base, selector: i64) -> u64 {
    call_code(cx, code, base, base, selector)
}

/// Calls `proto` on a frame whose `count` arguments are still at `arguments`. Gives a status.
#[inline(always)]
pub unsafe fn call_with(cx: Cx, proto: Proto, base: Base, arguments: Base, count: usize) -> u64 {
    if count > REGISTER_ARGUMENTS {
        base.copy_from(arguments.0, count);
    }
    call_code(cx, proto.0.native_code.get(), base, arguments, count as i64)
}

#[inline(always)]
unsafe fn call_code(
    cx: Cx,
    code: super::NativeCode,
    base: Base,
    arguments: Base,
    selector: i64,
) -> u64 {
    let argument =
        |index| if selector > index as i64 { arguments.get(index) } else { Value::NIL }.to_bits();
    let (vm, first, second, third) =
        (std::ptr::from_ref(cx.0), argument(0), argument(1), argument(2));
    #[cfg(not(all(target_arch = "x86_64", unix)))]
    let status = code(base.0.cast(), vm.cast(), selector, first, second, third);
    #[cfg(all(target_arch = "x86_64", unix))]
    let status = {
        let status;
        // `rbx` cannot be named as an operand. It is pushed twice to keep the stack aligned.
        std::arch::asm!(
            "push rbx", "push rbx", "call rax", "pop rbx", "pop rbx",
            inout("rax") code => status,
            in("rdi") base.0, in("rsi") vm, in("rdx") selector,
            in("rcx") first, in("r8") second, in("r9") third,
            lateout("r12") _, lateout("r13") _, lateout("r14") _, lateout("r15") _,
            clobber_abi("C"),
        );
        status
    };
    status
}

/// Interprets the instruction that [`Goto::resume`] has left in the machine.
pub unsafe fn run_interpreted(_: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    let pc = cx.machine.trapped.get();
    let entry = base.proto().code().standing.entry_at(pc);
    entry.map_or(pc.handler.get(), |entry| entry.own.get())(pc, base, cx, last)
}

/// Makes the call that native code has set up and left to the interpreter.
pub unsafe fn invoke_pending(_: Pc, base: Base, cx: Cx, count: Value) -> Exit {
    invoke(cx, base, Count::unpack(count)).run(cx)
}

/// Serves the safepoint that native code has left for. The interpreter might not come to one before
/// it enters native code again.
unsafe fn poll_pending(_: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    handlers::poll(cx.machine.trapped.get(), base, cx, last)
}

#[inline(always)]
fn pending_call() -> Pc {
    fixed!(invoke_pending)
}

impl Pc {
    /// Runs an instruction by its own handler, although native code has an entry there.
    pub(in crate::dispatch) fn past_entry() -> Self {
        fixed!(run_interpreted)
    }
}

impl Goto {
    /// Goes to a safepoint, and then [resumes](Self::resume) at `pc`.
    pub(super) fn pending_poll(cx: Cx, pc: Pc, base: Base) -> Self {
        cx.tier.has_paused.set(true);
        cx.machine.trapped.set(pc);
        Self { pc: fixed!(poll_pending), base }
    }

    /// Goes to the call at `base`, whose function, link and arguments are in place.
    pub(super) fn pending_call(cx: Cx, base: Base, count: usize) -> Self {
        Self::with(cx, pending_call(), base, Count::pack(count))
    }
}
