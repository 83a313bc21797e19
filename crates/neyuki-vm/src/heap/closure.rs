//! Script functions, and the cells that hold the variables they capture.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use foldhash::HashMap;
use neyuki_compiler::Program;
use neyuki_gc::raw::{Header, Object, Reach, SizeClass};
use neyuki_gc::{Trace, Tracer};

use super::{Brand, Kind, Proto, Tag, Thread, Value};
use crate::dispatch::tier::Assumption;
use crate::native::{Fault, Result};
use crate::{Cx, Dialect};

/// A function written in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Closure<'gc>(NonNull<ClosureData<'gc>>, Brand<'gc>);

/// Followed by one cell for each of the prototype's upvalues; the header's `word` counts them.
#[repr(C)]
struct ClosureData<'gc> {
    header: Header,
    proto: std::cell::Cell<Proto<'gc>>,
}

/// A variable that a closure has captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Cell<'gc>(NonNull<CellData<'gc>>, Brand<'gc>);

/// The header's `word` is the id, or zero until that is asked for.
#[repr(C)]
struct CellData<'gc> {
    header: Header,
    value: std::cell::Cell<Value<'gc>>,
}

impl<'gc> Closure<'gc> {
    /// A closure of `proto` whose upvalues are its own, and nil.
    pub(crate) fn new(cx: Cx<'gc>, proto: Proto<'gc>) -> Result<'gc, Self> {
        Self::capturing(cx, proto, |_| Ok(Cell::new(cx, Value::NIL)))
    }

    /// A closure of `proto` whose cells `capture` gives, by index.
    pub(crate) fn capturing(
        cx: Cx<'gc>,
        proto: Proto<'gc>,
        mut capture: impl FnMut(usize) -> Result<'gc, Cell<'gc>>,
    ) -> Result<'gc, Self> {
        proto.count_closure();
        let count = proto.function().upvalues.len();
        let object = cx.collector.allocate_object(Self::size(count), Self::header(count));
        let data = object.ok_or_else(Fault::out_of_memory)?.cast::<ClosureData<'gc>>();
        let closure = Self(data, PhantomData);
        // SAFETY: the object has room for the prototype and `count` cells, and all are written.
        unsafe {
            (&raw mut (*data.as_ptr()).proto).write(proto.into());
            for index in 0..count {
                closure.cell_slot(index).write(capture(index)?);
            }
        }
        Ok(closure)
    }

    /// # Safety
    /// `cell` is new and small, with room for the prototype's `count` upvalues. The caller writes
    /// them all before the closure becomes reachable.
    #[inline(always)]
    pub(crate) unsafe fn initialise(cell: NonNull<u8>, proto: Proto<'gc>, count: usize) -> Self {
        proto.count_closure();
        // SAFETY: passed on to the caller.
        unsafe {
            cell.cast().write(ClosureData { header: Self::header(count), proto: proto.into() })
        };
        Self(cell.cast(), PhantomData)
    }

    pub(crate) const fn size(upvalues: usize) -> usize {
        size_of::<ClosureData>() + upvalues * size_of::<Cell>()
    }

    #[inline(always)]
    pub(crate) fn header(upvalues: usize) -> Header {
        Header::new(Kind::Closure as u8, 0, [0; 2], upvalues as u32)
    }

    #[inline(always)]
    fn data(self) -> &'gc ClosureData<'gc> {
        // SAFETY: nothing is freed during `'gc`.
        unsafe { self.0.as_ref() }
    }

    /// The code that the closure runs.
    #[inline(always)]
    pub(crate) fn proto(self) -> Proto<'gc> {
        self.data().proto.get()
    }

    /// Where cell `index` is, if there are that many.
    #[inline(always)]
    pub(crate) fn cell_slot(self, index: usize) -> *mut Cell<'gc> {
        self.0.as_ptr().wrapping_add(1).cast::<Cell<'gc>>().wrapping_add(index)
    }

    #[inline(always)]
    fn cells(self) -> &'gc [std::cell::Cell<Cell<'gc>>] {
        let count = self.data().header.word.get() as usize;
        // SAFETY: that many initialised cells follow.
        unsafe { slice::from_raw_parts(self.cell_slot(0).cast(), count) }
    }

    /// The dialect that the function is written in.
    pub fn dialect(self) -> Dialect {
        self.proto().dialect()
    }

    /// A program that consists of this function, with its constants as they are now. There is none
    /// if the function is sealed, or if a constant has been replaced with an object other than a string.
    pub fn program(self) -> Option<Program> {
        let proto = Some(self.model().unwrap_or(self).proto()).filter(|it| !it.is_sealed())?;
        proto.chunk().program.with_main(&proto.current_function()?).ok()
    }

    /// Assigns the first upvalue, if there is one. That of a Lua chunk is its `_ENV`.
    pub fn set_environment(self, cx: Cx<'gc>, environment: Value<'gc>) {
        self.upvalue(0).inspect(|variable| variable.set(cx, environment));
    }

    pub(crate) fn upvalue_count(self) -> usize {
        self.cells().len()
    }

    /// Another closure with the same code and the same variables.
    pub(crate) fn duplicate(self, cx: Cx<'gc>) -> Result<'gc, Self> {
        Self::capturing(cx, self.proto(), |index| Ok(self.cells()[index].get()))
    }

    /// Has the first closure of each pair take over the code and the upvalues of the second, which
    /// has no more of them. A frame finds its code by way of its function, so one that is running
    /// gets a duplicate of the closure as it was. After an error nothing has changed.
    pub(crate) fn overwrite_all(cx: Cx<'gc>, changes: &[(Self, Self)]) -> Result<'gc, ()> {
        let keep = |&(old, _): &(Self, Self)| Ok((Value::from(old).to_bits(), old.duplicate(cx)?));
        let kept = changes.iter().map(keep).collect::<Result<HashMap<_, _>>>()?;
        let threads = cx.reachable(Reach::Revivable, |value| value.as_thread().is_some());
        for frame in threads.into_iter().filter_map(Value::as_thread).flat_map(Thread::frames) {
            kept.get(&frame.function().to_bits()).inspect(|it| frame.set_closure(cx, **it));
        }
        cx.withdraw_all("functions were replaced");
        // SAFETY: every frame that could go on has been given a duplicate.
        changes.iter().for_each(|&(old, new)| unsafe { old.overwrite(cx, new) });
        Ok(())
    }

    /// # Safety
    /// No frame is running this closure, not even in a thread that is only weakly held.
    unsafe fn overwrite(self, cx: Cx<'gc>, other: Self) {
        assert!(other.upvalue_count() <= self.upvalue_count());
        self.cells().iter().zip(other.cells()).for_each(|(own, cell)| own.set(cell.get()));
        self.data().header.word.set(other.upvalue_count() as u32);
        self.data().proto.set(other.proto());
        // SAFETY: a closure is an object.
        cx.collector.remember(unsafe { Object::new(self.0) });
    }

    /// The variable behind upvalue `index`.
    #[inline(always)]
    pub(crate) fn upvalue(self, index: usize) -> Option<Cell<'gc>> {
        self.cells().get(index).map(std::cell::Cell::get)
    }

    /// Makes upvalue `index` refer to another variable.
    ///
    /// # Panics
    /// If there is no such upvalue.
    pub(crate) fn join_upvalue(self, cx: Cx<'gc>, index: usize, cell: Cell<'gc>) {
        // SAFETY: a closure is an object.
        cx.collector.remember(unsafe { Object::new(self.0) });
        self.cells()[index].set(cell);
        cx.withdraw(Assumption::Script(self.proto().id()), "an upvalue was joined to another");
    }

    /// # Safety
    /// `object` is a closure of this heap.
    #[inline(always)]
    pub(crate) unsafe fn from_object(object: Object) -> Self {
        Self(object.cast(), PhantomData)
    }

    pub(super) fn trace_content(self, tracer: &mut Tracer) {
        self.proto().trace(tracer);
        self.cells().iter().for_each(|cell| cell.get().trace(tracer));
    }
}

impl<'gc> Cell<'gc> {
    pub(crate) const CLASS: SizeClass = SizeClass::of(size_of::<CellData>()).unwrap();
    /// Native code has built the content into itself.
    pub(crate) const WATCHED: u8 = 1 << 2;

    /// It has been changed while watched, and is not watched again.
    pub(crate) const VOLATILE: u8 = 1 << 3;

    #[inline(always)]
    pub(crate) fn header() -> Header {
        Header::new(Kind::Cell as u8, 0, [0; 2], 0)
    }

    /// A variable that holds `value`.
    #[inline]
    pub(crate) fn new(cx: Cx<'gc>, value: Value<'gc>) -> Self {
        // SAFETY: the cell is new and of the right class.
        unsafe { Self::initialise(cx.collector.allocate_small(Self::CLASS), value) }
    }

    /// # Safety
    /// `cell` is a new cell of [`Self::CLASS`].
    #[inline(always)]
    pub(crate) unsafe fn initialise(cell: NonNull<u8>, value: Value<'gc>) -> Self {
        let header = Self::header();
        // SAFETY: passed on to the caller.
        unsafe { cell.cast().write(CellData { header, value: value.into() }) };
        Self(cell.cast(), PhantomData)
    }

    #[inline(always)]
    fn data(self) -> &'gc CellData<'gc> {
        // SAFETY: nothing is freed during `'gc`.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Object {
        // SAFETY: a cell is an object.
        unsafe { Object::new(self.0) }
    }

    /// # Safety
    /// `object` is a cell of this heap.
    #[inline(always)]
    pub(crate) unsafe fn from_object(object: Object) -> Self {
        Self(object.cast(), PhantomData)
    }

    /// The variable's value.
    #[inline(always)]
    pub(crate) fn get(self) -> Value<'gc> {
        self.data().value.get()
    }

    /// Assigns the variable.
    #[inline]
    pub(crate) fn set(self, cx: Cx<'gc>, value: Value<'gc>) {
        if self.data().header.has(Self::WATCHED) && !value.is(self.get()) {
            self.data().header.set(Self::WATCHED, false);
            self.data().header.set(Self::VOLATILE, true);
            cx.withdraw(Assumption::Variable(self.object()), "a variable was assigned");
        }
        if value.is_unmarked(cx) {
            cx.collector.remember(self.object());
        }
        self.data().value.set(value);
    }

    /// Assigns the variable, unless that calls for more than a plain write.
    #[inline(always)]
    pub(crate) fn try_set(self, cx: Cx<'gc>, value: Value<'gc>) -> bool {
        let header = &self.data().header;
        let is_plain = !header.has(Self::WATCHED | Header::NEEDS_BARRIER)
            || !header.has(Self::WATCHED) && !value.is_unmarked(cx);
        if is_plain {
            self.data().value.set(value);
        }
        is_plain
    }

    /// A number that identifies the variable for its life, and is no address.
    #[inline]
    pub(crate) fn id(self, cx: Cx<'gc>) -> u32 {
        let id = &self.data().header.word;
        if id.get() == 0 {
            cx.last_cell_id.update(|last| last.wrapping_add(1).max(1));
            id.set(cx.last_cell_id.get());
        }
        id.get()
    }

    /// The cell as the content of a captured local's register.
    #[inline(always)]
    pub(crate) fn to_register(self) -> Value<'gc> {
        // SAFETY: the tag and the kind name the layout.
        unsafe { Value::from_object(Tag::Other, self.object()) }
    }
}

impl<'gc> Value<'gc> {
    /// The value as a script function, if it is one.
    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure<'gc>> {
        // SAFETY: the tag names the layout.
        self.object_tagged(Tag::Closure).map(|object| unsafe { Closure::from_object(object) })
    }

    #[inline(always)]
    pub(crate) fn as_cell(self) -> Option<Cell<'gc>> {
        // SAFETY: the kind names the layout.
        self.object_of_kind(Kind::Cell).map(|object| unsafe { Cell::from_object(object) })
    }
}

impl<'gc> From<Closure<'gc>> for Value<'gc> {
    #[inline(always)]
    fn from(closure: Closure<'gc>) -> Self {
        // SAFETY: the tag names the layout.
        unsafe { Self::from_object(Tag::Closure, Object::new(closure.0)) }
    }
}

// SAFETY: the one pointer is reported.
unsafe impl Trace for Closure<'_> {
    fn trace(&self, tracer: &mut Tracer) {
        Value::from(*self).trace(tracer);
    }
}

// SAFETY: the one pointer is reported.
unsafe impl Trace for Cell<'_> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.object());
    }
}
