use std::rc::Rc;

use crate::dispatch::Engine;
use crate::native::{self, Step};
use crate::{Cx, Error, Value};

/// A heap and the code running in it. Clones share the VM, which stays on one thread.
#[derive(Clone)]
pub struct Vm(pub(crate) Rc<Engine>);

impl Default for Vm {
    fn default() -> Self {
        let engine = Rc::new(Engine::default());
        engine.enter(|cx| drop(cx.roots.engine.set(Rc::downgrade(&engine))));
        Self(engine)
    }
}

impl Cx<'_> {
    /// The VM that this is inside of.
    #[inline]
    pub fn vm(self) -> Vm {
        Vm(self.roots.engine().expect("a VM outlives every visit to it"))
    }
}

impl Vm {
    /// A VM with no library at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `work` direct access to the heap. No script runs, and nothing is collected, meanwhile.
    ///
    /// # Panics
    /// In the destructor of a value that this VM is collecting.
    #[inline]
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
        self.0.run(|cx| Ok(start(cx)), finish)
    }
}
