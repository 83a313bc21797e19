//! The queues.
//!
//! Nothing is searched for to be unqueued. A [`Wakeup`] goes stale when its thread ends or stops
//! waiting, and is dropped when it comes up or when stale ones may have become the majority.

use std::cell::{Cell, RefMut};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use neyuki_vm::{Cx, Gc, GcRefCell, Rootable, Status, Thread, Trace, UserData, Value};

use super::jobs::Mailbox;
use crate::system::PATIENCE;

/// A VM's queued tasks.
#[derive(Trace)]
pub struct Scheduler<'gc> {
    /// Those whose blocking call has finished.
    ready: VecDeque<Wakeup<'gc>>,
    deferred: VecDeque<Wakeup<'gc>>,
    /// By the time from `origin` to the deadline, in nanoseconds, and then by arrival.
    sleepers: BTreeMap<(u64, u64), Wakeup<'gc>>,
    /// The threads that others wait for, by their bits.
    joins: BTreeMap<u64, Join<'gc>>,
    /// Those in a blocking call, by the number of their job.
    blocked: BTreeMap<u64, Wakeup<'gc>>,
    #[trace(skip)]
    pub mailbox: Mailbox,
    #[trace(skip)]
    origin: Instant,
    arrivals: u64,
    /// The number of sleepers at which the stale ones are next dropped.
    crowd: usize,
    pub has_failure: bool,
}

#[derive(Trace)]
struct Join<'gc> {
    awaited: Thread<'gc>,
    arrival: u64,
    waiters: Vec<Wakeup<'gc>>,
}

impl Rootable for Scheduler<'static> {
    type Root<'gc> = GcRefCell<Scheduler<'gc>>;
}

impl<'gc> Scheduler<'gc> {
    pub fn of(cx: Cx<'gc>) -> RefMut<'gc, Self> {
        let scheduler = cx.traced_data::<Scheduler<'static>>(|| {
            let (ready, deferred, sleepers, joins, blocked, mailbox) = Default::default();
            let (origin, arrivals, crowd, has_failure) = (Instant::now(), 0, 0, false);
            GcRefCell::new(Self {
                ready,
                deferred,
                sleepers,
                joins,
                blocked,
                mailbox,
                origin,
                arrivals,
                crowd,
                has_failure,
            })
        });
        scheduler.borrow_mut(cx.mutation(), scheduler.value())
    }

    pub fn defer(&mut self, wakeup: Wakeup<'gc>) {
        self.deferred.push_back(wakeup);
    }

    pub fn wake_at(&mut self, deadline: Instant, wakeup: Wakeup<'gc>) {
        if self.sleepers.len() >= self.crowd {
            self.sleepers.retain(|_, sleeper| !sleeper.is_stale());
            self.crowd = 2 * self.sleepers.len() + 1024;
        }
        let place = (self.nanoseconds_to(deadline), self.next_arrival());
        self.sleepers.insert(place, wakeup);
    }

    /// Wakes a task once `awaited` has ended.
    pub fn wake_after(&mut self, awaited: Thread<'gc>, wakeup: Wakeup<'gc>) {
        let (key, arrival) = (Value::from(awaited).to_bits(), self.next_arrival());
        let join = self.joins.entry(key).or_insert(Join { awaited, arrival, waiters: Vec::new() });
        join.waiters.pop_if(|waiter| waiter.is_stale());
        join.waiters.push(wakeup);
    }

    /// Wakes a task once the job with the returned number has come in.
    pub fn wake_for_job(&mut self, wakeup: Wakeup<'gc>) -> u64 {
        let number = self.next_arrival();
        self.blocked.insert(number, wakeup);
        number
    }

    pub fn note_end(&mut self, thread: Thread<'gc>) {
        if let Some(join) = self.joins.remove(&Value::from(thread).to_bits()) {
            self.ready.extend(join.waiters);
        }
    }

    /// Waits up to `patience` for jobs to come in, and tells whether any did.
    pub fn receive_jobs(&mut self, patience: Duration) -> bool {
        let mut has_received = false;
        while let Some((number, job)) = self.mailbox.receive(patience * u32::from(!has_received)) {
            has_received = true;
            if let Some(wakeup) = self.blocked.remove(&number).filter(|it| !it.is_stale()) {
                Record::existing(wakeup.thread).inspect(|record| record.job.set(Some(job)));
                self.ready.push_back(wakeup);
            }
        }
        has_received
    }

    /// Moves all that is due at `now` to `due`, in the order in which it runs.
    pub fn take_due(&mut self, now: Instant, due: &mut VecDeque<Wakeup<'gc>>) {
        if !self.blocked.is_empty() {
            self.receive_jobs(Duration::ZERO);
        }
        due.append(&mut self.ready);
        due.append(&mut self.deferred);
        let now = self.nanoseconds_to(now);
        while let Some(sleeper) = self.sleepers.first_entry().filter(|it| it.key().0 <= now) {
            due.push_back(sleeper.remove());
        }
    }

    /// When a pass will next have something to do, jobs aside.
    pub fn next_due(&mut self) -> Option<Instant> {
        if !self.ready.is_empty() || !self.deferred.is_empty() {
            return Some(self.origin);
        }
        while let Some(stale) = self.sleepers.first_entry().filter(|it| it.get().is_stale()) {
            stale.remove();
        }
        let next = self.sleepers.keys().next().map(|it| self.origin + Duration::from_nanos(it.0));
        let is_idle = !self.joins.is_empty() && next.is_none_or(|next| next > Instant::now());
        if is_idle && self.release_joins() { Some(self.origin) } else { next }
    }

    /// Wakes those that wait for a thread which ended out of the scheduler's sight.
    fn release_joins(&mut self) -> bool {
        let ended = self.joins.extract_if(.., |_, join| is_dead(join.awaited));
        let mut ended: Vec<_> = ended.map(|(_, join)| join).collect();
        ended.sort_by_key(|join| join.arrival);
        self.ready.extend(ended.into_iter().flat_map(|join| join.waiters));
        !self.ready.is_empty()
    }

    /// Whether some task still waits for its blocking call.
    pub fn has_jobs(&mut self) -> bool {
        while let Some(stale) = self.blocked.first_entry().filter(|it| it.get().is_stale()) {
            stale.remove();
        }
        !self.blocked.is_empty()
    }

    /// How soon a host that does not wait here should run a pass.
    pub fn next_visit(&mut self) -> Option<Duration> {
        let due = self.next_due().map(|due| due.saturating_duration_since(Instant::now()));
        due.into_iter().chain(self.has_jobs().then_some(PATIENCE)).min()
    }

    fn next_arrival(&mut self) -> u64 {
        self.arrivals += 1;
        self.arrivals
    }

    fn nanoseconds_to(&self, moment: Instant) -> u64 {
        moment.saturating_duration_since(self.origin).as_nanos() as u64
    }
}

/// An order to resume a thread.
#[derive(Clone, Trace)]
pub struct Wakeup<'gc> {
    pub thread: Thread<'gc>,
    pub arguments: Box<[Value<'gc>]>,
    /// Which of the thread's waits this ends, if it is meant for just one.
    wait: Option<u64>,
}

impl<'gc> Wakeup<'gc> {
    pub fn with_arguments(thread: Thread<'gc>, arguments: &[Value<'gc>]) -> Self {
        Self { thread, arguments: arguments.into(), wait: None }
    }

    /// For the wait that `thread` is about to begin.
    pub fn ending_wait(cx: Cx<'gc>, thread: Thread<'gc>) -> Self {
        Self { thread, arguments: Box::default(), wait: Some(Record::of(cx, thread).waits.get()) }
    }

    pub fn is_stale(&self) -> bool {
        let current = || Record::existing(self.thread).map(|record| record.waits.get());
        is_dead(self.thread) || self.wait.is_some() && self.wait != current()
    }
}

/// What the scheduler keeps with a thread.
#[derive(Default, Trace)]
pub struct Record<'gc> {
    /// Whether `spawn`, `defer` or `delay` has been given the thread.
    #[trace(skip)]
    pub is_task: Cell<bool>,
    /// How many of its waits are over.
    #[trace(skip)]
    waits: Cell<u64>,
    /// Its blocking call, once that has come in.
    #[trace(skip)]
    pub job: Cell<Option<Box<dyn super::Job>>>,
    /// What it returned.
    pub results: GcRefCell<Box<[Value<'gc>]>>,
}

impl Rootable for Record<'static> {
    type Root<'gc> = Record<'gc>;
}

impl<'gc> Record<'gc> {
    pub fn existing(thread: Thread<'gc>) -> Option<Gc<'gc, Self>> {
        thread.attachment().as_userdata()?.downcast_traced::<Record<'static>>()
    }

    pub fn of(cx: Cx<'gc>, thread: Thread<'gc>) -> Gc<'gc, Self> {
        Self::existing(thread).unwrap_or_else(|| {
            let record = UserData::traced::<Record<'static>>(cx, Self::default());
            thread.set_attachment(cx, record.into());
            Self::existing(thread).expect("the record was just attached")
        })
    }

    /// Makes the other wakeups of the wait stale, whoever ended it.
    pub fn end_wait(&self) {
        self.waits.update(|waits| waits + 1);
    }
}

pub fn is_resumable(thread: Thread) -> bool {
    matches!(thread.status(), Status::Fresh | Status::Suspended)
}

pub fn is_dead(thread: Thread) -> bool {
    matches!(thread.status(), Status::Finished | Status::Failed)
}
