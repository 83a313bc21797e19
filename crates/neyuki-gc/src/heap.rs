//! A heap with one root: the safe way to own a collector.

use crate::raw::{Client, Collector, Effort, Object};
use crate::{Gc, Mutation, Trace, Tracer};

/// Names the type of a heap's root for every brand.
pub trait Rootable {
    /// The value from which everything alive is reachable.
    type Root<'gc>: Trace + 'gc;
}

/// A collected heap with one root.
pub struct Heap<R: Rootable> {
    collector: Collector,
    /// A boxed `R::Root`.
    root: Object,
    /// Invariant: a subtype of `R` may name another root.
    _root: std::marker::PhantomData<fn(R) -> R>,
}

impl<R: Rootable> Heap<R> {
    /// A heap whose root `build` makes.
    pub fn new(build: impl for<'gc> FnOnce(Mutation<'gc>) -> R::Root<'gc>) -> Self {
        // SAFETY: the collector stays private, and its objects are reached only under a brand.
        let collector = unsafe { Collector::new() };
        // SAFETY: `build` works for any brand, so it cannot keep one; the heap keeps its root alive.
        let root = unsafe {
            let mc = Mutation::new(&collector);
            Gc::new(mc, build(mc)).object()
        };
        Self { collector, root, _root: std::marker::PhantomData }
    }

    /// Runs `work` on the root, then collects if enough has been allocated.
    ///
    /// A pointer cannot leave:
    ///
    /// ```compile_fail
    /// # use neyuki_gc::*;
    /// # struct Empty; impl Rootable for Empty { type Root<'gc> = (); }
    /// let mut heap = Heap::<Empty>::new(|_| ());
    /// let escaped = heap.enter(|mc, _| Gc::new(mc, 1));
    /// ```
    ///
    /// It cannot move to another heap:
    ///
    /// ```compile_fail,E0521
    /// # use neyuki_gc::*;
    /// # struct Slot; impl Rootable for Slot { type Root<'gc> = GcCell<Option<Gc<'gc, i32>>>; }
    /// let mut first = Heap::<Slot>::new(|_| GcCell::new(None));
    /// let mut second = Heap::<Slot>::new(|_| GcCell::new(None));
    /// first.enter(|mine, root| {
    ///     second.enter(|theirs, _| root.set(mine, root.value(), Some(Gc::new(theirs, 1))))
    /// });
    /// ```
    ///
    /// A store cannot skip the barrier, as only this crate's cells can be in the heap:
    ///
    /// ```compile_fail,E0277
    /// # use neyuki_gc::*;
    /// #[derive(Trace)]
    /// struct Unguarded<'gc>(std::cell::Cell<Option<Gc<'gc, i32>>>);
    /// ```
    ///
    /// A pointer cannot be hidden from the collector:
    ///
    /// ```compile_fail
    /// # use neyuki_gc::*;
    /// #[derive(Trace)]
    /// struct Hidden<'gc>(#[trace(skip)] Gc<'gc, i32>);
    /// ```
    ///
    /// And a destructor cannot follow one:
    ///
    /// ```compile_fail,E0119
    /// # use neyuki_gc::*;
    /// #[derive(Trace)]
    /// struct Noisy<'gc>(Gc<'gc, i32>);
    /// impl Drop for Noisy<'_> {
    ///     fn drop(&mut self) { println!("{}", *self.0) }
    /// }
    /// ```
    pub fn enter<T>(
        &mut self,
        work: impl for<'gc> FnOnce(Mutation<'gc>, Gc<'gc, R::Root<'gc>>) -> T,
    ) -> T {
        // SAFETY: `work` cannot keep the brand, and `&mut self` rules out a step meanwhile.
        let result = unsafe { work(Mutation::new(&self.collector), Gc::from_object(self.root)) };
        if self.collector.is_step_due() {
            self.step(Effort::Paced);
        }
        result
    }

    /// Frees everything that is unreachable, running its destructors.
    pub fn collect(&mut self) {
        self.step(Effort::Full);
    }

    /// Collects after every [`enter`](Self::enter), and checks the heap.
    pub fn set_stress(&mut self, on: bool) {
        self.collector.set_stress(on);
    }

    fn step(&mut self, effort: Effort) {
        // SAFETY: outside `enter`, the root is the only pointer into the heap.
        unsafe { self.collector.step(&OneRoot(self.root), effort) };
    }
}

struct OneRoot(Object);

// SAFETY: every object of a `Heap` is boxed, and so reports its own pointers.
unsafe impl Client for OneRoot {
    fn trace_roots(&self, tracer: &mut Tracer) {
        tracer.mark(self.0);
    }
}
