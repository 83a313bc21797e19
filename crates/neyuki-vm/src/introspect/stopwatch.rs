//! Times natives by the samplers' clock, as most of them end without coming to a poll.

use std::sync::atomic::Ordering;

use super::{Event, Events};
use crate::Cx;

impl Cx<'_> {
    /// Does `work` for the native of the innermost frame.
    #[inline(always)]
    pub(crate) fn time<R>(self, work: impl FnOnce() -> R) -> R {
        let start = self.probes.clock.load(Ordering::Relaxed);
        let result = work();
        if self.probes.clock.load(Ordering::Relaxed) != start {
            self.report_elapsed(start);
        }
        result
    }

    #[cold]
    #[inline(never)]
    fn report_elapsed(self, start: u64) {
        let ticks = self.probes.clock.load(Ordering::Relaxed).saturating_sub(start);
        self.announce(Events::POLL, Event::Elapsed(ticks));
    }
}
