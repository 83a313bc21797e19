//! A table's storage. What the parts mean together is the business of [`crate::table`].

mod entries;
mod fields;
mod items;

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr::NonNull;

use neyuki_gc::raw::{Header, Object, SizeClass};
use neyuki_gc::{Trace, Tracer};

use super::hash_part::{HashPart, Head};
use super::{Blob, Brand, Kind, Tag, Value};
use crate::Cx;
use crate::table::Shape;

/// A table.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Table<'gc>(NonNull<Data<'gc>>, Brand<'gc>);

/// The header's `word` is the shape. Its first byte is the capacity of `fields`, and its second
/// says which parts are blobs; the others are empty or lie in the table's own cell.
#[repr(C)]
pub(super) struct Data<'gc> {
    header: Header,
    metatable: Cell<Option<Table<'gc>>>,
    /// As many values as the shape has keys.
    fields: Cell<*mut Value<'gc>>,
    /// Item 0, which follows an `ArrayHead`. Every slot holds a value, nil included.
    items: Cell<*mut Value<'gc>>,
    pub(super) hash: HashPart<'gc>,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct ArrayHead {
    capacity: u32,
    border: u32,
}

static NO_ITEMS: ArrayHead = ArrayHead { capacity: 0, border: 0 };
const FIELDS_ARE_BLOB: u8 = 1;
const ITEMS_ARE_BLOB: u8 = 2;
/// A table with more slots than this is not scanned again for the sake of a few stores.
const RESCAN_SLOTS: usize = 512;
/// One with more than this is not for the sake of any number, as that would be a long pause.
const MAX_RESCAN_SLOTS: usize = 1 << 17;

/// A table's reasons to take a store off its fast path.
pub(crate) struct Flags;

impl Flags {
    pub const FROZEN: u8 = 1 << 1;
    /// An inline cache depends on a field of this table, as a metatable or an `__index`.
    pub const WATCHED: u8 = 1 << 2;
    /// The table keeps a sorted list of its keys, which a new key outdates.
    pub const ORDERED: u8 = 1 << 3;
    /// The table's place in an `__index` chain has changed, so caches no longer look through it.
    pub const UNSTABLE: u8 = 1 << 4;
    pub const FINALIZABLE: u8 = 1 << 5;
    /// Not a reason: the table stands for an array even when it is empty.
    pub const ARRAY: u8 = 1 << 7;
}

/// The size and header of a new table whose parts lie in its own cell.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub class: SizeClass,
    pub header: u64,
}

impl Layout {
    /// The most items that `for_items` serves.
    pub const MAX_INLINE_ITEMS: usize = 25;

    /// For a table of `shape`, with room for at least `spare` more fields.
    #[inline]
    pub fn for_fields(shape: Shape, spare: usize) -> Self {
        let wanted = (shape.field_count() + spare).min(Shape::MAX_FIELDS);
        let class = SizeClass::of(size_of::<Data>() + wanted * 8).expect("shapes are small");
        let capacity = (class.size() - size_of::<Data>()) / 8;
        let header = Header::new(Kind::Table as u8, 0, [capacity as u8, 0], shape.to_bits());
        Self { class, header: header.to_bits() }
    }

    /// For a table with items 1 to `count` and no fields.
    #[inline]
    pub fn for_items(count: usize) -> Self {
        assert!(count <= Self::MAX_INLINE_ITEMS);
        let size = size_of::<Data>() + size_of::<ArrayHead>() + (count + 1) * 8;
        let header = Header::new(Kind::Table as u8, 0, [0; 2], Shape::EMPTY.to_bits());
        Self { class: SizeClass::of(size).expect("the count is small"), header: header.to_bits() }
    }
}

impl<'gc> Table<'gc> {
    /// Where the metatable, the fields, the items and the hash part are, and the struct's size.
    pub(crate) const OFFSETS: [usize; 5] = [
        offset_of!(Data, metatable),
        offset_of!(Data, fields),
        offset_of!(Data, items),
        offset_of!(Data, hash),
        size_of::<Data>(),
    ];
    /// Where a hash part has its capacity, its number of entries, its mask and its first entry.
    pub(crate) const HASH_OFFSETS: [usize; 4] = [
        offset_of!(Head, capacity),
        offset_of!(Head, used),
        offset_of!(Head, mask),
        size_of::<Head>(),
    ];

    /// The addresses that a table without items, and one without a hash part, hold.
    pub(crate) fn empty_parts() -> [u64; 2] {
        [
            (&raw const NO_ITEMS).wrapping_add(1).expose_provenance() as u64,
            HashPart::empty_address() as u64,
        ]
    }

    /// # Safety
    /// `cell` is new, and `header` and its size come from one [`Layout`]. The caller writes the
    /// shape's fields before anything reads them.
    #[inline(always)]
    pub(crate) unsafe fn initialise(cell: NonNull<u8>, header: u64) -> Self {
        let data = cell.cast::<Data<'gc>>();
        // SAFETY: the cell has room for the struct, and a header is eight plain bytes.
        unsafe {
            data.write(Data {
                header: std::mem::transmute::<[u8; 8], Header>(header.to_le_bytes()),
                metatable: Cell::new(None),
                fields: Cell::new(data.add(1).cast().as_ptr()),
                items: Cell::new((&raw const NO_ITEMS).add(1).cast_mut().cast()),
                hash: HashPart::empty(),
            });
        }
        Self(data, PhantomData)
    }

    /// # Safety
    /// `cell` is new and belongs to `layout`, which is for at least `items.len()` items.
    #[inline(always)]
    pub(crate) unsafe fn initialise_items(
        cell: NonNull<u8>,
        layout: Layout,
        items: &[Value<'gc>],
    ) -> Self {
        let capacity = (layout.class.size() - size_of::<Data>() - size_of::<ArrayHead>()) / 8;
        let border = items.iter().rposition(|item| !item.is_nil()).map_or(0, |last| last + 1);
        // SAFETY: the array's head and `capacity` slots fill the rest of the cell.
        unsafe {
            let table = Self::initialise(cell, layout.header);
            let head = table.0.add(1).cast::<ArrayHead>();
            head.write(ArrayHead { capacity: capacity as u32, border: border as u32 });
            let slots = head.add(1).cast::<Value<'gc>>();
            slots.write(Value::NIL);
            for index in 1..capacity {
                slots.add(index).write(items.get(index - 1).copied().unwrap_or_default());
            }
            table.data().items.set(slots.as_ptr());
            table
        }
    }

    /// A table of `shape`, whose keys map to `values`, with room for `spare` more fields.
    #[inline]
    pub(crate) fn with_shape(
        cx: Cx<'gc>,
        shape: Shape,
        values: &[Value<'gc>],
        spare: usize,
    ) -> Self {
        assert_eq!(values.len(), shape.field_count());
        let layout = Layout::for_fields(shape, spare);
        // SAFETY: the cell is of the layout's class, and all the shape's fields are written.
        unsafe {
            let table = Self::initialise(cx.collector.allocate_small(layout.class), layout.header);
            table.data().fields.get().copy_from_nonoverlapping(values.as_ptr(), values.len());
            table
        }
    }

    /// A table of `items`, with room for `capacity` items in its own cell.
    #[inline]
    pub(crate) fn with_inline_items(cx: Cx<'gc>, items: &[Value<'gc>], capacity: usize) -> Self {
        let layout = Layout::for_items(capacity.max(items.len()));
        // SAFETY: the cell is of the layout's class, which has room for the items.
        unsafe { Self::initialise_items(cx.collector.allocate_small(layout.class), layout, items) }
    }

    #[inline(always)]
    pub(super) fn data(self) -> &'gc Data<'gc> {
        // SAFETY: nothing is freed during `'gc`.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Object {
        // SAFETY: a table is an object.
        unsafe { Object::new(self.0) }
    }

    /// # Safety
    /// `object` is a table of this heap.
    #[inline(always)]
    pub(super) unsafe fn from_object(object: Object) -> Self {
        Self(object.cast(), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn has_flag(self, flags: u8) -> bool {
        self.data().header.has(flags)
    }

    #[inline(always)]
    pub(crate) fn set_flag(self, flag: u8, on: bool) {
        self.data().header.set(flag & !Header::NEEDS_BARRIER, on);
    }

    /// Whether storing `value` calls for more than a plain write: any of `flags`, or a barrier.
    #[inline(always)]
    pub(crate) fn is_guarded(self, cx: Cx<'gc>, flags: u8, value: Value<'gc>) -> bool {
        self.has_flag(flags | Header::NEEDS_BARRIER)
            && (self.has_flag(flags) || value.is_unmarked(cx))
    }

    #[inline(always)]
    pub(crate) fn barrier(self, cx: Cx<'gc>, value: Value<'gc>) {
        if self.has_flag(Header::NEEDS_BARRIER)
            && let Some(object) = value.object()
            && cx.collector.is_unmarked(object)
        {
            self.record_store(cx, object);
        }
    }

    /// A big table has the stored object kept instead, until such stores outweigh scanning it.
    #[inline(never)]
    fn record_store(self, cx: Cx<'gc>, object: Object) {
        let slots = self.item_capacity() + 2 * self.entry_count();
        cx.stores_into_big_tables.update(|count| count + usize::from(slots > RESCAN_SLOTS));
        if slots > (cx.stores_into_big_tables.get() * 32).clamp(RESCAN_SLOTS, MAX_RESCAN_SLOTS) {
            cx.collector.tenure(object);
        } else {
            cx.collector.remember(self.object());
        }
    }

    /// Comes before values move from slot to slot, which could take them past a scan in progress.
    #[inline(always)]
    fn announce_move(self, cx: Cx<'gc>) {
        if self.item_capacity().max(self.entry_count()) > Tracer::PORTION
            && cx.collector.is_marking()
        {
            cx.collector.remember(self.object());
        }
    }

    /// The metatable, whatever its `__metatable` field says.
    #[inline(always)]
    pub fn metatable(self) -> Option<Self> {
        self.data().metatable.get()
    }

    #[inline(always)]
    pub(crate) fn store_metatable(self, cx: Cx<'gc>, metatable: Option<Self>) {
        self.barrier(cx, metatable.into());
        self.data().metatable.set(metatable);
    }

    /// # Safety
    /// The caller takes care of the barrier.
    #[inline(always)]
    pub(crate) unsafe fn store_metatable_unchecked(self, metatable: Self) {
        self.data().metatable.set(Some(metatable));
    }

    /// Has the collector queue this table for its `__gc` once it is unreachable.
    pub(crate) fn finalize_later(self, cx: Cx<'gc>) {
        if !self.has_flag(Flags::FINALIZABLE) {
            self.set_flag(Flags::FINALIZABLE, true);
            cx.collector.finalize_later(self.object());
        }
    }

    /// Follows the move of a part from the blob `old` to the blob `new`, each with its size.
    ///
    /// # Safety
    /// `new` has just been allocated, and nothing points into `old` any more.
    #[inline]
    unsafe fn replace_blob(self, cx: Cx<'gc>, old: Option<Blob>, new: Option<Blob>) {
        // SAFETY: passed on to the caller.
        unsafe {
            new.inspect(|(blob, size)| cx.collector.adopt_blob(self.object(), *blob, *size));
            old.inspect(|(blob, size)| cx.collector.release_blob(*blob, *size));
        }
    }

    fn mark_blob(self, part: u8) {
        self.data().header.bytes[1].update(|parts| parts | part);
    }

    pub(super) fn blobs(self) -> [Option<Blob>; 3] {
        let is_blob = |part| self.data().header.bytes[1].get() & part != 0;
        let fields = NonNull::new(self.data().fields.get().cast());
        let items = NonNull::new(self.array_head().cast());
        [
            fields.filter(|_| is_blob(FIELDS_ARE_BLOB)).map(|it| (it, self.field_capacity() * 8)),
            items
                .filter(|_| is_blob(ITEMS_ARE_BLOB))
                .map(|it| (it, (self.item_capacity() + 1) * 8)),
            self.data().hash.blob(),
        ]
    }
}

impl<'gc> Value<'gc> {
    /// The value as a table, if it is one.
    #[inline(always)]
    pub fn as_table(self) -> Option<Table<'gc>> {
        // SAFETY: the tag names the layout.
        self.object_tagged(Tag::Table).map(|object| unsafe { Table::from_object(object) })
    }

    /// Whether the collector keeps this key of a removed entry, or else replaces it by nil when it
    /// dies. These are the keys whose bits do not show that they are found by identity.
    #[inline(always)]
    pub(super) fn is_kept_as_dead_key(self) -> bool {
        !self.is_object() || self.has_tag(Tag::LongString) || self.has_tag(Tag::Other)
    }
}

impl<'gc> From<Table<'gc>> for Value<'gc> {
    #[inline(always)]
    fn from(table: Table<'gc>) -> Self {
        // SAFETY: the tag names the layout.
        unsafe { Self::from_object(Tag::Table, table.object()) }
    }
}

// SAFETY: the one pointer is reported.
unsafe impl Trace for Table<'_> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.object());
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Table({:p})", self.0)
    }
}
