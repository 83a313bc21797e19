//! A table's storage. What the parts mean together is the business of [`crate::table`].

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::NonNull;
use std::{fmt, slice};

use neyuki_gc::raw::{Header, Object, SizeClass};
use neyuki_gc::{Gc, Trace, Tracer};

use super::hash_part::{HashPart, Head};
use super::{Brand, Kind, Tag, Value};
use crate::Cx;
use crate::native::{Fault, Result};
use crate::table::{Order, Shape};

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
    pub(super) hash: Cell<HashPart<'gc>>,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct ArrayHead {
    capacity: u32,
    border: u32,
}

type Blob = (NonNull<u8>, usize);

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
        let no_hash = std::ptr::from_ref(HashPart::empty().head());
        [
            (&raw const NO_ITEMS).wrapping_add(1).expose_provenance() as u64,
            no_hash.expose_provenance() as u64,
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
                hash: Cell::new(HashPart::empty()),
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
    #[inline]
    fn replace_blob(self, cx: Cx<'gc>, old: Option<Blob>, new: Option<Blob>) {
        // SAFETY: `new` has just been allocated, and no reference to a part outlives the method
        // that takes it.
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
            self.data().hash.get().blob(),
        ]
    }
}

/// The fields: the values of the keys that the shape lists.
impl<'gc> Table<'gc> {
    #[inline(always)]
    pub(crate) fn shape(self) -> Shape {
        Shape::from_bits(self.data().header.word.get())
    }

    #[inline(always)]
    pub(crate) fn field_capacity(self) -> usize {
        self.data().header.bytes[0].get().into()
    }

    #[inline(always)]
    pub(super) fn fields(self) -> &'gc [Cell<Value<'gc>>] {
        // SAFETY: the shape's fields are initialised.
        unsafe {
            slice::from_raw_parts(self.data().fields.get().cast(), self.shape().field_count())
        }
    }

    #[inline(always)]
    pub(crate) fn field(self, slot: usize) -> Value<'gc> {
        self.fields()[slot].get()
    }

    #[inline(always)]
    pub(crate) fn store_field(self, cx: Cx<'gc>, slot: usize, value: Value<'gc>) {
        self.barrier(cx, value);
        self.fields()[slot].set(value);
    }

    /// # Safety
    /// `slot` is below the capacity, and is read only if the shape has it. A store needs a barrier.
    #[inline(always)]
    pub(crate) unsafe fn field_unchecked(self, slot: usize) -> *mut Value<'gc> {
        // SAFETY: passed on to the caller.
        unsafe { self.data().fields.get().add(slot) }
    }

    /// # Safety
    /// All the fields of `shape` are initialised.
    #[inline(always)]
    pub(crate) unsafe fn set_shape_unchecked(self, shape: Shape) {
        self.data().header.word.set(shape.to_bits());
    }

    /// Moves to `shape`, which has one more key, and maps that to `value`.
    #[inline]
    pub(crate) fn push_field(self, cx: Cx<'gc>, shape: Shape, value: Value<'gc>) {
        let count = self.shape().field_count();
        assert!(shape.field_count() == count + 1 && count < Shape::MAX_FIELDS);
        self.barrier(cx, value);
        if count == self.field_capacity() {
            self.grow_fields(cx);
        }
        // SAFETY: slot `count` is within the capacity.
        unsafe {
            self.field_unchecked(count).write(value);
            self.set_shape_unchecked(shape);
        }
    }

    /// Moves the fields to a blob with room for more.
    #[inline]
    pub(crate) fn grow_fields(self, cx: Cx<'gc>) {
        let count = self.shape().field_count();
        let class = SizeClass::of((count * 2).max(6) * 8).expect("shapes are small");
        let blob = cx.collector.allocate_small(class).cast::<Value<'gc>>().as_ptr();
        // SAFETY: the blob is new, and larger than the fields.
        unsafe { blob.copy_from_nonoverlapping(self.data().fields.get(), count) };
        self.data().fields.set(blob);
        self.data().header.bytes[0].set((class.size() / 8) as u8);
        self.mark_blob(FIELDS_ARE_BLOB);
        self.replace_blob(cx, None, NonNull::new(blob.cast()).map(|blob| (blob, class.size())));
    }

    /// Drops every field and moves to `shape`, which has none.
    #[inline(always)]
    pub(crate) fn drop_fields(self, shape: Shape) {
        assert_eq!(shape.field_count(), 0);
        // SAFETY: there is no field to initialise.
        unsafe { self.set_shape_unchecked(shape) };
    }
}

/// The array part: the values of the integer keys from 0 up to its capacity.
impl<'gc> Table<'gc> {
    #[inline(always)]
    fn array_head(self) -> *mut ArrayHead {
        self.data().items.get().cast::<ArrayHead>().wrapping_sub(1)
    }

    #[inline(always)]
    pub(crate) fn item_capacity(self) -> usize {
        // SAFETY: a head always precedes the items.
        unsafe { (*self.array_head()).capacity as usize }
    }

    /// The length that `#` gives without `__len`.
    #[inline(always)]
    pub fn raw_len(self) -> usize {
        // SAFETY: a head always precedes the items.
        unsafe { (*self.array_head()).border as usize }
    }

    /// # Panics
    /// If the array part has no capacity.
    #[inline(always)]
    pub(crate) fn store_border(self, border: u32) {
        assert!(self.item_capacity() > 0);
        // SAFETY: a head with capacity is this table's own.
        unsafe { (*self.array_head()).border = border };
    }

    /// The slice must not be kept across [`resize_items`](Self::resize_items), which may free it.
    #[inline(always)]
    pub(crate) fn items(self) -> &'gc [Cell<Value<'gc>>] {
        // SAFETY: every slot within the capacity is initialised.
        unsafe { slice::from_raw_parts(self.data().items.get().cast(), self.item_capacity()) }
    }

    /// The item at `index`, if the array part reaches it.
    #[inline(always)]
    pub(crate) fn item(self, index: usize) -> Option<Value<'gc>> {
        self.items().get(index).map(Cell::get)
    }

    #[inline(always)]
    pub(crate) fn store_item(self, cx: Cx<'gc>, index: usize, value: Value<'gc>) {
        self.barrier(cx, value);
        self.items()[index].set(value);
    }

    /// # Safety
    /// `index` is below the capacity, and the caller takes care of the barrier.
    #[inline(always)]
    pub(crate) unsafe fn store_item_unchecked(self, index: usize, value: Value<'gc>) {
        // SAFETY: passed on to the caller.
        unsafe { self.data().items.get().add(index).write(value) };
    }

    /// Moves the items at `from` so that they start at `to`.
    #[inline]
    pub(crate) fn shift_items(self, cx: Cx<'gc>, from: Range<usize>, to: usize) {
        self.announce_move(cx);
        let (source, items) = (&self.items()[from], self.data().items.get());
        assert!(to + source.len() <= self.item_capacity());
        // SAFETY: both ranges are in bounds, and the table gains no value, so it needs no barrier.
        unsafe { items.add(to).copy_from(source.as_ptr().cast(), source.len()) };
    }

    /// Gives the array part at least `capacity` slots. Items past the new end are dropped.
    pub(crate) fn resize_items(self, cx: Cx<'gc>, capacity: usize) -> Result<'gc, ()> {
        assert!((1..1 << 31).contains(&capacity));
        let size = SizeClass::round_up((capacity + 1) * 8);
        let head =
            cx.collector.allocate(size).ok_or_else(Fault::out_of_memory)?.cast::<ArrayHead>();
        let [_, old, _] = self.blobs();
        let capacity = size / 8 - 1;
        let kept = self.item_capacity().min(capacity);
        // SAFETY: the blob has room for the head and `capacity` slots, and all are written.
        unsafe {
            head.write(ArrayHead { capacity: capacity as u32, border: self.raw_len() as u32 });
            let items = head.add(1).cast::<Value<'gc>>().as_ptr();
            items.copy_from_nonoverlapping(self.data().items.get(), kept);
            (kept..capacity).for_each(|index| items.add(index).write(Value::NIL));
            self.data().items.set(items);
        }
        self.mark_blob(ITEMS_ARE_BLOB);
        self.replace_blob(cx, old, Some((head.cast(), size)));
        Ok(())
    }
}

/// The hash part.
impl<'gc> Table<'gc> {
    #[inline(always)]
    fn hash(self) -> HashPart<'gc> {
        self.data().hash.get()
    }

    /// The number of entries, removed ones included.
    #[inline(always)]
    pub(crate) fn entry_count(self) -> usize {
        self.hash().entries().len()
    }

    #[inline(always)]
    pub(crate) fn may_have_hashed_indices(self) -> bool {
        self.hash().head().has_indices.get()
    }

    /// The key and value at `position`, unless that entry is removed or past the end.
    #[inline(always)]
    pub(crate) fn entry(self, position: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        let entry = self.hash().entries().get(position)?;
        (!entry.value.get().is_nil()).then(|| (entry.key.get(), entry.value.get()))
    }

    /// The position and value of the entry whose key has the bits of `key`.
    #[inline(always)]
    pub(crate) fn find_identical(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        let position = self.hash().find(hash, |entry| entry.key.get().is(key))?;
        Some((position, self.hash().entries()[position].value.get()))
    }

    /// As `find_identical`, for keys that are compared by content.
    pub(crate) fn find_equal(self, hash: u64, key: Value<'gc>) -> Option<(usize, Value<'gc>)> {
        let position = self.hash().find(hash, |entry| {
            let other = entry.key.get();
            let may_be_freed = entry.value.get().is_nil() && !other.is_kept_as_dead_key();
            !may_be_freed && other.raw_equals(key)
        })?;
        Some((position, self.hash().entries()[position].value.get()))
    }

    /// Sets the value of the entry that was found for `key`.
    #[inline(always)]
    pub(crate) fn store_entry(
        self,
        cx: Cx<'gc>,
        position: usize,
        key: Value<'gc>,
        value: Value<'gc>,
    ) {
        let entry = &self.hash().entries()[position];
        self.barrier(cx, value);
        if entry.value.replace(value).is_nil() {
            self.admit_key(cx, key);
            entry.key.set(key);
        }
    }

    #[inline(always)]
    fn admit_key(self, cx: Cx<'gc>, key: Value<'gc>) {
        self.barrier(cx, key);
        if self.shape().is_dictionary() {
            self.drop_fields(Shape::DICTIONARY);
        }
    }

    /// # Safety
    /// The entry is not removed, and the caller takes care of the barrier.
    #[inline(always)]
    pub(crate) unsafe fn overwrite_entry_unchecked(self, position: usize, value: Value<'gc>) {
        self.hash().entries()[position].value.set(value);
    }

    /// Adds an entry for an absent key, or returns false if the hash part is full.
    #[inline(always)]
    pub(crate) fn push_entry(
        self,
        cx: Cx<'gc>,
        hash: u64,
        key: Value<'gc>,
        value: Value<'gc>,
    ) -> bool {
        self.admit_key(cx, key);
        self.barrier(cx, value);
        self.hash().push(hash, key, value)
    }

    /// Copies the entries that are not removed to a part of `capacity`, a power of two.
    pub(crate) fn rebuild_entries(self, cx: Cx<'gc>, capacity: usize) -> Result<'gc, ()> {
        let (old, new) = (self.hash(), HashPart::allocate(cx, capacity)?);
        for (key, value) in (0..self.entry_count()).filter_map(|position| self.entry(position)) {
            assert!(new.push(key.key_hash(cx), key, value));
        }
        if new.entries().len() < old.entries().len() {
            self.announce_move(cx);
        }
        new.head().order.set(old.head().order.get());
        self.data().hash.set(new);
        self.replace_blob(cx, old.blob(), new.blob());
        Ok(())
    }

    pub(crate) fn drop_entries(self, cx: Cx<'gc>) {
        let old = self.data().hash.replace(HashPart::empty());
        self.set_flag(Flags::ORDERED, false);
        self.replace_blob(cx, old.blob(), None);
    }

    /// The sorted keys, if the table keeps them.
    #[inline]
    pub(crate) fn order(self) -> Option<Gc<'gc, Order<'gc>>> {
        self.hash().head().order.get()
    }

    pub(crate) fn drop_order(self) {
        if self.order().is_some() {
            self.hash().head().order.set(None);
        }
        self.set_flag(Flags::ORDERED, false);
    }

    pub(crate) fn store_order(self, cx: Cx<'gc>, order: Gc<'gc, Order<'gc>>) -> Result<'gc, ()> {
        if self.hash().blob().is_none() {
            self.rebuild_entries(cx, 1)?;
        }
        cx.collector.remember(self.object());
        self.hash().head().order.set(Some(order));
        self.set_flag(Flags::ORDERED, true);
        Ok(())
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
