//! Everything that one VM owns. Every value in [`State`] is a root.

use std::any::TypeId;
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::{FixedState, RandomState};
use neyuki_gc::raw::Collector;
use neyuki_gc::{Gc, Mutation, Rootable, Static, Trace, Tracer};

use crate::dispatch::Machine;
use crate::dispatch::tier::Tier;
use crate::heap::{Interner, Plain, Roots};
use crate::host::HostState;
use crate::introspect::Probes;
use crate::limits::Limits;
use crate::native::{Builtin, Outgoing};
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
    pub(crate) outgoing: Outgoing<'gc>,
    /// What takes the results of the call that a native has asked for, or nil.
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
    singletons: RefCell<Vec<UserData<'gc>>>,
    /// The singleton last asked for among those whose types hash alike.
    recent_singletons: [Cell<Option<UserData<'gc>>>; RECENT_SINGLETONS],
}

const RECENT_SINGLETONS: usize = 64;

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
            outgoing: Outgoing::default(),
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
            recent_singletons: std::array::from_fn(|_| Cell::new(None)),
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
        self.singletons.borrow().iter().for_each(|singleton| singleton.trace(tracer));
        // This goes only from a native to the dispatcher, with no safepoint between.
        if !tracer.is_survey() {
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
    #[inline(always)]
    pub fn data<T: Default + 'static>(self) -> &'gc T {
        &self.traced_data::<Plain<T>>(|| Static(T::default())).value().0
    }

    /// As [`data`](Self::data), for state that holds script values. `R` names its type.
    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "that is not always inlined")]
    pub fn traced_data<R: Rootable + 'static>(
        self,
        make: impl FnOnce() -> R::Root<'gc>,
    ) -> Gc<'gc, R::Root<'gc>> {
        // The optimizer knows the hash.
        let mut hasher = FixedState::default().build_hasher();
        TypeId::of::<R>().hash(&mut hasher);
        let hash = hasher.finish();
        let recent = &self.0.recent_singletons[hash as usize % RECENT_SINGLETONS];
        let content = recent.get().and_then(UserData::downcast_traced::<R>);
        content.unwrap_or_else(|| self.find_singleton::<R>(recent, make))
    }

    #[cold]
    #[inline(never)]
    fn find_singleton<R: Rootable + 'static>(
        self,
        recent: &Cell<Option<UserData<'gc>>>,
        make: impl FnOnce() -> R::Root<'gc>,
    ) -> Gc<'gc, R::Root<'gc>> {
        let is_wanted = |singleton: &UserData<'gc>| singleton.downcast_traced::<R>().is_some();
        let known = self.singletons.borrow().iter().copied().find(is_wanted);
        let singleton = known.unwrap_or_else(|| {
            let made = UserData::traced::<R>(self, make());
            self.singletons.borrow_mut().push(made);
            made
        });
        recent.set(Some(singleton));
        singleton.downcast_traced::<R>().expect("it was found or made by its type")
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
