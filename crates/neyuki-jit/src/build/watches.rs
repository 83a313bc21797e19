//! Coverage's counters, and breakpoints.
//!
//! An exit resumes an instruction whose probes have been served. So an instruction is counted as
//! control comes to it, which is a side effect, before it can become the checkpoint.

use neyuki_compiler::bytecode::Target;

use super::*;

impl<'gc> Builder<'_, 'gc> {
    /// Serves the probes of instruction `index` of the current frame.
    pub(super) fn come_to(&mut self, index: usize) -> Reached {
        self.come_to_in(self.frame.script, index, self.frame.base)
    }

    pub(super) fn come_to_in(&mut self, script: Script<'gc>, index: usize, base: usize) -> Reached {
        match script.watch_on_arrival(index) {
            Watched::No => {}
            Watched::Counted(counter) => self.count_up(counter),
            Watched::Stopped => {
                self.checkpoint_at(script, index, base);
                return Err(
                    self.trusting(Trust::Probe, |this| this.exit("a breakpoint was reached"))
                );
            }
        }
        Ok(())
    }

    /// Ends the current path by taking the jump that the current instruction is.
    pub(super) fn take_jump(&mut self, to: Target) -> Ended {
        if let Watched::Counted(counter) = self.frame.script.watch_on_jump(self.frame.index) {
            self.count_up(counter);
        }
        self.go_to(to.0 as usize)
    }

    fn count_up(&mut self, counter: u64) {
        self.increment(counter);
        self.state.checkpoint = None;
    }
}
