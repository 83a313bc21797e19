use std::rc::Rc;

use crate::dispatch::Engine;
use crate::native::{self, Step};
use crate::{Cx, Error, Value};

/// A heap and the code running in it. Clones share the VM, which stays on one thread.
#[derive(Clone, Default)]
pub struct Vm(Rc<Engine>);

impl Vm {
    /// A VM with no library at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `work` direct access to the heap. No script runs, and nothing is collected, meanwhile.
    pub fn enter<R>(&self, work: impl for<'gc> FnOnce(Cx<'gc>) -> R) -> R {
        self.0.enter(work)
    }

    /// Runs `start` as if it were a native function, with whatever calls that asks for, and hands
    /// the results to `finish`.
    pub fn run<R>(
        &self,
        start: impl for<'gc> FnOnce(Cx<'gc>) -> native::Result<'gc, Step<'gc>>,
        finish: impl for<'gc> FnOnce(Cx<'gc>, &[Value<'gc>]) -> R,
    ) -> Result<R, Error> {
        self.0.run(start, finish)
    }
}
