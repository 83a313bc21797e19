//! Where blocks come from.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::block::BLOCK_SIZE;

const BLOCKS_PER_CHUNK: usize = 32;
const CHUNK: Layout = match Layout::from_size_align(BLOCKS_PER_CHUNK * BLOCK_SIZE, BLOCK_SIZE) {
    Ok(layout) => layout,
    Err(_) => panic!("the block size is a power of two"),
};
/// Chunks held back so that a program can reach a safepoint after the system runs out.
const RESERVE_CHUNKS: usize = 16;

/// The least that the system should still have to give. It is above the sizes from whose release
/// glibc concludes that it should keep such blocks in its own heap.
const MIN_HEADROOM: usize = 33 << 20;

/// Asks the system for memory whose addresses fit in 47 bits, which NaN boxing relies on.
pub(crate) fn system_allocate(layout: Layout) -> Option<NonNull<u8>> {
    assert!(layout.size() > 0);
    // SAFETY: the size is not zero.
    let memory = NonNull::new(unsafe { alloc::alloc(layout) })?;
    if (memory.addr().get() as u64 + layout.size() as u64) >> 47 != 0 {
        // SAFETY: it was just allocated with this layout.
        unsafe { alloc::dealloc(memory.as_ptr(), layout) };
        return None;
    }
    Some(memory)
}

/// Each collection frees a nursery's worth of large cells and buffers at once. glibc hands that back
/// to the system, only to fault it in again, unless it has freed a block of that size before: see
/// the dynamic threshold in mallopt(3). This block is never touched, so it costs no memory.
pub(crate) fn raise_trim_threshold() {
    allocate_and_free(2 << 20);
}

/// Tells whether the system granted the `bytes`.
fn allocate_and_free(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = block.try_reserve(bytes).is_ok();
    std::hint::black_box(&block);
    is_granted
}

#[derive(Default)]
pub(crate) struct Chunks {
    chunks: Vec<Chunk>,
    /// Last in, first out, so the nursery reuses blocks that are still in the cache.
    free_blocks: Vec<NonNull<u8>>,
    /// Unused, and on their way back to the system.
    surplus: Vec<Chunk>,
    /// Never touched, so it costs address space only.
    reserve: Vec<Chunk>,
    needs_reserve: bool,
    /// The heap's size when the system last had headroom.
    checked_bytes: usize,
    pub is_exhausted: bool,
}

impl Chunks {
    pub fn take_block(&mut self) -> NonNull<u8> {
        loop {
            if let Some(block) = self.free_blocks.pop() {
                return block;
            }
            self.grow();
        }
    }

    pub fn give_block(&mut self, block: NonNull<u8>) {
        self.free_blocks.push(block);
    }

    #[cold]
    fn grow(&mut self) {
        self.keep_reserve(self.chunks.len() * CHUNK.size());
        let chunk = self.surplus.pop().or_else(Chunk::allocate).or_else(|| self.draw_on_reserve());
        let Some(chunk) = chunk else { alloc::handle_alloc_error(CHUNK) };
        self.free_blocks.extend((0..BLOCKS_PER_CHUNK).rev().map(|index| chunk.block(index)));
        self.chunks.push(chunk);
    }

    /// Fills the reserve as far as the system allows, once the heap's `bytes` are no fewer.
    pub fn keep_reserve(&mut self, bytes: usize) {
        self.needs_reserve |= bytes >= RESERVE_CHUNKS * CHUNK.size();
        if self.needs_reserve && !self.is_exhausted {
            let missing = RESERVE_CHUNKS - self.reserve.len();
            self.reserve.extend((0..missing).map_while(|_| Chunk::allocate()));
        }
    }

    /// Whether the system has room for what cannot be refused without an abort: the collector's own
    /// lists, and what objects own outside the heap. `bytes` is the size of both heap and those.
    /// The system is asked only when that has grown.
    pub fn has_headroom(&mut self, bytes: usize) -> bool {
        self.checked_bytes = self.checked_bytes.min(bytes);
        if bytes < (RESERVE_CHUNKS * CHUNK.size()).max(self.checked_bytes + CHUNK.size()) {
            return true;
        }
        let has_room = allocate_and_free(MIN_HEADROOM + bytes / 4);
        self.checked_bytes = if has_room { bytes } else { self.checked_bytes };
        has_room
    }

    /// Leaves the system a little, so that a refused allocation can be reported.
    pub fn ease_reserve(&mut self) {
        self.reserve.pop();
    }

    /// Follows a full collection. A program that goes on after each refusal eats into the reserve,
    /// so the heap stays exhausted if less than half of that can be had again.
    pub fn recover(&mut self) {
        if std::mem::take(&mut self.is_exhausted) {
            self.keep_reserve(0);
            let spare = self.reserve.len() + self.free_blocks.len() / BLOCKS_PER_CHUNK;
            self.is_exhausted = spare < RESERVE_CHUNKS / 2;
            self.reserve.truncate(self.reserve.len() / 2);
        }
    }

    fn draw_on_reserve(&mut self) -> Option<Chunk> {
        let chunk = self.reserve.pop();
        self.give_up_reserve();
        chunk
    }

    /// Hands the whole reserve back, so that the collector's own lists can grow too.
    pub fn give_up_reserve(&mut self) {
        self.is_exhausted = true;
        self.reserve.clear();
    }

    /// Sets wholly free chunks aside, once more than twice `wanted` bytes are free.
    pub fn trim(&mut self, wanted: usize) {
        let (wanted_blocks, free) = (wanted / BLOCK_SIZE, &mut self.free_blocks);
        if free.len() <= 2 * wanted_blocks {
            return;
        }
        free.sort_unstable();
        let is_free = |chunk: &mut Chunk| {
            let first = free.partition_point(|block| *block < chunk.block(0));
            free.get(first + BLOCKS_PER_CHUNK - 1) == Some(&chunk.block(BLOCKS_PER_CHUNK - 1))
        };
        self.chunks.sort_unstable();
        let most = (free.len() - wanted_blocks) / BLOCKS_PER_CHUNK;
        let surplus: Vec<_> = self.chunks.extract_if(.., is_free).take(most).collect();
        free.retain(|block| {
            let below = surplus[..surplus.partition_point(|it| it.block(0) <= *block)].last();
            below.is_none_or(|chunk| chunk.block(BLOCKS_PER_CHUNK - 1) < *block)
        });
        self.surplus.extend(surplus);
    }

    /// Returns at most `count` of those to the system, which takes its time over each.
    pub fn release_surplus(&mut self, count: usize) {
        self.surplus.truncate(self.surplus.len().saturating_sub(count));
    }
}

/// Memory for [`BLOCKS_PER_CHUNK`] blocks, which goes back to the system when this is dropped.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Chunk(NonNull<u8>);

impl Chunk {
    fn allocate() -> Option<Self> {
        system_allocate(CHUNK).map(Self)
    }

    fn block(&self, index: usize) -> NonNull<u8> {
        self.0.map_addr(|start| start.saturating_add(index * BLOCK_SIZE))
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: only `allocate` makes a chunk, and with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), CHUNK) };
    }
}
