//! What a runtime reports pointers to, and asks who is dead.

use std::ops::Range;
use std::ptr::NonNull;

use foldhash::{HashMap, HashSet};

use super::block::{Block, MAX_SMALL_SIZE};
use super::header::{LARGE, YOUNG};
use super::large::LargeCells;
use super::{Header, Object};

/// No object has this colour, so a heap check sends every visit down the slow path.
const CHECKING: u8 = 3;
const QUEUED_MARKS: usize = 8;

/// Receives the pointers of the object that is being scanned.
pub struct Tracer {
    pub(crate) epoch: u8,
    pub(crate) is_marking: bool,
    /// Whether weak references are being resolved, rather than put off until the cycle ends.
    pub(crate) is_atomic: bool,
    pub(crate) is_exhaustive: bool,
    /// The objects that are about to be marked, and whether each is a leaf. The last came at `turn`.
    queue: [Option<(Object, bool)>; QUEUED_MARKS],
    turn: usize,
    /// Promoted objects, which this step must scan.
    pub(crate) promoted: Vec<Object>,
    /// Old objects that the major cycle must scan.
    pub(crate) grey: Vec<Object>,
    /// Big objects that it has begun to scan, and how far it has come.
    pub(crate) unfinished: Vec<(Object, usize)>,
    pub(crate) current: Option<Object>,
    /// How far the current object has been scanned, if the rest may wait.
    pub(crate) progress: Option<usize>,
    /// The objects with weak references that the major cycle has scanned.
    pub(crate) weak_holders: HashSet<Object>,
    /// For each key that ephemeron values wait for, the position of the last among `waiters`.
    waiting: HashMap<Object, usize>,
    /// Each such value, and the position of the one before it that waits for the same key.
    waiters: Vec<(Object, Option<usize>)>,
    /// Roughly the words scanned in this step.
    pub(crate) work: usize,
    checked: HashSet<Object>,
    is_survey: bool,
    follows_weak: bool,
}

/// Which objects a survey visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those that a full collection would find alive.
    Strong,
    /// Also those that a weak reference or a finalizer could still hand back to the program.
    Revivable,
}

impl Tracer {
    /// The most slots of an object that are sure to be scanned in one go.
    pub const PORTION: usize = 1 << 12;

    pub(crate) fn new(epoch: u8) -> Self {
        Self {
            epoch,
            is_marking: false,
            is_atomic: false,
            is_exhaustive: false,
            queue: [None; QUEUED_MARKS],
            turn: 0,
            promoted: Vec::new(),
            grey: Vec::new(),
            unfinished: Vec::new(),
            current: None,
            progress: None,
            weak_holders: HashSet::default(),
            waiting: HashMap::default(),
            waiters: Vec::new(),
            work: 0,
            checked: HashSet::default(),
            is_survey: false,
            follows_weak: false,
        }
    }

    /// A tracer that changes nothing, and panics on reaching a cell that was not kept.
    pub(crate) fn checker() -> Self {
        Self::new(CHECKING)
    }

    /// A tracer that marks nothing, and only lists what is within `reach`.
    pub(crate) fn surveyor(reach: Reach) -> Self {
        let checker = Self { follows_weak: reach == Reach::Revivable, ..Self::checker() };
        Self { is_survey: true, is_marking: true, is_atomic: true, is_exhaustive: true, ..checker }
    }

    /// Whether the heap is only being looked at, so that no object becomes old.
    pub fn is_survey(&self) -> bool {
        self.is_survey
    }

    /// Keeps `object` alive and scans it later.
    #[inline(always)]
    pub fn mark(&mut self, object: Object) {
        self.mark_soon(object, false);
    }

    /// Keeps an object alive that holds no pointers.
    #[inline(always)]
    pub fn mark_leaf(&mut self, object: Object) {
        self.mark_soon(object, true);
    }

    /// Has `object` wait its turn behind a few others, while its header comes into the cache.
    #[inline(always)]
    fn mark_soon(&mut self, object: Object, is_leaf: bool) {
        if self.epoch == CHECKING {
            if !is_leaf {
                self.check(object);
            }
            return;
        }
        prefetch(object);
        self.turn = (self.turn + 1) % QUEUED_MARKS;
        if let Some(due) = self.queue[self.turn].replace((object, is_leaf)) {
            self.mark_now(due);
        }
    }

    /// Marks the objects that are waiting their turn, and tells whether there was any.
    pub(crate) fn flush(&mut self) -> bool {
        let queue = std::mem::take(&mut self.queue);
        queue.into_iter().flatten().for_each(|due| self.mark_now(due));
        queue.iter().any(Option::is_some)
    }

    #[inline(always)]
    fn mark_now(&mut self, (object, is_leaf): (Object, bool)) {
        match object.header().colour() == self.epoch {
            true => {}
            false if is_leaf => self.blacken(object),
            false => self.shade(object),
        }
    }

    #[inline]
    fn shade(&mut self, object: Object) {
        if object.header().colour() == YOUNG {
            object.header().set(Header::NEEDS_BARRIER, true);
            self.promoted.push(object);
        } else {
            self.grey.push(object);
        }
        self.blacken(object);
    }

    #[inline(always)]
    fn blacken(&mut self, object: Object) {
        object.header().paint(self.epoch);
        // SAFETY: an `Object` is an allocated cell, and its header says of which sort.
        unsafe { self.keep_cell(object.cast(), object.header().is(LARGE)) };
    }

    /// Keeps alive a blob of the object that is being scanned.
    ///
    /// # Safety
    /// `blob` was allocated with `size` bytes and has not been freed.
    #[inline(always)]
    pub unsafe fn keep_blob(&mut self, blob: NonNull<u8>, size: usize) {
        let is_large = size > MAX_SMALL_SIZE;
        // SAFETY: the size tells which sort of cell the blob is.
        unsafe {
            if self.epoch == CHECKING {
                let is_kept = self.is_survey || is_large || Block::is_live(blob);
                assert!(is_kept, "a reachable blob was freed");
            } else {
                self.keep_cell(blob, is_large);
            }
        }
    }

    /// # Safety
    /// `cell` is an allocated cell, and `is_large` says of which sort.
    #[inline(always)]
    unsafe fn keep_cell(&mut self, cell: NonNull<u8>, is_large: bool) {
        // SAFETY: the caller passes an allocated cell of the stated sort.
        unsafe {
            if is_large {
                LargeCells::keep(cell, self.epoch)
            } else {
                Block::keep(cell, self.is_marking)
            }
        }
    }

    /// Reports that the object being scanned has weak references. It is scanned again at the end
    /// of the major cycle and then asked to clear the dead ones.
    pub fn holds_weak_references(&mut self) {
        if self.is_marking {
            self.weak_holders.extend(self.current);
        }
    }

    /// Visits a weak reference. Only a major cycle clears those, so a young target is promoted.
    #[inline]
    pub fn weak(&mut self, target: Object) {
        if self.follows_weak || !self.is_atomic && target.header().is_young() {
            self.mark(target);
        }
    }

    /// Visits a pair whose `value` is alive only while its weak `key` is.
    pub fn ephemeron(&mut self, key: Object, value: Object) {
        self.weak(key);
        if self.is_atomic && key.header().colour() != self.epoch {
            // The key may be the value of the pair before.
            self.flush();
        }
        if key.header().colour() == self.epoch || self.is_survey && self.checked.contains(&key) {
            self.mark(value);
        } else if self.is_atomic {
            self.waiters.push((value, self.waiting.insert(key, self.waiters.len())));
        } else {
            self.weak(value);
        }
    }

    /// Marks the ephemeron values that have waited for `key`.
    #[inline]
    pub(crate) fn release_waiters(&mut self, key: Object) {
        let mut next = if self.waiting.is_empty() { None } else { self.waiting.remove(&key) };
        while let Some((value, before)) = next.map(|position| self.waiters[position]) {
            self.mark(value);
            next = before;
        }
    }

    /// Whether a major cycle is in progress. Caches that must keep nothing alive let go then.
    #[inline]
    pub fn is_major(&self) -> bool {
        self.is_marking
    }

    /// Whether this collection must find all garbage, so that extra care is worth its time.
    #[inline]
    pub fn is_exhaustive(&self) -> bool {
        self.is_exhaustive
    }

    /// The stretch of the current object's `slots` to scan now, which is charged. If that is not
    /// all, the object is scanned again for the next; should its values move from slot to slot
    /// meanwhile, it must be [remembered](super::Collector::remember).
    #[inline(always)]
    pub fn portion(&mut self, slots: usize) -> Range<usize> {
        let portion = match (self.progress, self.current) {
            (Some(done), Some(object)) if slots > Self::PORTION => {
                let (start, end) = (done.min(slots), slots.min(done + Self::PORTION));
                self.unfinished.extend((end < slots).then_some((object, end)));
                start..end
            }
            _ => 0..slots,
        };
        self.charge(portion.len());
        portion
    }

    /// Counts `words` of scanning towards the step's budget.
    #[inline]
    pub fn charge(&mut self, words: usize) {
        self.work += words;
    }

    #[cold]
    fn check(&mut self, object: Object) {
        if !self.is_survey {
            assert!(!object.header().is_young(), "a reachable object was not promoted");
            // SAFETY: blocks stay mapped between the step and its check, and this cell is small.
            let is_live = object.header().is(LARGE) || unsafe { Block::is_live(object.cast()) };
            assert!(is_live, "a reachable object was freed");
        }
        if self.checked.insert(object) {
            self.promoted.push(object);
        }
    }
}

#[inline(always)]
fn prefetch(#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))] object: Object) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every such processor has the instruction, which changes nothing that a program sees.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(object.cast().as_ptr());
    }
}

/// Tells the survivors of a step from the dead.
#[derive(Clone, Copy, Debug)]
pub struct Liveness {
    pub(crate) epoch: u8,
    /// Whether a major cycle has ended, so that old objects may be dead too.
    pub is_major: bool,
}

impl Liveness {
    /// Whether `object` is about to be freed.
    #[inline]
    pub fn is_dead(self, object: Object) -> bool {
        let colour = object.header().colour();
        if self.is_major { colour != self.epoch } else { colour == YOUNG }
    }
}

/// A request to clear weak references to dead objects.
#[derive(Clone, Copy, Debug)]
pub struct Clearing {
    /// Which objects are dead.
    pub liveness: Liveness,
    /// False on a first pass, before objects with finalizers are revived: weak values lose those
    /// objects, but ephemeron keys keep them until the finalizer has run.
    pub includes_keys: bool,
}
