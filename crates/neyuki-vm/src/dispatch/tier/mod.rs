//! What a compiler to native code needs from the VM. `neyuki-jit` is the one such compiler; nothing
//! here is of use to anyone else, and it changes with that crate.
//!
//! # One way out
//!
//! Native code runs on the interpreter's frames, and has written them out by the time it calls
//! anything that could look. Each [`NativeCode`] call returns a status. On [`layout::LEAVE`] every
//! native frame just returns, and the interpreter goes on from the VM's stack. That one path serves
//! failed guards, errors, yields, safepoints, stack growth and invalidation. The interpreter gets
//! back in at a function's start, at a loop's header, or after a call that yields.
//!
//! A routine that starts a coroutine or a metamethod *relays* it from one piece of native code to
//! the next. If that brings it back to its own frame, its caller need not leave.
//!
//! # Assumptions
//!
//! Whatever native code has built into itself is recorded in its [`Draft`]. A change to any of it
//! withdraws the code at once, and so does the death of an object that it names, which it never
//! keeps alive. Such a change, like a debugger's write to a frame, can only happen inside a call to
//! the VM, which then returns `LEAVE`.

mod calls;
mod draft;
mod entry;
mod heat;
pub mod layout;
pub mod routines;
mod unit;
mod view;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) use calls::call_interpreted;
pub use draft::{Draft, Guard, Pending, Resumption, Trust};
pub(super) use entry::{call_with, try_tick, with_native_stack};
use entry::{enter_compiled, resume_compiled, return_compiled};
pub(crate) use unit::{Assumption, Standing, Unit};
pub use view::{Case, Feedback, Kinds, Overload, Script, TableShape, Watched};

pub use super::cache::Lineage;
pub use super::instr::Form;
use crate::Cx;

/// A compiled function. It takes the frame's base, the VM, and either the number of arguments,
/// of which the first three follow and need not be in the frame, or the complement of the index of
/// another entry. It returns one value, [`layout::MANY`] or [`layout::LEAVE`].
///
/// Its convention is C's, but for [`HAS_OWN_CONVENTION`].
pub type NativeCode = unsafe extern "C" fn(*mut u64, *const u8, i64, u64, u64, u64) -> u64;

/// Whether [`NativeCode`] preserves no register but the frame pointer. Its callers have written
/// their values out, so saving registers is wasted, but only assembly can do without.
pub const HAS_OWN_CONVENTION: bool = cfg!(all(target_arch = "x86_64", unix));

/// Turns hot functions into native code.
pub trait Compiler {
    /// Whether it can start on another function now.
    fn is_ready(&self) -> bool;

    /// Starts on the function that `draft` is for. `reason` says why, for logs.
    fn compile(&self, draft: Draft, reason: &str);

    /// Installs the code that has been finished.
    fn poll(&self, cx: Cx);

    /// Reports that the code of the function `name` has been withdrawn.
    fn note_withdrawal(&self, name: &str, reason: &str);
}

/// A VM's native code.
#[repr(C)]
pub(crate) struct Tier {
    /// The lowest address on the native stack at which a compiled function may start its frame.
    stack_floor: Cell<usize>,
    /// Changes whenever running native code must leave.
    epoch: Cell<u64>,
    compiler: RefCell<Option<Rc<dyn Compiler>>>,
    is_eager: Cell<bool>,
    /// Whether native code has left for the safepoint that comes next.
    has_paused: Cell<bool>,
    samples: Cell<u32>,
    /// How many calls from the interpreter into native code are in progress.
    depth: Cell<u32>,
    /// The code that is installed or being compiled.
    units: RefCell<Vec<Rc<Unit>>>,
    /// Withdrawn code that may still be on the native stack.
    retired: RefCell<Vec<Rc<Unit>>>,
}

impl Default for Tier {
    fn default() -> Self {
        Self {
            stack_floor: Cell::new(0),
            epoch: Cell::new(0),
            compiler: RefCell::default(),
            is_eager: Cell::new(false),
            has_paused: Cell::new(false),
            samples: Cell::new(0),
            depth: Cell::new(0),
            units: RefCell::default(),
            retired: RefCell::default(),
        }
    }
}

impl Tier {
    /// Makes running native code leave as soon as its call to the VM returns.
    #[inline]
    pub fn interrupt(&self) {
        self.epoch.update(|epoch| epoch + 1);
    }

    /// The steps until the next safepoint, given the interpreter's `usual` number.
    pub fn period(&self, usual: u64) -> u64 {
        match self.has_paused.take() {
            // Leaving native code costs more, and there is little to learn about it. A varying
            // period does not fall in step with a loop.
            true => usual * 16 + u64::from(self.samples.get() % 8),
            false if self.is_eager.get() => 1,
            false => usual,
        }
    }
}

impl Cx<'_> {
    /// Eager compilation needs a safepoint at each step of the interpreter, to find what runs.
    /// Native code would leave at each of them, and so hardly run.
    #[cold]
    fn space_safepoints(self, is_native: bool) {
        self.tier.has_paused.set(is_native);
        if is_native { self.set_fuel(self.fuel()) } else { self.collector.request_safepoint() }
    }
}

/// Has `compiler` compile the hot functions of this VM: if it `is_eager`, all that run at all.
pub fn attach(cx: Cx, compiler: Rc<dyn Compiler>, is_eager: bool) {
    cx.tier.compiler.replace(Some(compiler));
    cx.tier.is_eager.set(is_eager);
    cx.collector.request_safepoint();
}
