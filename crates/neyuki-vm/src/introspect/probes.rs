//! Who is listening to a VM, and to each of its threads.
//!
//! Traps are laid as soon as someone wants them, but a hook's are taken up only after a while, so
//! one that is switched on and off around every call does not rewrite the program each time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use neyuki_gc::{Gc, Trace, Tracer};

use super::{
    Evaluation, Event, Events, Hook, Inspector, Introspect, Observer, Probe, ProbeId, ProtoId,
    Registers, Resume,
};
use crate::{Cx, Proto, Thread, Value};

/// How many polls the traps that nobody wants stay in place.
const POLLS_BEFORE_TIDYING: u32 = 32;
const NEVER: i64 = i64::MAX;

pub(super) type AnyObserver = dyn for<'gc> Observer<Inspector<'gc>>;

#[derive(Default)]
pub(crate) struct Probes<'gc> {
    /// The deliveries that the observers and the shared hook wait for.
    pub listening: Cell<Events>,
    pub shared: HookSlot<'gc>,
    /// The kinds of event that all code has traps for.
    pub trapped: Cell<Events>,
    /// The first observer that has not heard of the current event, or is evaluating.
    pub next_observer: Cell<u64>,
    /// The error that the observers are being told of.
    pub error: Cell<Value<'gc>>,
    pub evaluation: RefCell<Option<Evaluation<'gc>>>,
    pub(super) registers: Registers<'gc>,
    pub(super) clock: Arc<AtomicU64>,
    /// The chunks whose hits are being counted.
    pub(super) counted: RefCell<Option<Vec<Proto<'gc>>>>,
    /// Ascending by id.
    attached: RefCell<Vec<Rc<Attached>>>,
    last_id: Cell<u64>,
    /// Each set of events that a hook has had. It is in use while a hook shares it.
    demands: RefCell<Vec<Rc<Events>>>,
    idle_polls: Cell<u32>,
}

struct Attached {
    id: ProbeId,
    probe: Probe,
    observer: RefCell<Box<AnyObserver>>,
}

/// The place of a hook, in the VM or in a thread.
pub(crate) struct HookSlot<'gc> {
    /// The instructions until the next count event.
    pub budget: Cell<i64>,
    pub hook: Cell<Option<Gc<'gc, SetHook<'gc>>>>,
}

#[derive(Trace)]
pub(crate) struct SetHook<'gc> {
    pub function: Value<'gc>,
    pub names: [Value<'gc>; 5],
    pub count: u32,
    #[trace(skip)]
    events: Events,
    /// Given up when the hook is replaced, or is collected with its thread.
    #[trace(skip)]
    demand: Cell<Option<Rc<Events>>>,
}

/// A thread's own hook, and how far the delivery of its current events has come.
#[derive(Default)]
pub(crate) struct Watch<'gc> {
    pub own: HookSlot<'gc>,
    /// The deliveries that the hook waits for.
    pub listening: Cell<Events>,
    /// The stack index of the frame that stands at an event, or 0.
    pub paused_frame: Cell<u32>,
    /// Where that frame's open list ends, from its base.
    pub open_list: Cell<u32>,
    /// The deliveries that are left, without the one in progress.
    pub pending: Cell<Events>,
    pub current: Cell<Events>,
    pub occasion: Cell<Occasion>,
}

/// What a paused frame does once its events have been delivered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Occasion {
    #[default]
    Instruction,
    NativeCall,
    NativeReturn,
    Error,
}

impl Default for HookSlot<'_> {
    fn default() -> Self {
        Self { budget: Cell::new(NEVER), hook: Cell::new(None) }
    }
}

impl Watch<'_> {
    #[inline(always)]
    pub fn is_paused(&self) -> bool {
        self.paused_frame.get() != 0
    }
}

impl Probes<'_> {
    pub fn trace(&self, tracer: &mut Tracer) {
        (self.shared.hook.get(), self.error.get()).trace(tracer);
        self.evaluation.borrow().trace(tracer);
        self.counted.borrow().trace(tracer);
        self.registers.forget();
    }

    /// The lines of `proto` that have a breakpoint.
    pub fn breakpoints(&self, proto: ProtoId) -> Vec<u32> {
        let line = |attached: &Rc<Attached>| match attached.probe {
            Probe::Line(id, line) if id == proto => Some(line),
            _ => None,
        };
        self.attached.borrow().iter().filter_map(line).collect()
    }

    /// Whether a probe waits for the calls of `proto` alone.
    pub fn watches_calls(&self, proto: ProtoId) -> bool {
        self.attached.borrow().iter().any(|attached| attached.probe == Probe::Call(proto))
    }

    /// The kinds of event that someone wants from all code.
    fn wanted(&self) -> Events {
        let (attached, demands) = (self.attached.borrow(), self.demands.borrow());
        let by_observers = attached.iter().filter_map(|attached| match attached.probe {
            Probe::Events(events) => Some(events),
            Probe::Line(..) | Probe::Call(_) => None,
        });
        let by_hooks = demands.iter().filter(|it| Rc::strong_count(it) > 1).map(|it| **it);
        let by_counters = self.counted.borrow().as_ref().map(|_| Events::HITS);
        let trapless = Events::ERROR | Events::LOAD | Events::POLL | Events::COLLECT;
        by_observers.chain(by_hooks).chain(by_counters).collect::<Events>() - trapless
    }

    fn demand(&self, events: Events) -> Rc<Events> {
        let mut demands = self.demands.borrow_mut();
        demands.iter().find(|it| ***it == events).cloned().unwrap_or_else(|| {
            demands.push(Rc::new(events));
            demands[demands.len() - 1].clone()
        })
    }
}

impl Probe {
    fn events(self) -> Events {
        match self {
            Self::Events(events) => events,
            Self::Line(..) => Events::LINE,
            Self::Call(_) => Events::CALL,
        }
    }
}

impl<'gc> Cx<'gc> {
    fn hook_slot(self, thread: Option<Thread<'gc>>) -> &'gc HookSlot<'gc> {
        thread.map_or(&self.0.probes.shared, |thread| &thread.0.value().watch.own)
    }

    pub(super) fn current_hook(self, thread: Option<Thread<'gc>>) -> Option<Hook<Value<'gc>>> {
        let &SetHook { function, names, count, events, .. } =
            &*self.hook_slot(thread).hook.get()?;
        Some(Hook { function, events, count, names })
    }

    pub(super) fn replace_hook(self, thread: Option<Thread<'gc>>, hook: Option<Hook<Value<'gc>>>) {
        let count = hook.map_or(0, |hook| hook.count);
        let counting = if count > 0 { Events::COUNT } else { Events::empty() };
        let wanted = hook.map_or(Events::empty(), |hook| hook.events) | counting;
        let new = hook.map(|Hook { function, events, count, names }| {
            let demand = Cell::new(Some(self.probes.demand(wanted)));
            Gc::new(self.mutation(), SetHook { function, names, count, events, demand })
        });
        let slot = self.hook_slot(thread);
        slot.hook.replace(new).inspect(|old| drop(old.demand.take()));
        slot.budget.set(if count > 0 { count.into() } else { NEVER });
        match thread {
            Some(thread) => {
                self.collector.remember(thread.object());
                thread.0.watch.listening.set(wanted & Events::FOR_OWN_HOOK);
            }
            None => self.listen(Events::FOR_SHARED_HOOK, wanted),
        }
        self.lay_traps();
    }

    fn listen(self, audience: Events, events: Events) {
        self.probes.listening.update(|others| (others - audience) | (events & audience));
    }

    pub(super) fn attach_probe(self, probe: Probe, observer: Box<AnyObserver>) -> ProbeId {
        self.probes.last_id.update(|id| id + 1);
        let (id, observer) = (ProbeId(self.probes.last_id.get()), RefCell::new(observer));
        self.probes.attached.borrow_mut().push(Rc::new(Attached { id, probe, observer }));
        self.probe_changed(probe);
        id
    }

    pub(super) fn detach_probe(self, id: ProbeId) {
        let found = self.probes.attached.borrow_mut().extract_if(.., |it| it.id == id).next();
        found.inspect(|attached| self.probe_changed(attached.probe));
        self.tidy_traps();
    }

    fn probe_changed(self, probe: Probe) {
        let events = self.probes.attached.borrow().iter().map(|it| it.probe.events()).collect();
        self.listen(Events::FOR_OBSERVERS, events);
        match probe {
            Probe::Events(_) => self.lay_traps(),
            Probe::Line(ProtoId(id), _) | Probe::Call(ProtoId(id)) => {
                let proto = self.live_code.borrow().get(&id).copied();
                proto.inspect(|proto| proto.set_traps(self));
            }
        }
    }

    /// Gives all code the traps that are wanted, unless it has them already.
    pub(super) fn lay_traps(self) {
        let wanted = self.probes.wanted();
        self.probes.idle_polls.set(0);
        if !self.probes.trapped.get().contains(wanted) {
            self.trap_all_code(wanted);
        }
    }

    fn trap_all_code(self, events: Events) {
        self.probes.trapped.set(events);
        let protos: Vec<_> = self.live_code.borrow().values().copied().collect();
        protos.into_iter().for_each(|proto| proto.set_traps(self));
    }

    /// Takes up the traps that nobody wants.
    fn tidy_traps(self) {
        if self.probes.wanted() != self.probes.trapped.get() {
            self.trap_all_code(self.probes.wanted());
        }
    }

    /// Serves the probes when the countdown has run out.
    pub(crate) fn poll_probes(self) {
        let Probes { trapped, idle_polls, .. } = &self.probes;
        if !trapped.get().is_empty()
            && idle_polls.replace(idle_polls.get() + 1) >= POLLS_BEFORE_TIDYING
        {
            idle_polls.set(0);
            self.tidy_traps();
        }
        self.announce(Events::POLL, Event::Poll);
    }

    /// Tells the counters and the observers of a new chunk.
    pub(crate) fn note_load(self, main: Proto<'gc>) {
        if !main.is_sealed() {
            self.probes.counted.borrow_mut().iter_mut().for_each(|chunks| chunks.push(main));
            self.announce(Events::LOAD, Event::Load(main));
        }
    }

    /// Tells the observers of an event that they cannot answer.
    #[inline]
    pub(crate) fn announce(self, kind: Events, event: Event<Inspector<'gc>>) {
        if self.probes.listening.get().intersects(kind) {
            let mut next = 0;
            while let Some((answered, _)) = self.tell_observers(next, kind, &event) {
                next = answered + 1;
            }
        }
    }

    /// Tells the observers from the id `first` on, until one wants more than to continue.
    pub(crate) fn tell_observers(
        self,
        mut first: u64,
        kind: Events,
        event: &Event<Inspector<'gc>>,
    ) -> Option<(u64, Resume<Inspector<'gc>>)> {
        let is_concerned = |attached: &&Rc<Attached>| match (attached.probe, event) {
            (Probe::Line(id, wanted), Event::Line(line)) => wanted == *line && self.runs(id),
            (Probe::Call(id), Event::Call) => self.runs(id),
            (Probe::Line(..) | Probe::Call(_), _) => false,
            (Probe::Events(events), _) => events.intersects(kind),
        };
        loop {
            let attached = self.probes.attached.borrow();
            let id = attached.iter().filter(|it| it.id.0 >= first).find(is_concerned)?.id.0;
            drop(attached);
            match self.tell_observer(id, event.clone()) {
                Resume::Continue => first = id + 1,
                answer => return Some((id, answer)),
            }
        }
    }

    /// An observer that has been detached, or is itself the cause of the event, does not hear it.
    pub(crate) fn tell_observer(
        self,
        id: u64,
        event: Event<Inspector<'gc>>,
    ) -> Resume<Inspector<'gc>> {
        let attached = self.probes.attached.borrow().iter().find(|it| it.id.0 == id).cloned();
        let observer = attached.as_ref().and_then(|it| it.observer.try_borrow_mut().ok());
        observer.map_or(Resume::Continue, |mut observer| observer.observe(self.inspect(), event))
    }

    fn runs(self, id: ProtoId) -> bool {
        let frame = self.running_thread().frames().next();
        let proto = frame.and_then(|frame| self.inspect().proto_of(frame.function()).ok());
        proto.is_some_and(|proto| proto.id() == id.0)
    }
}
