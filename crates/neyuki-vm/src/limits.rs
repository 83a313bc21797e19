//! Fuel, interrupts and the other limits that a host can set.
//!
//! Each call and each loop iteration takes one off the collector's countdown, and natives take
//! more for long work. Only when that runs out are the limits looked at.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use neyuki_messages::Dialect;
use neyuki_number::Rules;

use crate::native::{Fault, Result};
use crate::{Cx, Stop};

/// The most values in one call, return or `unpack`.
pub const MAX_VALUES: usize = 1_000_000;
/// A prime, so that sampling at the checks does not fall in step with a program's loops.
const STEPS_BETWEEN_CHECKS: u64 = 2003;

/// The steps that a native may take past the end of the countdown, which stays at its end for as
/// long as a collection is due.
const OVERDRAFT: i32 = 64;

pub(crate) struct Limits {
    /// What is left besides the steps in the countdown.
    fuel: Cell<Option<u64>>,
    /// The steps that have been put in the countdown, less those that were taken back.
    granted: Cell<u64>,
    /// The [spent fuel](Cx::spent_fuel) at which the running task is to be set aside.
    slice_end: Cell<Option<u64>>,
    interrupt: InterruptHandle,
    pub call_depth: Cell<usize>,
    integer_bits: Cell<usize>,
    pub is_stressed: Cell<bool>,
    pub is_collector_stopped: Cell<bool>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: Cell::new(None),
            granted: Cell::new(0),
            slice_end: Cell::new(None),
            interrupt: InterruptHandle::default(),
            call_depth: Cell::new(220_000),
            integer_bits: Cell::new(Rules::new(Dialect::Neyuki).max_bits),
            is_stressed: Cell::new(false),
            is_collector_stopped: Cell::new(false),
        }
    }
}

/// Stops a running VM from any thread, or from a signal handler.
#[derive(Clone, Debug, Default)]
pub struct InterruptHandle(Arc<AtomicBool>);

impl InterruptHandle {
    /// Makes the code that is running, or the next to run, end with [`Stop::Interrupted`].
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// The flag that `interrupt` sets, in the form that signal libraries take.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

impl<'gc> Cx<'gc> {
    /// Uses `steps` of fuel. One step is about a loop iteration, or 64 bytes copied.
    #[inline(always)]
    pub fn spend(self, steps: usize) {
        let steps = steps.min(i32::MAX as usize) as i32;
        self.collector.countdown.update(|left| left.saturating_sub(steps).max(i32::MIN / 2));
    }

    /// Uses `steps` of fuel, and fails if the program must stop. Long loops in natives call this.
    #[inline(always)]
    pub fn charge(self, steps: usize) -> Result<'gc, ()> {
        self.spend(steps);
        if self.collector.countdown.get() >= -OVERDRAFT {
            Ok(())
        } else {
            self.check_inside_native()
        }
    }

    #[cold]
    fn check_inside_native(self) -> Result<'gc, ()> {
        self.check_limits()?;
        if !self.collector.has_room_for(0) || self.collector.is_exhausted() {
            return Err(Fault::out_of_memory());
        }
        // No collection happens here, so one that is due must not be put off with the refill.
        if self.collector.is_step_due() && self.is_collector_running() {
            self.collector.request_safepoint();
        }
        Ok(())
    }

    /// Fails if the program must stop, and otherwise refills the countdown. A native that waits
    /// calls this now and then.
    pub fn check_limits(self) -> Result<'gc, ()> {
        let fuel = self.fuel();
        self.set_fuel(fuel);
        self.poll_probes();
        let interrupt = &self.limits.interrupt.0;
        if interrupt.load(Ordering::Relaxed) && interrupt.swap(false, Ordering::Relaxed) {
            return Err(Stop::Interrupted.into());
        }
        if fuel == Some(0) { Err(Stop::OutOfFuel.into()) } else { Ok(()) }
    }

    /// The fuel that is left, if it is limited.
    pub fn fuel(self) -> Option<u64> {
        self.limits.fuel.get().map(|fuel| fuel.saturating_add_signed(self.unused_steps()))
    }

    /// All the fuel that has been used, limited or not.
    pub(crate) fn spent_fuel(self) -> u64 {
        self.limits.granted.get().saturating_add_signed(-self.unused_steps())
    }

    fn unused_steps(self) -> i64 {
        let unused = self.collector.reset_countdown(0);
        self.collector.reset_countdown(unused);
        unused.into()
    }

    pub(crate) fn replace_slice_end(self, end: Option<u64>) -> Option<u64> {
        let previous = self.limits.slice_end.replace(end);
        self.set_fuel(self.fuel());
        previous
    }

    #[inline]
    pub(crate) fn is_slice_over(self) -> bool {
        self.limits.slice_end.get().is_some_and(|end| self.spent_fuel() >= end)
    }

    /// Limits how much more work scripts may do, or lifts the limit.
    pub fn set_fuel(self, fuel: Option<u64>) {
        let period =
            if self.limits.is_stressed.get() { 1 } else { self.tier.period(STEPS_BETWEEN_CHECKS) };
        self.refill(fuel, period);
    }

    /// Moves at most `period` steps from `fuel` to the countdown.
    pub(crate) fn refill(self, fuel: Option<u64>, period: u64) {
        let spent = self.spent_fuel();
        let slice = self.limits.slice_end.get().filter(|end| *end > spent).map(|end| end - spent);
        let steps = fuel.into_iter().chain(slice).fold(period, u64::min);
        self.limits.granted.set(spent + steps);
        self.limits.fuel.set(fuel.map(|fuel| fuel - steps));
        self.collector.reset_countdown(steps as i32);
    }

    /// A handle that stops this VM.
    pub fn interrupt_handle(self) -> InterruptHandle {
        self.limits.interrupt.clone()
    }

    /// Limits the bytes that may be alive.
    pub fn set_memory_limit(self, bytes: usize) {
        self.collector.set_limit(bytes);
    }

    /// The bytes in use, garbage that has not been found yet included.
    pub fn used_memory(self) -> usize {
        self.collector.used_bytes()
    }

    /// Makes room for `additional` bytes in a native's own buffer, within the memory limits.
    #[inline]
    pub fn reserve<T>(self, buffer: &mut Vec<T>, additional: usize) -> Result<'gc, ()> {
        let has_room = buffer.capacity() - buffer.len() >= additional || {
            let bytes = buffer.len().saturating_add(additional).saturating_mul(size_of::<T>());
            self.collector.has_room_for(bytes) && buffer.try_reserve(additional).is_ok()
        };
        if has_room { Ok(()) } else { Err(Fault::out_of_memory()) }
    }

    /// Sets the call depth that scripts can count on. The overflow comes by about twice that.
    pub fn set_call_depth(self, frames: usize) {
        self.limits.call_depth.set(frames);
    }

    /// Sets the size of the largest integer.
    pub fn set_integer_bits(self, bits: usize) {
        self.limits.integer_bits.set(bits);
    }

    /// The rules of arithmetic in `dialect`, with this VM's limit on integers.
    #[inline]
    pub fn number_rules(self, dialect: Dialect) -> Rules {
        Rules { dialect, max_bits: self.limits.integer_bits.get() }
    }

    /// Collects at every safepoint and checks the heap.
    pub fn set_gc_stress(self, on: bool) {
        self.limits.is_stressed.set(on);
        self.collector.set_stress(on);
        self.collector.request_safepoint();
    }

    /// Whether the collector runs by itself.
    pub fn is_collector_running(self) -> bool {
        !self.limits.is_collector_stopped.get()
    }

    /// Stops or restarts automatic collection. A memory limit still holds.
    pub fn set_collector_running(self, on: bool) {
        self.limits.is_collector_stopped.set(!on);
    }
}
