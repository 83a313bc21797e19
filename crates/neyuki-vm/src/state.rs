//! Everything that one VM owns. Every value in [`State`] is a root.

use std::any::TypeId;
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::BuildHasher;
use std::ops::Deref;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use neyuki_gc::raw::Collector;
use neyuki_gc::{Gc, Mutation, Rootable, Trace, Tracer};

use crate::dispatch::Machine;
use crate::dispatch::tier::Tier;
use crate::heap::{Interner, Roots};
use crate::host::HostState;
use crate::introspect::Probes;
use crate::limits::Limits;
use crate::native::Builtin;
use crate::realm::Realms;
use crate::runtime::{Metamethod, Type};
use crate::table::{RecentIndices, Records, Shapes};
use crate::{Native, Proto, Str, Table, Thread, UserData, Value};

/// Access to a VM's heap. Nothing is collected while one exists.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Cx<'gc>(pub(crate) &'gc State<'gc>);

/// The inside of a VM.
#[doc(hidden)]
#[repr(C)]
pub struct State<'gc> {
    pub(crate) collector: Collector,
    pub(crate) machine: Machine,
    pub(crate) tier: Tier,
    pub(crate) hash_seed: u64,
    pub(crate) running: Cell<Thread<'gc>>,
    pub(crate) probes: Probes<'gc>,
    pub(crate) realms: Realms<'gc>,
    pub(crate) shapes: Shapes<'gc>,
    /// The values that a native returns, or the function and arguments that it wants called.
    pub(crate) outgoing: RefCell<Vec<Value<'gc>>>,
    /// What takes the results of that call, or nil.
    pub(crate) continuation: Cell<Value<'gc>>,
    pub(crate) strings: Interner,
    pub(crate) hasher: RandomState,
    pub(crate) limits: Limits,
    pub(crate) main: Thread<'gc>,
    pub(crate) metamethod_names: [Cell<Option<Str<'gc>>>; Metamethod::ALL.len()],
    pub(crate) type_names: [Cell<Option<Str<'gc>>>; Type::COUNT],
    pub(crate) builtins: [Cell<Option<Native<'gc>>>; Builtin::COUNT],
    pub(crate) last_error: Cell<Value<'gc>>,
    pub(crate) text_buffer: Cell<Vec<u8>>,
    /// The prototypes that have run, by id. This does not keep them alive.
    pub(crate) live_code: RefCell<HashMap<u64, Proto<'gc>>>,
    pub(crate) recent_indices: RecentIndices,
    pub(crate) last_proto_id: Cell<u64>,
    pub(crate) last_cell_id: Cell<u32>,
    pub(crate) stores_into_big_tables: Cell<usize>,
    pub(crate) records: Records<'gc>,
    pub(crate) roots: Rc<Roots>,
    pub(crate) host: HostState,
    registry: OnceCell<Table<'gc>>,
    singletons: RefCell<Vec<(TypeId, UserData<'gc>)>>,
}

impl<'gc> State<'gc> {
    pub(crate) fn new(collector: Collector, main: Thread<'gc>) -> Self {
        let hasher = RandomState::default();
        Self {
            collector,
            machine: Machine::default(),
            tier: Tier::default(),
            hash_seed: hasher.hash_one(0),
            running: Cell::new(main),
            probes: Probes::default(),
            realms: Realms::default(),
            shapes: Shapes::default(),
            outgoing: RefCell::default(),
            continuation: Cell::default(),
            strings: Interner::default(),
            hasher,
            limits: Limits::default(),
            main,
            metamethod_names: std::array::from_fn(|_| Cell::new(None)),
            type_names: Default::default(),
            builtins: Default::default(),
            last_error: Cell::default(),
            text_buffer: Cell::default(),
            live_code: RefCell::default(),
            recent_indices: RecentIndices::default(),
            last_proto_id: Cell::new(0),
            last_cell_id: Cell::new(0),
            stores_into_big_tables: Cell::new(0),
            records: Records::default(),
            roots: Rc::default(),
            host: HostState::default(),
            registry: OnceCell::new(),
            singletons: RefCell::default(),
        }
    }

    pub(crate) fn trace_state(&self, tracer: &mut Tracer) {
        (self.running.get(), self.main, self.registry.get().copied()).trace(tracer);
        self.last_error.get().trace(tracer);
        self.probes.trace(tracer);
        self.records.forget_names();
        self.realms.trace(tracer);
        self.shapes.trace(tracer);
        self.metamethod_names
            .iter()
            .chain(&self.type_names)
            .for_each(|name| name.get().trace(tracer));
        self.builtins.iter().for_each(|builtin| builtin.get().trace(tracer));
        self.singletons.borrow().iter().for_each(|(_, singleton)| singleton.trace(tracer));
        // These two carry values only from a native to the dispatcher, with no safepoint between.
        if !tracer.is_survey() {
            self.outgoing.borrow_mut().clear();
            self.continuation.take();
        }
    }
}

impl<'gc> Cx<'gc> {
    /// The right to allocate and write [`Gc`]s in this VM's heap.
    #[inline(always)]
    #[allow(unsafe_code, reason = "this is where the VM's brand meets the collector's")]
    pub fn mutation(self) -> Mutation<'gc> {
        // SAFETY: a `Cx` promises the same as a `Mutation`.
        unsafe { Mutation::new(&self.0.collector) }
    }

    /// The coroutine that is executing, or the main program.
    #[inline(always)]
    pub fn running_thread(self) -> Thread<'gc> {
        self.running.get()
    }

    /// The main program's thread.
    #[inline(always)]
    pub fn main_thread(self) -> Thread<'gc> {
        self.main
    }

    /// An ordinary table that libraries and hosts share, and that `getreg` gives to scripts.
    pub fn registry(self) -> Table<'gc> {
        *self.registry.get_or_init(|| Table::new(self))
    }

    /// The value of the most recent error that reached the host.
    pub fn last_error(self) -> Value<'gc> {
        self.last_error.get()
    }

    /// This VM's one `T`, made on first use. Libraries keep their state here.
    #[inline]
    pub fn data<T: Default + 'static>(self) -> &'gc T {
        let singleton = self.singleton(TypeId::of::<T>(), || UserData::new(self, T::default()));
        singleton.downcast().expect("a singleton has the type that it is filed under")
    }

    /// As [`data`](Self::data), for state that holds script values. `R` names its type.
    #[inline]
    pub fn traced_data<R: Rootable + 'static>(
        self,
        make: impl FnOnce() -> R::Root<'gc>,
    ) -> Gc<'gc, R::Root<'gc>> {
        let singleton =
            self.singleton(TypeId::of::<(R,)>(), || UserData::traced::<R>(self, make()));
        singleton.downcast_traced::<R>().expect("a singleton has the type that it is filed under")
    }

    #[inline]
    fn singleton(self, id: TypeId, make: impl FnOnce() -> UserData<'gc>) -> UserData<'gc> {
        let latest = self.singletons.borrow().first().copied().filter(|(known, _)| *known == id);
        latest.map_or_else(|| self.promote_singleton(id, make), |(_, singleton)| singleton)
    }

    /// Finds or makes a singleton and puts it first, where a loop will find it at once.
    #[inline(never)]
    fn promote_singleton(self, id: TypeId, make: impl FnOnce() -> UserData<'gc>) -> UserData<'gc> {
        let known = self.singletons.borrow().iter().position(|(known, _)| *known == id);
        let made = known.is_none().then(|| (id, make()));
        let mut singletons = self.singletons.borrow_mut();
        singletons.extend(made);
        let index = known.unwrap_or(singletons.len() - 1);
        singletons.swap(0, index);
        singletons[0].1
    }
}

#[doc(hidden)]
impl<'gc> Deref for Cx<'gc> {
    type Target = State<'gc>;

    #[inline(always)]
    fn deref(&self) -> &State<'gc> {
        self.0
    }
}
