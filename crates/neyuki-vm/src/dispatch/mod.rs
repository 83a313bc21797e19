//! The interpreter.
//!
//! # Code
//!
//! A function's verified bytecode is mirrored by private [`Instr`]s, one for one, each of which
//! starts with the address of its handler and ends by jumping to the next one's. An instruction is
//! decoded when it first runs, and its handler is specialised to the operands seen so far
//! ([`feedback`], [`select`]). When a handler's guess fails, the instruction is widened and run by
//! [`execute`], which can run anything. Constants are copied into instructions, so changing one
//! sends the whole function back to the undecoded state.
//!
//! # Frames
//!
//! Each coroutine has one stack of values. A frame is `[function][link][registers...]`, and its
//! *base* is its first register. The link is the caller's `Call` instruction, which knows how far
//! below the caller's base lies. A frame that no `Call` made has one of the fixed [`Link`]s
//! instead, and two more words below: `[saved][distance][function][link]`. Metamethods, `pcall`,
//! callbacks of natives and finalizers are all such frames, so the native stack never grows with
//! the script's, and a coroutine can yield from any depth.
//!
//! # The contract
//!
//! Every `unsafe fn` of this module has the same one, so their bodies do not repeat it:
//!
//! - `base` is a frame of the running thread, and the stack has room for its registers and
//!   [`SLACK`] slots more. Growing the stack moves it, so whatever may grow it returns a new base.
//! - `pc` belongs to that frame's function, or is the frame's link. The verifier has checked every
//!   register, constant and jump in it, and [`select`] has laid out the operands for the handler.
//! - Every slot holds a value that is alive, or a link or distance, whose bits read as a float.
//! - A collection happens only in [`safepoint`], where nothing but the stack holds values. That is
//!   why `'static` can stand in for the brand here.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "this is dispatch; see the contract")]

/// The address of a new instruction that belongs to no function and has `$handler`.
macro_rules! fixed {
    ($handler:expr) => {
        fixed!($handler, Root)
    };
    ($handler:expr, $link:ident) => {{
        use $crate::dispatch::instr::{Fixed, Instr, Link, Pc};
        static INSTR: Fixed = Fixed(Instr::new($handler, Link::$link));
        Pc::of(&INSTR.0)
    }};
}

mod cache;
mod call;
mod callback;
mod code;
mod coroutine;
mod engine;
mod execute;
mod feedback;
mod frames;
mod fusion;
mod handlers;
mod host;
mod instr;
mod iteration;
mod pause;
mod safepoint;
mod select;
mod stack;
pub mod tier;
mod trapped;
mod traps;
mod unwind;

use std::cell::Cell;
use std::ptr;

pub(crate) use code::Code;
pub(crate) use engine::Engine;
pub use frames::Frame;
pub(crate) use frames::{Caller, Frames, Slot};
pub(crate) use handlers::native_entry;
pub(crate) use host::{Answer, Callback, HostCall};
pub(crate) use instr::Pc;
use instr::{Form, Instr, Link};
use stack::Base;
pub(crate) use stack::{Position, SLACK};

use crate::Error;

type Cx = crate::Cx<'static>;
type Value = crate::Value<'static>;
type Table = crate::Table<'static>;
type Thread = crate::Thread<'static>;
type Proto = crate::Proto<'static>;
type Fault = crate::native::Fault<'static>;
type Result<T> = crate::native::Result<'static, T>;

/// Runs one instruction and goes on to the next. The last argument is the result of the previous
/// instruction, which is in its register too; at a function's entry it is the [`Count`].
///
/// So that the jump to the next handler is a tail call, a handler has no local with a destructor
/// or whose address escapes, and leaves slow work to functions that return a [`Goto`].
pub(crate) type Handler = unsafe fn(Pc, Base, Cx, Value) -> Exit;

/// Why control has come back to the driver.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Exit {
    /// Go on at [`Machine::resume`].
    Continue,
    /// The host's call is over. The base in `resume` is its frame.
    Finished,
}

/// Where to go on. [`Machine::last`] goes with it.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub(crate) struct Goto {
    pc: Pc,
    base: Base,
}

/// The interpreter's state besides its handlers' arguments.
#[repr(C)]
pub(crate) struct Machine {
    /// The end of the slots that the running thread's frames may use.
    limit: Cell<Base>,
    /// The end of an open list of values.
    top: Cell<Base>,
    /// Also the second result of a routine that native code calls.
    last: Cell<u64>,
    resume: Cell<Goto>,
    /// Where the innermost driver has the native stack, and how far below a safepoint last did.
    driver_stack: Cell<usize>,
    safepoint_depth: Cell<usize>,
    /// The instruction that is about to run without its trap or its entry into native code.
    trapped: Cell<Pc>,
    /// Whether the host may run code: no instruction is executing and no `Cx` exists.
    is_idle: Cell<bool>,
    pub is_finalizing: Cell<bool>,
    /// The error that the host's innermost call is ending with.
    failure: Cell<Option<Error>>,
    /// The panic that it is ending with instead.
    panic: Cell<Option<Box<dyn std::any::Any + Send>>>,
    /// How many of the host's calls are in progress.
    nesting: Cell<u32>,
    /// Whether anything has been collected since the host's outermost call began.
    has_collected: Cell<bool>,
}

impl Default for Machine {
    fn default() -> Self {
        let nowhere = Base(ptr::null_mut());
        Self {
            limit: Cell::new(nowhere),
            top: Cell::new(nowhere),
            last: Cell::new(0),
            driver_stack: Cell::new(0),
            safepoint_depth: Cell::new(0),
            resume: Cell::new(Goto { pc: Link::Root.pc(), base: nowhere }),
            trapped: Cell::new(Link::Root.pc()),
            is_idle: Cell::new(true),
            is_finalizing: Cell::new(false),
            failure: Cell::new(None),
            panic: Cell::new(None),
            nesting: Cell::new(0),
            has_collected: Cell::new(false),
        }
    }
}

/// A number of arguments, in the place of a handler's last value.
struct Count;

impl Count {
    #[inline(always)]
    fn pack(count: usize) -> Value {
        Value::computed_float(f64::from_bits(count as u64))
    }

    #[inline(always)]
    fn unpack(last: Value) -> usize {
        last.to_bits() as usize
    }
}

impl Goto {
    #[inline(always)]
    fn with(cx: Cx, pc: Pc, base: Base, last: Value) -> Self {
        cx.machine.last.set(last.to_bits());
        Self { pc, base }
    }

    /// Ends the instruction at `pc`, whose result is `value`.
    #[inline(always)]
    unsafe fn result(cx: Cx, pc: Pc, base: Base, value: Value) -> Self {
        base.set(pc.a(), value);
        Self::with(cx, pc.next(), base, value)
    }

    /// Ends the instruction at `pc`, which has no result.
    #[inline(always)]
    unsafe fn after(pc: Pc, base: Base) -> Self {
        Self { pc: pc.next(), base }
    }

    #[inline(always)]
    unsafe fn run(self, cx: Cx) -> Exit {
        dispatch(self.pc, self.base, cx, Value::from_bits(cx.machine.last.get()))
    }

    /// Goes on by way of the driver. That bounds the native stack even if a handler's jump should
    /// have been compiled as a call.
    #[inline(always)]
    fn run_from_driver(self, cx: Cx) -> Exit {
        cx.machine.resume.set(self);
        // Were the result known, a jump to this handler would become a call and a constant.
        if opaque(0) == 0 { Exit::Continue } else { Exit::Finished }
    }
}

#[inline(always)]
unsafe fn dispatch(pc: Pc, base: Base, cx: Cx, last: Value) -> Exit {
    if cfg!(tail_calls) {
        pc.handler.get()(pc, base, cx, last)
    } else {
        Goto::with(cx, pc, base, last).run_from_driver(cx)
    }
}

/// Hides `value` from the optimizer, at no cost and without giving it an address.
#[inline(always)]
fn opaque(#[cfg_attr(not(tail_calls), allow(unused_mut))] mut value: usize) -> usize {
    #[cfg(tail_calls)]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

/// Takes a step off the countdown, and tells whether a safepoint is due.
#[inline(always)]
fn tick(cx: Cx) -> bool {
    let countdown = &cx.collector.countdown;
    countdown.set(countdown.get().wrapping_sub(1));
    countdown.get() < 0
}
