//! The encodings and byte offsets that native code relies on.

use std::mem::offset_of;

use neyuki_gc::raw::{Collector, Header, PAYLOAD_OFFSET, Run, SizeClass};

use super::super::stack::{FIXED_HEADER as HEADER_SLOTS, TAIL_CALL as TAIL_CALL_BIT};
use super::super::{Link, Machine, iteration};
use super::Tier;
use crate::heap::{Kind, NativeData, Prototype, TableFlags, TableLayout, Tag, ThreadData, bits};
use crate::native::Request;
use crate::state::State;
use crate::table::Shape;
use crate::{Cell, Closure, Metamethod, Str, Table};

macro_rules! constants {
    ($type:ty: $($(#[$doc:meta])+ $name:ident = $value:expr;)*) => {
        $($(#[$doc])+ pub const $name: $type = $value as $type;)*
    };
}

constants! { u64:
    /// The status of a call whose results stand in place of its function, up to [`TOP`].
    MANY = Request::NOTHING;
    /// The status that makes every native frame return. It follows [`MANY`].
    LEAVE = MANY + 1;
    /// What a routine gives when the interpreter must do the work instead.
    REFUSED = LEAVE + 1;
    /// Where a value's tag starts.
    TAG_SHIFT = bits::TAG_SHIFT;
    /// `nil`, which `false` and `true` follow. Every float lies below.
    NIL = bits::NIL;
    /// The lowest object.
    FIRST_OBJECT = bits::FIRST_OBJECT;
    /// The lowest small integer.
    FIRST_INTEGER = bits::FIRST_INTEGER;
    /// What turns a small integer's bits into the integer.
    INTEGER_BIAS = bits::INTEGER_BIAS;
    /// The tag of short strings, which that of long strings follows.
    SHORT_STRING = Tag::ShortString.bits();
    /// The tag of long strings.
    LONG_STRING = Tag::LongString.bits();
    /// The tag of tables.
    TABLE = Tag::Table.bits();
    /// The tag of script functions.
    CLOSURE = Tag::Closure.bits();
    /// The tag of native functions.
    NATIVE = Tag::Native.bits();
    /// The tag of the objects whose header tells their kind.
    OTHER = Tag::Other.bits();
    /// The kind of cells, in the high half of the byte at [`STATE`].
    CELL_KIND = Kind::Cell;
    /// The kind of a sorted walk's list of keys.
    SORTED_KEYS_KIND = Kind::SortedKeys;
    /// The bits of the byte at [`STATE`] that equal the one at [`EPOCH`] in a marked object.
    COLOUR = Header::COLOUR;
    /// The flag of an object that may need a barrier.
    NEEDS_BARRIER = Header::NEEDS_BARRIER;
    /// The flag of a frozen table.
    FROZEN = TableFlags::FROZEN;
    /// The flag of a table or cell that an assumption depends on.
    WATCHED = TableFlags::WATCHED;
    /// The flag of a table that must hear of new keys.
    ORDERED = TableFlags::ORDERED;
    /// The bit of the byte at [`NAME_NOTES`] that is set if an assumption may depend on the name.
    IS_ASSUMED = super::super::cache::IS_CACHED;
    /// The low 16 bits of the shape of a table whose names are in its hash part.
    DICTIONARY = Shape::DICTIONARY.index();
    /// The bits of an object's value that are its address.
    PAYLOAD = bits::PAYLOAD;
    /// A key's hash is the high word of this times its seeded bits, xor the low word's high half.
    HASH_MULTIPLIER = crate::table::HASH_MULTIPLIER;
    /// How many answers [`field_lookups`] holds.
    FIELD_LOOKUPS = crate::table::LOOKUPS;
    /// A name's answer is at its bits over 16, xor the shape times this.
    SHAPE_STRIDE = crate::table::SHAPE_STRIDE;
    /// The bit of a link that marks a tail call.
    TAIL_CALL = TAIL_CALL_BIT;
}

const _: () = assert!(Cell::WATCHED == TableFlags::WATCHED);

constants! { i32:
    /// In the VM: the 32-bit countdown to the next safepoint.
    COUNTDOWN = offset_of!(State, collector) + offset_of!(Collector, countdown);
    /// In the VM: the byte that is the colour of marked objects.
    EPOCH = offset_of!(State, collector) + Collector::EPOCH_OFFSET;
    /// In the VM: the end of an open list.
    TOP = offset_of!(State, machine) + offset_of!(Machine, top);
    /// In the VM: a routine's second result.
    SECOND_RESULT = offset_of!(State, machine) + offset_of!(Machine, last);
    /// In the VM: the lowest address on the native stack at which a frame may start.
    STACK_FLOOR = offset_of!(State, tier) + offset_of!(Tier, stack_floor);
    /// In the VM: the end of the slots that any frame may use.
    STACK_END = offset_of!(State, machine) + offset_of!(Machine, limit);
    /// In the VM: the running thread.
    THREAD = offset_of!(State, running);
    /// In the VM: the addresses of the one-byte strings, each null until it is first made.
    BYTE_STRINGS = offset_of!(State, strings) + crate::heap::Interner::TINY_OFFSET;
    /// In a thread: the list of values to be closed, or null.
    TO_CLOSE = PAYLOAD_OFFSET + offset_of!(ThreadData, to_close);
    /// In any object: the byte of flags.
    FLAGS = offset_of!(Header, flags);
    /// In any object: the byte with its colour and kind.
    STATE = Header::STATE_OFFSET;
    /// In a table: the byte that is the capacity of its fields. In a short string: its length.
    SMALL_SIZE = offset_of!(Header, bytes);
    /// In a short string: a byte of notes on it as a name.
    NAME_NOTES = offset_of!(Header, bytes) + 1;
    /// In a table: its 32-bit shape. In a long string or a list of keys: its length.
    SHAPE = offset_of!(Header, word);
    /// In a table: the address of its metatable, or null.
    METATABLE = Table::OFFSETS[0];
    /// In a table: the address of its fields.
    FIELDS = Table::OFFSETS[1];
    /// In a table: the address of item 0.
    ITEMS = Table::OFFSETS[2];
    /// In a table: the address of its hash part.
    HASH = Table::OFFSETS[3];
    /// In a table: where the parts in its own cell start.
    TABLE_SIZE = Table::OFFSETS[4];
    /// From item 0: the 32-bit capacity.
    CAPACITY = -8;
    /// From item 0: the 32-bit border.
    BORDER = -4;
    /// In a hash part: the 32-bit number of entries.
    ENTRY_COUNT = Table::HASH_OFFSETS[1];
    /// In a hash part: the 32-bit room for entries, which the index follows. A 32-bit slot of the
    /// index holds an entry's number from 1, or 0.
    ENTRY_CAPACITY = Table::HASH_OFFSETS[0];
    /// In a hash part: the 32-bit mask that turns a hash into a slot of the index.
    INDEX_MASK = Table::HASH_OFFSETS[2];
    /// In a hash part: the first key, which its value follows.
    ENTRIES = Table::HASH_OFFSETS[3];
    /// In a short string: its bytes. In a long string: their address.
    BYTES = Str::BYTES_OFFSET;
    /// In a cell: the value. In a closure: the address of its prototype, which its cells' follow.
    /// In a list of keys: the first.
    CONTENT = size_of::<Header>();
    /// In a prototype: its [`NativeCode`](super::NativeCode), which is never null.
    NATIVE_CODE = PAYLOAD_OFFSET + offset_of!(Prototype, native_code);
    /// In a native function: the byte that is its intrinsic.
    INTRINSIC = PAYLOAD_OFFSET + offset_of!(NativeData, intrinsic);
}

constants! { usize:
    /// The words below the base of a frame that no `Call` made: saved, distance, function, link.
    FIXED_HEADER = HEADER_SLOTS;
    /// In a generic loop's state: the table or other subject.
    SUBJECT = iteration::SUBJECT;
    /// In a generic loop's state: the control value.
    CONTROL = iteration::CONTROL;
    /// In a generic loop's state: Lua's closing value, or a sorted walk's position.
    POSITION = iteration::POSITION;
    /// In a generic loop's state: `true` for `ipairs`, `false` among a sorted walk's items and a
    /// list of keys past them, a position among items, fields and entries for Lua's `next`, nil if the iterator is called.
    CURSOR = iteration::CURSOR;
    /// In a generic loop's state: the first variable.
    VARIABLES = iteration::VARIABLES;
    /// The most items that [`Allocation::array`] serves.
    MAX_INLINE_ITEMS = TableLayout::MAX_INLINE_ITEMS;
}

/// The address of the VM, which never moves.
pub fn vm(cx: crate::Cx) -> u64 {
    std::ptr::from_ref(cx.0).expose_provenance() as u64
}

/// What a key's bits are combined with before they are hashed.
pub fn hash_seed(cx: crate::Cx) -> u64 {
    cx.hash_seed
}

/// The link of a metamethod's frame whose result is that of the saved instruction.
pub fn result_link() -> u64 {
    Link::Result.pc().to_bits()
}

/// The link of a metamethod's frame whose instruction has more to do.
pub fn metamethod_link() -> u64 {
    Link::Metamethod.pc().to_bits()
}

/// The link of the frame that `pcall` makes.
pub fn protected_link() -> u64 {
    Link::Protected.pc().to_bits()
}

/// The link of a variadic function's frame above its arguments.
pub fn variadic_link() -> u64 {
    Link::Variadic.pc().to_bits()
}

/// The bit of a metatable's shape that is clear if it certainly lacks `metamethod`.
pub fn shape_bit(metamethod: Metamethod) -> u64 {
    Shape::bit_of(metamethod).into()
}

/// The address of the VM's recent answers to which slot a name has in a shape. Each is the name,
/// then the 32-bit shape, then the 32-bit slot, which is all ones if there is none.
pub fn field_lookups(cx: crate::Cx) -> u64 {
    cx.shapes.lookups_address()
}

/// Where to find the address of a list that has, at the low 16 bits of each shape with keys, the
/// address of those keys. The shape's next 8 bits are their number.
pub fn key_lists(cx: crate::Cx) -> u64 {
    cx.shapes.key_lists_address()
}

/// What a table without items, and one without a hash part, point at.
pub fn empty_parts() -> [u64; 2] {
    Table::empty_parts()
}

/// How to allocate one small object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The size of the cell.
    pub size: usize,
    /// In the VM: the address of the next free cell, which the end of its run follows.
    pub run: i32,
    /// The object's first word.
    pub header: u64,
}

impl Allocation {
    fn new(class: SizeClass, header: u64) -> Self {
        let run = offset_of!(State, collector)
            + offset_of!(Collector, runs)
            + class.index() * size_of::<Run>();
        Self { size: class.size(), run: run as i32, header }
    }

    /// A table of `shape`, with room for `spare` more fields.
    pub fn record(shape: super::TableShape, spare: usize) -> Self {
        let layout = TableLayout::for_fields(shape.0, spare);
        Self::new(layout.class, layout.header)
    }

    /// A table of `count` items.
    pub fn array(count: usize) -> Self {
        let layout = TableLayout::for_items(count);
        Self::new(layout.class, layout.header)
    }

    /// A cell.
    pub fn cell() -> Self {
        Self::new(Cell::CLASS, Cell::header().to_bits())
    }

    /// A closure, unless it has too many upvalues to be small.
    pub fn closure(upvalues: usize) -> Option<Self> {
        Some(Self::new(
            SizeClass::of(Closure::size(upvalues))?,
            Closure::header(upvalues).to_bits(),
        ))
    }
}
