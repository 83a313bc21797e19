//! Frames on a coroutine's stack, and its growth.

use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use neyuki_gc::raw::SizeClass;
use neyuki_messages::runtime;

use super::{Cx, Fault, Link, Pc, Proto, Result, Thread, Value};
use crate::Closure;

/// Slots past the limit, so that a metamethod's frame and a few results need no check.
pub(crate) const SLACK: usize = 16;
/// The words below the base of a frame with a fixed link.
pub(super) const FIXED_HEADER: usize = 4;
const MAX_SLOTS: usize = 1 << 26;
/// What a message handler gets after a stack overflow.
const HANDLER_SLOTS: usize = 1 << 16;
/// Each level that catches an error and raises it again may lengthen its text, at quadratic cost.
const MAX_PROTECTED_CALLS: usize = 2000;
const DISTANCE_BITS: u32 = 27;
pub(super) const TAIL_CALL: u64 = 1;

/// A place on a stack, usually a frame's first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Base(pub(super) *mut Value);

impl Base {
    #[inline(always)]
    pub(super) fn add(self, slots: usize) -> Self {
        Self(self.0.wrapping_add(slots))
    }

    #[inline(always)]
    pub(super) fn sub(self, slots: usize) -> Self {
        Self(self.0.wrapping_sub(slots))
    }

    /// The number of slots from here up to `end`.
    #[inline(always)]
    pub(super) unsafe fn until(self, end: Self) -> usize {
        end.0.offset_from_unsigned(self.0)
    }

    #[inline(always)]
    pub(super) unsafe fn get(self, register: usize) -> Value {
        self.0.add(register).read()
    }

    #[inline(always)]
    pub(super) unsafe fn set(self, register: usize, value: Value) {
        self.0.add(register).write(value);
    }

    /// The result is valid until the stack next moves or is written to.
    #[inline(always)]
    pub(super) unsafe fn values(self, count: usize) -> &'static [Value] {
        slice::from_raw_parts(self.0, count)
    }

    /// Copies `count` values to here, first to last.
    #[inline(always)]
    pub(super) unsafe fn copy_from(self, source: *const Value, count: usize) {
        for_few(0..count, |index| self.set(index, source.add(index).read()));
    }

    /// Moves `count` values from here up by `distance`.
    #[inline(always)]
    pub(super) unsafe fn shift_up(self, count: usize, distance: usize) {
        for_few(1..count + 1, |back| self.set(count - back + distance, self.get(count - back)));
    }

    #[inline(always)]
    pub(super) unsafe fn fill_nil(self, registers: Range<usize>) {
        for_few(registers, |register| self.set(register, Value::NIL));
    }

    /// The slot of the frame's function, where its results go too.
    #[inline(always)]
    pub(super) fn results(self) -> Self {
        self.sub(2)
    }

    /// The frame's function. A frame that is no level of the stack has nil.
    #[inline(always)]
    pub(super) unsafe fn function(self) -> Value {
        self.results().get(0)
    }

    /// The function of a script's frame.
    #[inline(always)]
    pub(super) unsafe fn closure(self) -> Closure<'static> {
        Closure::from_object(self.function().object_unchecked())
    }

    #[inline(always)]
    pub(super) unsafe fn proto(self) -> Proto {
        self.closure().proto()
    }

    #[inline(always)]
    unsafe fn word(self, below: usize) -> *mut u64 {
        self.0.sub(below).cast()
    }

    #[inline(always)]
    pub(super) unsafe fn link(self) -> Pc {
        Pc::from_bits(*self.word(1) & !TAIL_CALL)
    }

    #[inline(always)]
    pub(super) unsafe fn set_link(self, link: Pc) {
        *self.word(1) = link.to_bits();
    }

    pub(super) unsafe fn is_tail_call(self) -> bool {
        *self.word(1) & TAIL_CALL != 0
    }

    #[inline(always)]
    pub(super) unsafe fn mark_tail_call(self) {
        *self.word(1) |= TAIL_CALL;
    }

    /// Writes the header of a frame with a fixed link, at `self`, called from the frame `caller`.
    #[inline(always)]
    pub(super) unsafe fn write_header(self, caller: Self, link: Link, saved: u64, function: Value) {
        *self.word(4) = saved;
        *self.word(3) = caller.until(self) as u64;
        self.results().set(0, function);
        self.set_link(link.pc());
    }

    #[inline(always)]
    pub(super) unsafe fn saved_value(self) -> Value {
        self.sub(4).get(0)
    }

    #[inline(always)]
    pub(super) unsafe fn saved_pc(self) -> Pc {
        Pc::from_bits(*self.word(4))
    }

    /// The saved instruction of a hook's or a handler's frame, unless a native is below.
    #[inline(always)]
    pub(super) unsafe fn optional_pc(self) -> Option<Pc> {
        (*self.word(4) != 0).then(|| self.saved_pc())
    }

    /// The caller of a frame with a fixed link.
    #[inline(always)]
    pub(super) unsafe fn below(self) -> Self {
        self.sub((*self.word(3) & ((1 << DISTANCE_BITS) - 1)) as usize)
    }

    /// Up to 34 bits that share the distance's word, and leave it looking like a float.
    pub(super) unsafe fn detail(self) -> u64 {
        *self.word(3) >> DISTANCE_BITS
    }

    pub(super) unsafe fn set_detail(self, detail: u64) {
        *self.word(3) |= detail << DISTANCE_BITS;
    }

    /// The frame that called this one, and the instruction that it waits in.
    #[inline(always)]
    pub(super) unsafe fn caller(self) -> Option<(Self, Option<Pc>)> {
        let link = self.link();
        if link.link() <= Link::Open {
            return Some((self.sub(link.a() + 2), Some(link)));
        }
        Some(match link.link() {
            Link::Result | Link::Metamethod | Link::Interrupt => {
                (self.below(), Some(self.saved_pc()))
            }
            Link::Handler | Link::Hook => (self.below(), self.optional_pc()),
            Link::Root => return None,
            _ => (self.below(), None),
        })
    }
}

/// A loop that seldom runs more than a few times. Unrolled, or turned into a library call, it would
/// cost every handler that has it a set of saved registers.
#[inline(always)]
fn for_few(Range { mut start, end }: Range<usize>, mut step: impl FnMut(usize)) {
    while start < end {
        step(start);
        start = super::opaque(start + 1);
    }
}

/// Where a thread stands: its innermost frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Position {
    pub(super) base: Base,
    /// The end of the slots in use.
    pub(super) top: Base,
    /// The current instruction, if the frame is a script's and has started.
    pub(super) pc: Option<Pc>,
}

impl Position {
    pub unsafe fn root(stack: NonNull<Value>) -> Self {
        let base = Base(stack.as_ptr()).add(2);
        base.set_link(Link::Root.pc());
        Self::native(base, 0)
    }

    /// Puts the call of `function`, as yet without arguments, on a new coroutine's root.
    pub unsafe fn prepare_coroutine(self, function: crate::Value) -> Self {
        let base = self.base.add(FIXED_HEADER);
        base.write_header(self.base, Link::Coroutine, 0, Value::from_bits(function.to_bits()));
        Self::native(base, 0)
    }

    /// In a frame that holds nothing but `count` arguments.
    #[inline(always)]
    pub(super) fn native(base: Base, count: usize) -> Self {
        Self { base, top: base.add(count), pc: None }
    }

    /// At an instruction of a script.
    pub(super) unsafe fn script(cx: Cx, pc: Pc, base: Base) -> Self {
        Self::with_list(cx, pc, base, base.proto().has_open_list(base.proto().index_of(pc)))
    }

    /// As [`script`](Self::script), given what [`Proto::has_open_list`] says.
    #[inline(always)]
    pub(super) unsafe fn with_list(cx: Cx, pc: Pc, base: Base, has_open_list: bool) -> Self {
        let top = base.add(base.proto().0.frame_size);
        Self {
            base,
            top: if has_open_list { top.max(cx.machine.top.get()) } else { top },
            pc: Some(pc),
        }
    }

    pub unsafe fn top_index(self, stack: NonNull<Value>) -> usize {
        Base(stack.as_ptr()).until(self.top)
    }

    /// Every frame from here outward, with the instruction that it stands at.
    pub(super) unsafe fn chain(self) -> impl Iterator<Item = (Base, Option<Pc>)> + Clone {
        std::iter::successors(Some((self.base, self.pc)), |(base, _)| base.caller())
    }

    /// How many of the innermost `frames` are protected calls.
    unsafe fn protected_calls(self, frames: usize) -> usize {
        self.chain().take(frames).filter(|(base, _)| base.link() == Link::Protected.pc()).count()
    }

    /// Sets the registers to nil that no waiting frame will read again.
    pub unsafe fn clear_dead_registers(self) {
        for (base, _) in self.chain().filter(|(base, _)| base.link().link() <= Link::Open) {
            let (call, caller) = (base.link(), base.sub(base.link().a() + 2));
            caller.clear_dead_registers(call, call.a());
        }
    }
}

impl Base {
    /// Sets the registers below `end` to nil that hold nothing for the instruction at `pc`.
    pub(super) unsafe fn clear_dead_registers(self, pc: Pc, mut end: usize) {
        for live in self.proto().function().live_at(self.proto().index_of(pc)) {
            self.fill_nil(usize::from(live.0) + 1..end);
            end = end.min(live.0.into());
        }
        self.fill_nil(0..end);
    }
}

impl Thread {
    #[inline(always)]
    pub(super) fn bottom(self) -> Base {
        Base(self.0.stack.get().as_ptr())
    }

    #[inline(always)]
    pub(super) fn limit(self) -> Base {
        self.bottom().add(self.0.usable.get())
    }

    /// Makes room for `count` slots past the top of the thread's position.
    #[cold]
    pub(super) unsafe fn grow(self, cx: Cx, count: usize) -> Result<()> {
        let position = self.0.position.get();
        let needed = self.bottom().until(position.top).saturating_add(count);
        if needed <= self.0.usable.get() {
            return Ok(());
        }
        // Frames are counted only here, so the depth is checked once per doubling.
        let depth = cx.limits.call_depth.get();
        let is_too_deep = needed / 2 > depth && position.chain().nth(depth).is_some();
        let is_too_deep = is_too_deep || position.protected_calls(usize::MAX) > MAX_PROTECTED_CALLS;
        if is_too_deep || needed > MAX_SLOTS || self.0.is_overflowing.get() {
            if !self.0.is_overflowing.get() {
                self.resize(cx, self.0.usable.get() + HANDLER_SLOTS)?;
                self.0.is_overflowing.set(true);
            }
            return Err(runtime::stack_overflow().into());
        }
        self.resize(cx, needed.max(2 * self.0.usable.get()).min(MAX_SLOTS))
    }

    /// Takes back the room that a stack overflow's handler was given, once no frame is in it.
    pub(super) unsafe fn end_overflow(self, cx: Cx, top: Base) {
        if self.0.is_overflowing.get()
            && self.bottom().until(top) + HANDLER_SLOTS <= self.0.usable.get()
        {
            self.0.is_overflowing.set(false);
            self.0.usable.update(|usable| usable - HANDLER_SLOTS);
            cx.machine.limit.set(self.limit());
        }
    }

    /// Takes the spare room from a stack that is filling with protected calls. An earlier recursion
    /// may have left it so much that [`grow`](Self::grow) would count them far too late.
    pub(super) unsafe fn curb_protected_calls(self, cx: Cx) {
        const FRAMES_PER_CALL: usize = 8;
        let exceeds =
            |calls| self.0.position.get().protected_calls(calls * FRAMES_PER_CALL) > calls;
        if self.0.usable.get() > HANDLER_SLOTS && exceeds(2) && exceeds(MAX_PROTECTED_CALLS) {
            while self.shrink(cx) {}
        }
    }

    /// Halves a big stack that is mostly unused, and tells whether it did.
    pub(super) unsafe fn shrink(self, cx: Cx) -> bool {
        let (position, usable) = (self.0.position.get(), self.0.usable.get());
        let frame_end = |(base, _): (Base, _)| {
            Some(base.add(base.function().as_closure()?.proto().0.frame_size))
        };
        let is_mostly_unused = |top| self.bottom().until(top) < usable / 4;
        usable > 4096
            && !self.0.is_overflowing.get()
            && is_mostly_unused(position.top)
            && position.chain().filter_map(frame_end).all(is_mostly_unused)
            // Without memory for a smaller stack, the big one serves.
            && self.resize(cx, usable / 2).is_ok()
    }

    unsafe fn resize(self, cx: Cx, usable: usize) -> Result<()> {
        let (old, old_capacity) = (self.bottom(), self.0.capacity.get());
        let capacity = SizeClass::round_up((usable + SLACK) * 8) / 8;
        let blob = cx.collector.allocate(capacity * 8).ok_or_else(Fault::out_of_memory)?;
        let (new, kept) = (Base(blob.as_ptr().cast()), old_capacity.min(capacity));
        new.0.copy_from_nonoverlapping(old.0, kept);
        slice::from_raw_parts_mut(new.0.add(kept), capacity - kept).fill(Value::NIL);

        let moved = |place: Base| new.add(old.until(place));
        self.0.position.update(|at| Position { base: moved(at.base), top: moved(at.top), ..at });
        self.0.stack.set(blob.cast());
        self.0.capacity.set(capacity);
        self.0.usable.set(capacity - SLACK);
        if self == cx.running_thread() {
            cx.machine.limit.set(self.limit());
            if (old..=old.add(kept)).contains(&cx.machine.top.get()) {
                cx.machine.top.update(moved);
            }
        }
        cx.tier.interrupt();
        cx.collector.remember(self.object());
        cx.collector.release_blob(NonNull::new_unchecked(old.0.cast()), old_capacity * 8);
        Ok(())
    }
}

/// Records where the running thread stands.
#[inline(always)]
pub(super) fn stand_at(cx: Cx, position: Position) {
    cx.running_thread().0.position.set(position);
}

#[inline(always)]
pub(super) fn position(cx: Cx) -> Position {
    cx.running_thread().0.position.get()
}

/// Records the running thread's position, makes room for `count` more slots, and returns the
/// position, which may have moved. After an error, too, it is [`position`] that counts.
#[inline(always)]
pub(super) unsafe fn make_room(cx: Cx, at: Position, count: usize) -> Result<Position> {
    stand_at(cx, at);
    if at.top.add(count) <= cx.machine.limit.get() {
        return Ok(at);
    }
    cx.running_thread().grow(cx, count)?;
    Ok(position(cx))
}
