//! Times natives by an observer's clock, as most of them end without coming to a poll.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Event, Events};
use crate::Cx;
use crate::native::NativeFn;

#[derive(Default)]
pub(super) struct Stopwatch {
    /// Whether there is a clock, which is all that a call looks at while there is none.
    is_on: Cell<bool>,
    clock: RefCell<Option<Arc<AtomicU64>>>,
}

impl Stopwatch {
    pub fn set_clock(&self, clock: Option<Arc<AtomicU64>>) {
        self.is_on.set(clock.is_some());
        self.clock.replace(clock);
    }

    #[inline(always)]
    fn read(&self) -> Option<u64> {
        self.clock.borrow().as_ref().map(|clock| clock.load(Ordering::Relaxed))
    }
}

impl Cx<'_> {
    /// What to call in order to run a native whose body is `body`.
    #[inline(always)]
    pub(crate) fn timed(self, body: NativeFn) -> NativeFn {
        if self.probes.stopwatch.is_on.get() {
            std::hint::cold_path();
            return |cx, args| cx.time(|| (args.callee().0.call)(cx, args));
        }
        body
    }

    /// Does `work` for the native of the innermost frame.
    #[inline(always)]
    pub(crate) fn time<R>(self, work: impl FnOnce() -> R) -> R {
        let stopwatch = &self.probes.stopwatch;
        let start = if stopwatch.is_on.get() { stopwatch.read() } else { None };
        let result = work();
        if let Some(start) = start
            && let Some(end) = stopwatch.read().filter(|end| *end > start)
        {
            self.report_elapsed(end - start);
        }
        result
    }

    #[cold]
    fn report_elapsed(self, ticks: u64) {
        self.announce(Events::POLL, Event::Elapsed(ticks));
    }
}
