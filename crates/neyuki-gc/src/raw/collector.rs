//! Allocation, barriers and accounting: what a running program asks of the collector.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr::{self, NonNull};

use super::block::{Block, CLASS_COUNT, MAX_SMALL_SIZE, SizeClass};
use super::boxed::{self, Boxed};
use super::cycle::Pacing;
use super::header::{BOXED, LARGE};
use super::large::LargeCells;
use super::space::Space;
use super::{Header, Object, Tracer};
use crate::Trace;

/// One heap. See the [module's design](super).
#[repr(C)]
pub struct Collector {
    /// Steps left until the runtime's next safepoint check. The runtime counts it down and
    /// refills it; the collector zeroes it to ask for a [`step`](Self::step).
    pub countdown: Cell<i32>,
    pub(super) epoch: Cell<u8>,
    /// The free cells that each size class allocates from.
    pub runs: [Run; CLASS_COUNT],
    /// What zeroing has taken from `countdown`.
    skipped: Cell<i32>,
    pub(super) pacing: Pacing,
    pub(super) space: RefCell<Space>,
    pub(super) large: RefCell<LargeCells>,
    pub(super) lists: RefCell<Lists>,
    pub(super) tracer: RefCell<Tracer>,
    pub(super) external_bytes: Cell<usize>,
    pub(super) limit: Cell<usize>,
}

/// A stretch of free cells of one size class.
#[repr(C)]
pub struct Run {
    /// The next cell.
    pub next: Cell<*mut u8>,
    /// The end of the last cell.
    pub end: Cell<*mut u8>,
}

#[derive(Default)]
pub(super) struct Lists {
    pub remembered: Vec<Object>,
    /// Objects that the next step treats as roots.
    pub tenured: Vec<Object>,
    /// Boxed objects with a destructor or outside memory: the old ones, then the young.
    pub droppable: Vec<Object>,
    pub first_young_droppable: usize,
    pub finalizable: Vec<Object>,
    /// Unreachable objects, kept alive until their finalizers are taken.
    pub finalizing: VecDeque<Object>,
    /// A destructor's panic, which waits until the step has left the heap in order.
    pub panic: Option<Box<dyn std::any::Any + Send>>,
}

impl Collector {
    /// An empty heap.
    ///
    /// # Safety
    /// The other methods trust the owner, who keeps the collector from code that is not so bound.
    /// No [`Object`] or cell is used once a step has freed it or the collector has been dropped,
    /// every `Object` passed in is of this heap, and [`runs`](Self::runs) change only as
    /// [`try_bump`](Self::try_bump) would change them.
    pub unsafe fn new() -> Self {
        super::chunks::raise_trim_threshold();
        let empty = || Run { next: Cell::new(ptr::null_mut()), end: Cell::new(ptr::null_mut()) };
        Self {
            countdown: Cell::new(0),
            epoch: Cell::new(1),
            runs: std::array::from_fn(|_| empty()),
            skipped: Cell::new(0),
            pacing: Pacing::default(),
            space: RefCell::default(),
            large: RefCell::default(),
            lists: RefCell::default(),
            tracer: RefCell::new(Tracer::new(1)),
            external_bytes: Cell::new(0),
            limit: Cell::new(usize::MAX),
        }
    }

    /// Where the byte that is the colour of marked objects is, for generated code.
    pub const EPOCH_OFFSET: usize = std::mem::offset_of!(Self, epoch);

    /// An uninitialised cell, unless getting one would take a call.
    #[inline(always)]
    pub fn try_bump(&self, class: SizeClass) -> Option<NonNull<u8>> {
        let run = &self.runs[class.index()];
        let cell = run.next.get();
        if cell == run.end.get() {
            return None;
        }
        // SAFETY: a run that is not empty holds a whole number of cells inside a block.
        unsafe {
            run.next.set(cell.add(class.size()));
            Some(NonNull::new_unchecked(cell))
        }
    }

    /// An uninitialised small cell. This cannot fail: see [`is_over_limit`](Self::is_over_limit).
    #[inline(always)]
    pub fn allocate_small(&self, class: SizeClass) -> NonNull<u8> {
        self.try_bump(class).unwrap_or_else(|| self.refill(class))
    }

    /// Replaces the run of `class`, whatever its state, and gives the new one's first cell.
    #[cold]
    #[inline(never)]
    pub fn refill(&self, class: SizeClass) -> NonNull<u8> {
        let (start, length) = self.space.borrow_mut().next_run(class);
        let run = &self.runs[class.index()];
        run.next.set(start.as_ptr().wrapping_add(class.size()));
        run.end.set(start.as_ptr().wrapping_add(length));
        self.add_debt(length);
        start
    }

    /// An uninitialised cell of any size, aligned to 16 bytes. As a blob it survives a step only
    /// if its owner is scanned, so an old owner must be [remembered](Self::remember) or
    /// [adopt](Self::adopt_blob) it.
    #[inline(always)]
    pub fn allocate(&self, size: usize) -> Option<NonNull<u8>> {
        match SizeClass::of(size) {
            Some(class) => Some(self.allocate_small(class)),
            None => self.allocate_large(size),
        }
    }

    #[inline(never)]
    fn allocate_large(&self, size: usize) -> Option<NonNull<u8>> {
        self.obtain_large(size, size, |large| large.allocate(size))
    }

    /// Gives a large blob of `old_size` bytes a larger `size`, if possible without a copy. It keeps
    /// its content and its age, so it needs no barrier. On failure it stays as it is.
    ///
    /// # Safety
    /// `blob` was allocated here with `old_size` bytes, which is above [`MAX_SMALL_SIZE`]. Its old
    /// address is not used after a success.
    pub unsafe fn grow_blob(
        &self,
        blob: NonNull<u8>,
        old_size: usize,
        size: usize,
    ) -> Option<NonNull<u8>> {
        // SAFETY: a blob of that size is a large cell.
        self.obtain_large(size, size - old_size, |large| unsafe { large.grow(blob, size) })
    }

    /// Has `obtain` get a large cell of `size` bytes, of which `added` are new.
    fn obtain_large(
        &self,
        size: usize,
        added: usize,
        obtain: impl FnOnce(&mut LargeCells) -> Option<NonNull<u8>>,
    ) -> Option<NonNull<u8>> {
        if !self.has_room_for(size) {
            return None;
        }
        let cell = {
            let (mut large, chunks) =
                (self.large.borrow_mut(), &mut self.space.borrow_mut().chunks);
            chunks.keep_reserve(large.bytes);
            obtain(&mut large).ok_or_else(|| chunks.ease_reserve()).ok()?
        };
        self.add_debt(added);
        Some(cell)
    }

    /// An object of `size` bytes, uninitialised after its header. Until the caller has filled it
    /// in, it must not become reachable.
    #[inline(always)]
    pub fn allocate_object(&self, size: usize, header: Header) -> Option<Object> {
        let cell = self.allocate(size.max(size_of::<Header>()))?.cast::<Header>();
        if size > MAX_SMALL_SIZE {
            header.declare(LARGE);
        }
        // SAFETY: the cell is new, aligned and big enough for a header.
        unsafe {
            cell.write(header);
            Some(Object::new(cell))
        }
    }

    /// An object that holds `value` at [`PAYLOAD_OFFSET`](super::PAYLOAD_OFFSET), traces it, and
    /// drops it when it dies.
    ///
    /// # Safety
    /// `value` borrows nothing but objects of this heap.
    #[inline]
    pub unsafe fn allocate_boxed<T: Trace>(&self, kind: u8, value: T) -> Object {
        let class = const { SizeClass::of(size_of::<Boxed<T>>()).expect("box so large a value") };
        let cell = self.allocate_small(class).cast::<Boxed<T>>();
        let header = Header::new(kind, 0, [0; 2], 0);
        header.declare(BOXED);
        // SAFETY: the cell is new and big enough, and `Boxed` checks the alignment.
        let object = unsafe {
            cell.write(Boxed::new(header, value));
            Object::new(cell)
        };
        if std::mem::needs_drop::<T>() {
            self.lists.borrow_mut().droppable.push(object);
        }
        object
    }

    /// Frees a blob now if it is large, rather than at a later step.
    ///
    /// # Safety
    /// `blob` was allocated here with `size` bytes and is never used again.
    #[inline]
    pub unsafe fn release_blob(&self, blob: NonNull<u8>, size: usize) {
        if size > MAX_SMALL_SIZE {
            // SAFETY: a blob of this size is a large cell.
            unsafe { self.large.borrow_mut().free(blob) };
        }
    }

    /// Records how many bytes a boxed object with a destructor owns outside the heap.
    pub fn set_external_size(&self, object: Object, bytes: usize) {
        assert!(object.header().is(BOXED));
        let new = u32::try_from(bytes).unwrap_or(u32::MAX);
        let old = object.header().word.replace(new);
        self.external_bytes.update(|total| total + new as usize - old as usize);
        self.add_debt(new.saturating_sub(old) as usize);
    }

    /// Whether storing a pointer to `target` in an old object calls for a barrier.
    #[inline(always)]
    pub fn is_unmarked(&self, target: Object) -> bool {
        target.header().colour() != self.epoch.get()
    }

    /// The write barrier: has the next step scan `owner` again.
    #[inline(always)]
    pub fn remember(&self, owner: Object) {
        if owner.header().has(Header::NEEDS_BARRIER) {
            self.remember_old(owner);
        }
    }

    #[inline(never)]
    fn remember_old(&self, owner: Object) {
        owner.header().set(Header::NEEDS_BARRIER, false);
        self.lists.borrow_mut().remembered.push(owner);
    }

    /// The barrier for an owner that is too big to scan again, or is no object: `target` survives
    /// the next step whatever happens.
    pub fn tenure(&self, target: Object) {
        if self.is_unmarked(target) {
            self.lists.borrow_mut().tenured.push(target);
            self.add_debt(size_of::<Object>());
        }
    }

    /// The barrier for an `owner` that has a new blob, which holds nothing that it lacked before.
    ///
    /// # Safety
    /// `blob` was allocated here with `size` bytes, since the last step.
    #[inline]
    pub unsafe fn adopt_blob(&self, owner: Object, blob: NonNull<u8>, size: usize) {
        if owner.header().has(Header::NEEDS_BARRIER) {
            // SAFETY: passed on to the caller.
            unsafe { self.tracer.borrow_mut().keep_blob(blob, size) };
        }
    }

    /// Keeps an old object that the last major cycle may have found dead.
    ///
    /// # Safety
    /// `object` is small and holds no pointers, and [`forget_more`](super::Client::forget_more) has
    /// not finished.
    #[cold]
    pub unsafe fn revive_leaf(&self, object: Object) {
        if self.is_unmarked(object) {
            object.header().paint(self.epoch.get());
            // SAFETY: the cell's block has not been swept.
            unsafe { Block::keep(object.cast(), true) };
        }
    }

    /// Whether a major cycle is in progress.
    pub fn is_marking(&self) -> bool {
        self.tracer.borrow().is_marking
    }

    /// Has `object` handed to [`take_finalizable`](Self::take_finalizable) once it is unreachable.
    pub fn finalize_later(&self, object: Object) {
        self.lists.borrow_mut().finalizable.push(object);
        self.pacing.has_new_finalizers.set(true);
        self.tenure(object);
    }

    /// The next unreachable object to finalize, most recently registered first.
    pub fn take_finalizable(&self) -> Option<Object> {
        self.lists.borrow_mut().finalizing.pop_front()
    }

    /// Whether [`take_finalizable`](Self::take_finalizable) has something to give.
    pub fn has_finalizable(&self) -> bool {
        !self.lists.borrow().finalizing.is_empty()
    }

    /// Queues every registered object for finalizing, reachable or not.
    pub fn finalize_all(&self) {
        let Lists { finalizable, finalizing, .. } = &mut *self.lists.borrow_mut();
        finalizing.extend(finalizable.drain(..).rev());
    }

    /// Brings the next step nearer, as if `bytes` had been allocated.
    #[inline]
    pub fn add_debt(&self, bytes: usize) {
        if self.pacing.add_debt(bytes) {
            self.request_safepoint();
        }
    }

    /// Zeroes [`countdown`](Self::countdown).
    pub fn request_safepoint(&self) {
        let left = self.countdown.get().max(0);
        self.countdown.update(|countdown| countdown - left);
        self.skipped.update(|skipped| skipped + left);
    }

    /// Refills the countdown, and returns what the runtime had not used of the previous filling.
    pub fn reset_countdown(&self, steps: i32) -> i32 {
        self.countdown.replace(steps).saturating_add(self.skipped.take())
    }

    /// The bytes in use, garbage that has not been found yet included.
    pub fn used_bytes(&self) -> usize {
        let unused: usize =
            self.runs.iter().map(|run| run.end.get().addr() - run.next.get().addr()).sum();
        let large = self.large.borrow().bytes + self.external_bytes.get();
        let young = self.pacing.small_debt(large).saturating_sub(unused);
        self.space.borrow().old_bytes + young + large
    }

    /// Sets the most bytes that may be alive.
    pub fn set_limit(&self, bytes: usize) {
        self.limit.set(bytes);
    }

    /// Whether a limit has been set.
    pub fn has_limit(&self) -> bool {
        self.limit.get() != usize::MAX
    }

    /// Whether `bytes` more may be allocated. Until a full collection has told, up to a whole
    /// limit's worth of the heap is taken to be garbage.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        let limit = self.limit.get();
        limit == usize::MAX || bytes <= limit && (self.used_bytes() + bytes) / 2 <= limit
    }

    /// Whether the limit has been passed or the system has refused memory. A runtime then collects
    /// fully and, if the answer is still yes, stops the program.
    pub fn is_over_limit(&self) -> bool {
        let limit = self.limit.get();
        self.is_exhausted() || limit != usize::MAX && self.used_bytes() > limit
    }

    /// Records that the system has refused the runtime memory that it cannot do without for long.
    pub fn note_refusal(&self) {
        self.space.borrow_mut().chunks.give_up_reserve();
        self.request_safepoint();
    }

    /// Whether the system has refused memory, and no [`Effort::Full`](super::Effort) step has made
    /// up for that since.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.space.borrow().chunks.is_exhausted
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        for object in self.lists.get_mut().droppable.drain(..) {
            // SAFETY: droppable objects are boxed and listed once, and the memory is still there.
            unsafe { (boxed::methods(object).drop)(object) };
        }
    }
}
