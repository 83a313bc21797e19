//! Making a VM, and the limits that it runs under.

use super::Result;
use crate::native::{self, Builtin};
use crate::{Cx, Dialect, InterruptHandle, Library, Vm};

/// The settings of a new VM. By default it has no library, and no limit on fuel or memory.
#[must_use]
pub struct Builder(pub(super) Result<Vm>);

impl Builder {
    /// Adds a library to both dialects. Later ones can replace the globals of earlier ones.
    pub fn library(self, library: impl Library + 'static) -> Self {
        self.try_set(|cx| cx.add_library(library))
    }

    /// Sets the dialect of chunks whose names end in neither `.nyk` nor `.lua`. It is Neyuki.
    pub fn dialect(self, dialect: Dialect) -> Self {
        self.set(|cx| cx.host.dialect.set(dialect))
    }

    /// See [`Vm::set_memory_limit`].
    pub fn memory_limit(self, bytes: usize) -> Self {
        self.set(|cx| cx.set_memory_limit(bytes))
    }

    /// See [`Vm::set_fuel`].
    pub fn fuel(self, fuel: u64) -> Self {
        self.set(|cx| cx.set_fuel(Some(fuel)))
    }

    /// Sets the call depth that scripts can count on. The overflow comes by about twice that.
    pub fn call_depth(self, frames: usize) -> Self {
        self.set(|cx| cx.set_call_depth(frames))
    }

    /// Sets the size of the largest integer.
    pub fn integer_bits(self, bits: usize) -> Self {
        self.set(|cx| cx.set_integer_bits(bits))
    }

    /// The VM.
    pub fn build(self) -> Result<Vm> {
        self.0
    }

    pub(super) fn set(self, change: impl for<'gc> FnOnce(Cx<'gc>)) -> Self {
        self.try_set(|cx| {
            change(cx);
            Ok(())
        })
    }

    fn try_set(self, change: impl for<'gc> FnOnce(Cx<'gc>) -> native::Result<'gc, ()>) -> Self {
        Self(self.0.and_then(|vm| vm.enter(|cx| Ok(change(cx)?)).map(|()| vm)))
    }
}

impl Vm {
    /// Starts to make a VM.
    pub fn builder() -> Builder {
        Builder(Ok(Self::new()))
    }

    /// The fuel that is left, if it is limited.
    pub fn fuel(&self) -> Option<u64> {
        self.enter(|cx| cx.fuel())
    }

    /// Limits how much more work scripts may do, or lifts the limit. A call or a loop iteration
    /// uses one unit, and library functions use more for long work.
    pub fn set_fuel(&self, fuel: Option<u64>) {
        self.enter(|cx| cx.set_fuel(fuel));
    }

    /// Stops a script once more than `bytes` are alive.
    pub fn set_memory_limit(&self, bytes: usize) {
        self.enter(|cx| cx.set_memory_limit(bytes));
    }

    /// The bytes in use, garbage that has not been found yet included.
    pub fn used_memory(&self) -> usize {
        self.enter(|cx| cx.used_memory())
    }

    /// A handle that stops this VM from any thread.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.enter(|cx| cx.interrupt_handle())
    }

    /// Frees everything that is unreachable, and runs the finalizers that are due.
    pub fn gc_collect(&self) -> Result<()> {
        // The first pass runs finalizers and turns traced fields into edges; the second frees.
        (0..2).try_for_each(|_| {
            self.with(|cx| {
                cx.host.failures.forget_dropped();
                cx.last_error.take();
                Ok(())
            })?;
            self.run(|cx| Ok(cx.call(cx.builtin(Builtin::Collect), &[])), |_, _| ())
        })
    }
}
