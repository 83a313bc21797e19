//! Coroutines. [`crate::dispatch`] gives the stack's layout.

use std::cell::Cell;
use std::ptr::NonNull;
use std::slice;

use neyuki_gc::raw::{Object, SizeClass};
use neyuki_gc::{GcCell, Trace, Tracer};

use super::{Table, Value, boxed_value};
use crate::Cx;
use crate::dispatch::{Position, SLACK};
use crate::introspect::Watch;

boxed_value! {
    /// A coroutine, or the main program.
    Thread(ThreadData<'gc>), Other, as_thread
}

/// What a coroutine is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Made, and not yet resumed.
    Fresh,
    /// Waiting in a yield.
    Suspended,
    /// Executing.
    Running,
    /// Waiting for a coroutine that it resumed.
    Normal,
    /// Returned, or closed.
    Finished,
    /// Stopped by an error, with its frames intact.
    Failed,
}

const INITIAL_SLOTS: usize = 56;

/// The running thread is a root. Any other is remembered when it stops running or is written to.
pub(crate) struct ThreadData<'gc> {
    /// A blob of `capacity` slots, all of which hold values that are alive or were at the last
    /// collection: each collection traces the slots in use and clears the others.
    pub stack: Cell<NonNull<Value<'static>>>,
    pub capacity: Cell<usize>,
    /// How many slots frames may use. At least [`SLACK`] more exist.
    pub usable: Cell<usize>,
    /// Where the thread stands, whenever it is not executing instructions.
    pub position: Cell<Position>,
    pub status: Cell<Status>,
    /// Set between a stack overflow and its catch, while the handler has extra room.
    pub is_overflowing: Cell<bool>,
    /// How many calls in progress a yield cannot cross.
    pub barriers: Cell<u32>,
    /// How many threads wait for this one.
    pub depth: Cell<u32>,
    pub resumer: Cell<Option<Thread<'gc>>>,
    /// The stack indices of the values to be closed, ascending.
    pub to_close: Cell<Option<Table<'gc>>>,
    pub error: Cell<Value<'gc>>,
    pub watch: Watch<'gc>,
    attachment: GcCell<Value<'gc>>,
}

impl<'gc> Thread<'gc> {
    /// A coroutine that will call `function`.
    pub fn new(cx: Cx<'gc>, function: Value<'gc>) -> Self {
        let thread = Self::with_collector(&cx.collector);
        // SAFETY: the stack is new, and longer than the first frame.
        unsafe { thread.0.position.set(thread.0.position.get().prepare_coroutine(function)) };
        thread
    }

    /// A thread with no frame but the root.
    pub(crate) fn with_collector(collector: &neyuki_gc::raw::Collector) -> Self {
        let class = const { SizeClass::of(INITIAL_SLOTS * 8).unwrap() };
        let stack = collector.allocate_small(class).cast::<Value<'static>>();
        // SAFETY: the blob has that many slots, and the thread, which the kind names, owns it.
        unsafe {
            (0..INITIAL_SLOTS).for_each(|index| stack.add(index).write(Value::NIL));
            let data = ThreadData {
                stack: Cell::new(stack),
                capacity: Cell::new(INITIAL_SLOTS),
                usable: Cell::new(INITIAL_SLOTS - SLACK),
                position: Cell::new(Position::root(stack)),
                status: Cell::new(Status::Fresh),
                is_overflowing: Cell::new(false),
                barriers: Cell::new(0),
                depth: Cell::new(0),
                resumer: Cell::new(None),
                to_close: Cell::new(None),
                error: Cell::default(),
                watch: Watch::default(),
                attachment: GcCell::default(),
            };
            Self::allocate(collector, data)
        }
    }

    /// What the coroutine is doing.
    #[inline(always)]
    pub fn status(self) -> Status {
        self.0.status.get()
    }

    /// The error that stopped the coroutine, while its status is [`Status::Failed`].
    pub fn error(self) -> Value<'gc> {
        self.0.error.get()
    }

    /// Whether the coroutine could yield from where it stands.
    pub fn is_yieldable(self, cx: Cx<'gc>) -> bool {
        self != cx.main_thread() && self.0.barriers.get() == 0 && !self.0.watch.is_paused()
    }

    /// A value that a library keeps with the coroutine, such as its task's state.
    pub fn attachment(self) -> Value<'gc> {
        self.0.attachment.get()
    }

    /// Replaces the [`attachment`](Self::attachment).
    pub fn set_attachment(self, cx: Cx<'gc>, value: Value<'gc>) {
        self.0.set(cx.mutation(), &self.0.attachment, value);
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Object {
        // SAFETY: the object is used only under this heap's brand.
        unsafe { self.0.object() }
    }
}

impl ThreadData<'_> {
    /// Reports what the thread holds, and clears the slots that it does not use.
    pub fn trace_content(&self, tracer: &mut Tracer) {
        let (stack, capacity) = (self.stack.get(), self.capacity.get());
        // SAFETY: the stack is a blob of `capacity` slots, and the position lies within it. A
        // survey comes while a native borrows its arguments, which are neither dead nor unused.
        unsafe {
            tracer.keep_blob(stack.cast(), capacity * 8);
            tracer.charge(capacity);
            if tracer.is_exhaustive() {
                self.position.get().clear_dead_registers();
            }
            let used = self.position.get().top_index(stack);
            assert!(used <= capacity);
            slice::from_raw_parts(stack.as_ptr(), used).iter().for_each(|it| it.trace(tracer));
            if !tracer.is_survey() {
                slice::from_raw_parts_mut(stack.add(used).as_ptr(), capacity - used)
                    .fill(Value::NIL);
            }
        }
        (self.resumer.get(), self.to_close.get(), self.error.get()).trace(tracer);
        self.watch.own.hook.get().trace(tracer);
        self.attachment.trace(tracer);
    }
}

// SAFETY: everything is reported, under the barrier rule on the struct.
unsafe impl Trace for ThreadData<'_> {
    fn trace(&self, tracer: &mut Tracer) {
        self.trace_content(tracer);
    }
}
