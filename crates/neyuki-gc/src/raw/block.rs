//! Size classes, and the blocks that hold the cells of one class.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

pub(crate) const BLOCK_SIZE: usize = 32 << 10;
const GRANULE: usize = 16;
const BITMAP_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const FIRST_CELL: usize = size_of::<Metadata>().next_multiple_of(64);

/// The largest cell that lives in a block.
pub const MAX_SMALL_SIZE: usize = 2560;
const CELL_SIZES: [u16; CLASS_COUNT] = [
    16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 896, 1088,
    1280, 1600, 2128, 2560,
];
pub(crate) const CLASS_COUNT: usize = 24;

const CLASS_OF_GRANULES: [u8; MAX_SMALL_SIZE / GRANULE + 1] = {
    let mut table = [0; MAX_SMALL_SIZE / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if granules * GRANULE > CELL_SIZES[class] as usize {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

/// One of the sizes that small cells are rounded up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct SizeClass(u8);

impl SizeClass {
    /// The smallest class that holds `size` bytes, unless that is a large size.
    #[inline(always)]
    pub const fn of(size: usize) -> Option<Self> {
        if size <= MAX_SMALL_SIZE {
            Some(Self(CLASS_OF_GRANULES[size.div_ceil(GRANULE)]))
        } else {
            None
        }
    }

    /// The size of the cell that a request for `size` bytes gets.
    #[inline(always)]
    pub const fn round_up(size: usize) -> usize {
        match Self::of(size) {
            Some(class) => class.size(),
            None => size,
        }
    }

    /// The size of this class's cells.
    #[inline(always)]
    pub const fn size(self) -> usize {
        CELL_SIZES[self.index()] as usize
    }

    /// The position of this class among the collector's [`Run`](super::Run)s.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // SAFETY: a class is only made from `CLASS_OF_GRANULES`, which indexes `CELL_SIZES`.
        unsafe { std::hint::assert_unchecked((self.0 as usize) < CLASS_COUNT) };
        self.0 as usize
    }
}

/// The start of a block. Each bitmap has a bit for every granule, set only where a cell starts.
#[repr(C)]
struct Metadata {
    /// The old cells. All others are young or free.
    live: [Cell<u64>; BITMAP_WORDS],
    /// The cells that the major cycle in progress has reached.
    marks: [Cell<u64>; BITMAP_WORDS],
    live_bytes: Cell<u32>,
    class: SizeClass,
}

/// A block that is formatted for one size class and not yet returned to its chunk.
#[derive(Clone, Copy)]
pub(crate) struct Block(NonNull<Metadata>);

impl Block {
    /// # Safety
    /// `memory` is an unused, aligned region of `BLOCK_SIZE` bytes.
    pub unsafe fn format(memory: NonNull<u8>, class: SizeClass) -> Self {
        let empty = || [const { Cell::new(0) }; BITMAP_WORDS];
        let metadata = Metadata { live: empty(), marks: empty(), live_bytes: Cell::new(0), class };
        // SAFETY: the caller gives us the region.
        unsafe { memory.cast().write(metadata) };
        Self(memory.cast())
    }

    /// Makes a cell old, and reached by the major cycle if one `is_marking`.
    ///
    /// # Safety
    /// `cell` is an allocated small cell.
    #[inline(always)]
    pub unsafe fn keep(cell: NonNull<u8>, is_marking: bool) {
        // SAFETY: passed on to the caller.
        let (block, word, bit) = unsafe { Self::locate(cell) };
        block.metadata().live[word].update(|bits| bits | bit);
        if is_marking {
            block.metadata().marks[word].update(|bits| bits | bit);
        }
    }

    /// # Safety
    /// `cell` is, or was, a small cell of a block that is still mapped.
    pub unsafe fn is_live(cell: NonNull<u8>) -> bool {
        // SAFETY: passed on to the caller.
        let (block, word, bit) = unsafe { Self::locate(cell) };
        block.metadata().live[word].get() & bit != 0
    }

    /// # Safety
    /// `cell` lies in a block that is still mapped.
    #[inline(always)]
    unsafe fn locate(cell: NonNull<u8>) -> (Self, usize, u64) {
        let offset = cell.addr().get() % BLOCK_SIZE;
        // SAFETY: blocks are aligned to their size, so this is the start of the cell's block.
        let block = Self(unsafe { cell.sub(offset) }.cast());
        (block, offset / GRANULE / 64, 1 << (offset / GRANULE % 64))
    }

    #[inline(always)]
    fn metadata(&self) -> &Metadata {
        // SAFETY: `format` wrote it, no `Block` is kept once its memory is given back, and all
        // its mutable parts are cells.
        unsafe { self.0.as_ref() }
    }

    pub fn memory(self) -> NonNull<u8> {
        self.0.cast()
    }

    pub fn class(self) -> SizeClass {
        self.metadata().class
    }

    /// The offsets that cells occupy.
    pub fn cells(self) -> Range<usize> {
        let size = self.class().size() as u32;
        FIRST_CELL..FIRST_CELL + ((BLOCK_SIZE - FIRST_CELL) as u32 / size * size) as usize
    }

    /// The first stretch of free cells among the offsets `within`.
    #[inline]
    pub fn free_run(self, within: Range<usize>) -> Option<Range<usize>> {
        if self.live_bytes() == 0 {
            return (!within.is_empty()).then_some(within);
        }
        let size = self.class().size();
        let mut start = within.start;
        while start < within.end {
            let end = self.next_live(start).min(within.end);
            if end > start {
                return Some(start..end);
            }
            start += size;
        }
        None
    }

    #[inline]
    fn next_live(self, offset: usize) -> usize {
        let live = &self.metadata().live;
        let granule = offset / GRANULE;
        let mut word = granule / 64;
        let mut bits = live[word].get() & (u64::MAX << (granule % 64));
        while bits == 0 {
            word += 1;
            let Some(next) = live.get(word) else { return BLOCK_SIZE };
            bits = next.get();
        }
        (word * 64 + bits.trailing_zeros() as usize) * GRANULE
    }

    /// The size of the old cells at the last `recount`.
    #[inline]
    pub fn live_bytes(self) -> usize {
        self.metadata().live_bytes.get() as usize
    }

    pub fn recount(self) {
        let cells: u32 = self.metadata().live.iter().map(|bits| bits.get().count_ones()).sum();
        self.metadata().live_bytes.set(cells * self.class().size() as u32);
    }

    /// Frees the cells that the finished major cycle did not reach.
    pub fn sweep(self) {
        for (live, marks) in self.metadata().live.iter().zip(&self.metadata().marks) {
            live.set(marks.take());
        }
    }
}
