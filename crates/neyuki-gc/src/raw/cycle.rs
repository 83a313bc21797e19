//! A collection step, and when to take one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use super::header::BOXED;
use super::{Clearing, Collector, Header, Liveness, Object, Reach, Tracer, boxed};

/// The runtime's side of a collection: its roots, and the layouts of its unboxed objects.
///
/// # Safety
/// Every object and blob that the runtime uses after a step is reported, as a root or by the
/// object that holds it, and every store into an object goes through a barrier.
pub unsafe trait Client {
    /// Reports the roots.
    fn trace_roots(&self, tracer: &mut Tracer);

    /// Reports the pointers and blobs of an object that is not boxed.
    ///
    /// # Safety
    /// `object` is an initialised object of the runtime's heap.
    unsafe fn trace(&self, _object: Object, _tracer: &mut Tracer) {}

    /// Clears the dead weak references of an object that is not boxed.
    ///
    /// # Safety
    /// As for `trace`.
    unsafe fn clear_dead(&self, _object: Object, _clearing: Clearing) {}

    /// Lets the runtime drop dead objects from its caches before they are freed.
    fn forget_dead(&self, _liveness: Liveness) {}

    /// After a major cycle, drops some more dead objects from a cache that is too big for one step,
    /// and tells whether that is done. Until it is, no small cell is reused.
    fn forget_more(&self, _liveness: Liveness) -> bool {
        true
    }
}

/// How much a step collects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The young objects, and a slice of a major cycle if one is due.
    Paced,
    /// As `Paced`, but a major cycle starts if none is in progress.
    Advance,
    /// Everything that is unreachable now.
    Full,
}

const MIN_NURSERY: usize = 1 << 20;
/// A step that scans much, such as a deep stack, earns a longer wait, so the total stays linear.
const NURSERY_BYTES_PER_WORD_SCANNED: usize = 16;
const MIN_MAJOR_GROWTH: usize = 2 << 20;
/// Garbage that is already old is found after this many heaps' worth of young allocation.
const MAJOR_AFTER_HEAPS: usize = 64;
const MIN_SLICE_WORDS: usize = 96 << 10;
const STRESS_SLICE_WORDS: usize = 512;
/// Under stress, a step whose roots take more words than this earns a rest, in proportion to the
/// excess. A deep recursion would otherwise take quadratic time.
const STRESS_ROOT_WORDS: usize = 8 << 10;
const SWEEP_BLOCKS_PER_STEP: usize = 1024;
const SWEPT_BLOCKS_PER_RELEASE: usize = 256;
/// The cost of reaching an object, in words scanned.
const OBJECT_WORK: usize = 8;

pub(super) struct Pacing {
    /// Bytes allocated since the last step.
    debt: Cell<usize>,
    nursery: Cell<usize>,
    /// Large and external bytes after the last step.
    large_bytes: Cell<usize>,
    allocated_since_major: Cell<usize>,
    /// The old bytes that start a major cycle; zero until the last one is swept.
    major_threshold: Cell<usize>,
    /// Whether a finalizer has been registered since the last major cycle started.
    pub has_new_finalizers: Cell<bool>,
    is_stressed: Cell<bool>,
    steps_until_check: Cell<usize>,
    steps_to_skip: Cell<usize>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            debt: Cell::new(0),
            nursery: Cell::new(MIN_NURSERY),
            large_bytes: Cell::new(0),
            allocated_since_major: Cell::new(0),
            major_threshold: Cell::new(MIN_MAJOR_GROWTH),
            has_new_finalizers: Cell::new(false),
            is_stressed: Cell::new(false),
            steps_until_check: Cell::new(0),
            steps_to_skip: Cell::new(0),
        }
    }
}

impl Pacing {
    /// Returns whether a step is due.
    #[inline]
    pub fn add_debt(&self, bytes: usize) -> bool {
        self.debt.update(|debt| debt.saturating_add(bytes));
        self.debt.get() >= self.nursery.get()
    }

    fn skips_stressed_step(&self) -> bool {
        let left = self.steps_to_skip.replace(self.steps_to_skip.get().saturating_sub(1));
        left > 0 && self.is_stressed.get() && !self.add_debt(0)
    }

    /// About how much of the debt is in blocks, given the large and external bytes now.
    pub fn small_debt(&self, large_bytes: usize) -> usize {
        self.debt.get().saturating_sub(large_bytes.saturating_sub(self.large_bytes.get()))
    }
}

impl Collector {
    /// Whether enough has been allocated for a step to pay.
    #[inline]
    pub fn is_step_due(&self) -> bool {
        self.pacing.add_debt(0) || self.pacing.is_stressed.get()
    }

    /// Whether a step is in progress. Only a destructor can see that, and it must leave the heap alone.
    #[inline]
    pub fn is_collecting(&self) -> bool {
        self.tracer.try_borrow().is_err()
    }

    /// Makes a step due at every safepoint, keeps a major cycle going, and checks the heap.
    pub fn set_stress(&self, on: bool) {
        self.pacing.is_stressed.set(on);
    }

    /// Collects, and returns whether a major cycle ended.
    ///
    /// # Safety
    /// `client` describes this heap, and no pointer that it leaves out is used afterwards.
    pub unsafe fn step(&self, client: &impl Client, effort: Effort) -> bool {
        if effort == Effort::Paced && self.pacing.skips_stressed_step() {
            return false;
        }
        let tracer = &mut *self.tracer.borrow_mut();
        if effort == Effort::Full && tracer.is_marking {
            // What this cycle has marked may have died since, so it cannot serve.
            self.collect(client, tracer, usize::MAX);
        }
        let is_stressed = self.pacing.is_stressed.get();
        let is_due = effort != Effort::Paced || is_stressed || self.is_major_due();
        if is_due && !tracer.is_marking {
            self.allow_sweeping(client, usize::MAX);
            self.start_major(tracer, effort == Effort::Full);
        }
        let slice = match effort {
            Effort::Full => usize::MAX,
            _ if is_stressed => STRESS_SLICE_WORDS,
            _ => MIN_SLICE_WORDS,
        };
        let has_ended = self.collect(client, tracer, slice);
        if is_stressed {
            self.check_heap(client);
        }
        self.allow_sweeping(client, if effort == Effort::Full { usize::MAX } else { 1 });
        self.sweep(if effort == Effort::Full { usize::MAX } else { SWEEP_BLOCKS_PER_STEP });
        if effort == Effort::Full {
            self.space.borrow_mut().chunks.recover();
        } else {
            self.check_headroom();
        }
        if let Some(payload) = self.lists.borrow_mut().panic.take() {
            panic::resume_unwind(payload);
        }
        has_ended
    }

    /// Visits each object within `reach`, but for those without pointers. Nothing is freed.
    ///
    /// # Safety
    /// `client` describes this heap.
    pub unsafe fn survey(&self, client: &impl Client, reach: Reach, visit: &mut dyn FnMut(Object)) {
        let mut surveyor = Tracer::surveyor(reach);
        client.trace_roots(&mut surveyor);
        if reach == Reach::Revivable {
            let lists = self.lists.borrow();
            lists.finalizable.iter().chain(&lists.finalizing).for_each(|&it| surveyor.mark(it));
        }
        while let Some(object) = surveyor.promoted.pop() {
            visit(object);
            scan(client, &mut surveyor, object);
            surveyor.release_waiters(object);
        }
    }

    /// Gives the client up to `rounds` chances to forget what the last major cycle found dead.
    fn allow_sweeping(&self, client: &impl Client, rounds: usize) {
        let liveness = Liveness { epoch: self.epoch.get(), is_major: true };
        if self.space.borrow().is_held && (0..rounds).any(|_| client.forget_more(liveness)) {
            self.space.borrow_mut().is_held = false;
        }
    }

    fn check_headroom(&self) {
        let space = &mut *self.space.borrow_mut();
        if !space.chunks.has_headroom(space.old_bytes + self.external_bytes.get()) {
            space.chunks.give_up_reserve();
        }
    }

    fn old_bytes(&self) -> usize {
        self.space.borrow().old_bytes + self.pacing.large_bytes.get()
    }

    fn is_major_due(&self) -> bool {
        let threshold = self.pacing.major_threshold.get();
        let allocated = self.pacing.allocated_since_major.get();
        // An object with a finalizer may hold something scarcer than memory.
        let heaps = if self.pacing.has_new_finalizers.get() { 1 } else { MAJOR_AFTER_HEAPS };
        threshold != 0 && (self.old_bytes() > threshold || allocated / heaps > threshold)
    }

    fn start_major(&self, tracer: &mut Tracer, is_full: bool) {
        self.space.borrow_mut().sweep(usize::MAX);
        self.pacing.has_new_finalizers.set(false);
        tracer.epoch ^= 0b11;
        tracer.is_marking = true;
        self.epoch.set(tracer.epoch);
        if is_full {
            // Everything alive is traced from the roots, and these would keep garbage.
            let lists = &mut *self.lists.borrow_mut();
            for object in lists.remembered.drain(..) {
                object.header().set(Header::NEEDS_BARRIER, true);
            }
            lists.tenured.clear();
            tracer.is_atomic = true;
            tracer.is_exhaustive = true;
        }
    }

    /// A minor collection, then `slice` words of the major cycle. Returns whether that ended.
    fn collect(&self, client: &impl Client, tracer: &mut Tracer, slice: usize) -> bool {
        tracer.work = 0;
        tracer.current = None;
        client.trace_roots(tracer);
        {
            let lists = &mut *self.lists.borrow_mut();
            lists.finalizing.iter().for_each(|&object| tracer.mark(object));
            lists.tenured.drain(..).for_each(|object| tracer.mark(object));
            for object in lists.remembered.drain(..) {
                object.header().set(Header::NEEDS_BARRIER, true);
                scan(client, tracer, object);
            }
        }
        let rescanned = tracer.work;
        self.pacing.steps_to_skip.set(rescanned.saturating_sub(STRESS_ROOT_WORDS) / 64);
        drain(client, tracer, 0);
        if tracer.is_marking {
            // Marking must outrun promotion, or the cycle would never end.
            drain(client, tracer, slice.saturating_add(tracer.work * 4));
        }
        let is_major = tracer.is_marking && tracer.grey.is_empty() && tracer.unfinished.is_empty();
        if is_major {
            self.resolve_weak_references(client, tracer);
        }
        self.free_dead(client, Liveness { epoch: tracer.epoch, is_major });
        let earned = rescanned * NURSERY_BYTES_PER_WORD_SCANNED;
        self.pacing.nursery.set(earned.max(MIN_NURSERY).min(self.limit.get() / 4));
        is_major
    }

    fn resolve_weak_references(&self, client: &impl Client, tracer: &mut Tracer) {
        let liveness = Liveness { epoch: tracer.epoch, is_major: true };
        let clear = |tracer: &Tracer, includes_keys| {
            for &holder in tracer.weak_holders.iter().filter(|&&it| !liveness.is_dead(it)) {
                clear_dead(client, holder, Clearing { liveness, includes_keys });
            }
        };
        if !std::mem::replace(&mut tracer.is_atomic, true) {
            for holder in std::mem::take(&mut tracer.weak_holders) {
                if !liveness.is_dead(holder) {
                    scan(client, tracer, holder);
                }
            }
            drain(client, tracer, usize::MAX);
        }
        let dead: Vec<Object> = {
            let finalizable = &mut self.lists.borrow_mut().finalizable;
            finalizable.extract_if(.., |object| liveness.is_dead(*object)).collect()
        };
        if !dead.is_empty() {
            clear(tracer, false);
            dead.iter().for_each(|&object| tracer.mark(object));
            drain(client, tracer, usize::MAX);
            self.lists.borrow_mut().finalizing.extend(dead.iter().rev());
        }
        clear(tracer, true);
        *tracer = Tracer::new(tracer.epoch);
    }

    fn free_dead(&self, client: &impl Client, liveness: Liveness) {
        client.forget_dead(liveness);
        let dead: Vec<Object> = {
            let lists = &mut *self.lists.borrow_mut();
            let start = if liveness.is_major { 0 } else { lists.first_young_droppable };
            let dead = lists.droppable.extract_if(start.., |it| liveness.is_dead(*it)).collect();
            lists.first_young_droppable = lists.droppable.len();
            dead
        };
        for object in dead {
            self.external_bytes.update(|bytes| bytes - object.header().word.get() as usize);
            // SAFETY: droppable objects are boxed, and this one has just left the list.
            let destroy = || unsafe { (boxed::methods(object).drop)(object) };
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(destroy)) {
                self.lists.borrow_mut().panic.get_or_insert(payload);
            }
        }
        let (mut space, mut large) = (self.space.borrow_mut(), self.large.borrow_mut());
        large.sweep(liveness.epoch, liveness.is_major);
        self.runs.iter().for_each(|run| run.next.set(run.end.get()));
        space.finish_minor();

        let pacing = &self.pacing;
        pacing.large_bytes.set(large.bytes + self.external_bytes.get());
        pacing.allocated_since_major.update(|bytes| bytes.saturating_add(pacing.debt.take()));
        if liveness.is_major {
            space.finish_major();
            pacing.allocated_since_major.set(0);
            pacing.major_threshold.set(0);
        }
    }

    fn sweep(&self, blocks: usize) {
        self.space.borrow_mut().sweep(blocks);
        if self.pacing.major_threshold.get() == 0 && self.space.borrow().is_swept() {
            let live = self.old_bytes();
            let headroom = self.limit.get().saturating_sub(live) / 2;
            let growth = (live / 4 * 3).max(MIN_MAJOR_GROWTH).min(headroom);
            self.pacing.major_threshold.set(live + growth + 1);
            self.space.borrow_mut().chunks.trim(growth + 4 * MIN_NURSERY);
        }
        self.space.borrow_mut().chunks.release_surplus(blocks / SWEPT_BLOCKS_PER_RELEASE);
    }

    /// Panics unless everything reachable was kept. A big heap is checked less often.
    fn check_heap(&self, client: &impl Client) {
        let wait = &self.pacing.steps_until_check;
        if wait.get() > 0 {
            return wait.update(|steps| steps - 1);
        }
        let mut checker = Tracer::checker();
        client.trace_roots(&mut checker);
        drain(client, &mut checker, 0);
        wait.set(checker.work / STRESS_SLICE_WORDS);
    }
}

/// Scans every promoted object, and grey ones until the step's work reaches `budget`.
fn drain(client: &impl Client, tracer: &mut Tracer, budget: usize) {
    loop {
        let (object, progress) = match tracer.promoted.pop() {
            Some(promoted) => (promoted, None),
            None if tracer.work < budget
                && let Some(grey) = tracer.grey.pop() =>
            {
                (grey, Some(0))
            }
            None if tracer.flush() => continue,
            None if tracer.work < budget
                && let Some((big, done)) = tracer.unfinished.pop() =>
            {
                (big, Some(done))
            }
            None => return,
        };
        tracer.progress = progress;
        scan(client, tracer, object);
        tracer.progress = None;
        tracer.release_waiters(object);
    }
}

#[inline(always)]
fn scan(client: &impl Client, tracer: &mut Tracer, object: Object) {
    tracer.work += OBJECT_WORK;
    tracer.current = Some(object);
    // SAFETY: the object was reachable at the last step, and its header says who knows its layout.
    unsafe {
        if object.header().is(BOXED) {
            (boxed::methods(object).trace)(object, tracer);
        } else {
            client.trace(object, tracer);
        }
    }
}

fn clear_dead(client: &impl Client, object: Object, clearing: Clearing) {
    // SAFETY: as in `scan`.
    unsafe {
        if object.header().is(BOXED) {
            (boxed::methods(object).clear_dead)(object, clearing);
        } else {
            client.clear_dead(object, clearing);
        }
    }
}
