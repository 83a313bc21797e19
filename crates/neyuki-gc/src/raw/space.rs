//! The blocks of a heap. Each is on exactly one list: `available`, `nursery`, `full` or `unswept`.

use std::ops::Range;
use std::ptr::NonNull;

use super::block::{BLOCK_SIZE, Block, CLASS_COUNT, SizeClass};
use super::chunks::Chunks;

/// Filling the last few gaps of a block costs more than it saves.
const FULL_ABOVE: usize = BLOCK_SIZE / 4 * 3;
/// How many blocks an allocation sweeps in the hope of not growing the heap.
const SWEEP_ON_DEMAND: usize = 32;

#[derive(Default)]
pub(crate) struct Space {
    classes: [ClassBlocks; CLASS_COUNT],
    /// The blocks allocated from since the last step.
    nursery: Vec<Block>,
    full: Vec<Block>,
    unswept: Vec<Block>,
    /// Whether the dead cells of the unswept blocks may still be looked at.
    pub is_held: bool,
    pub chunks: Chunks,
    /// The size of the old cells, dead ones in unswept blocks included.
    pub old_bytes: usize,
}

#[derive(Default)]
struct ClassBlocks {
    available: Vec<Block>,
    /// The block being filled, and its offsets that are still to be searched.
    current: Option<(Block, Range<usize>)>,
}

impl Space {
    /// The start and length of a new stretch of free cells.
    #[inline]
    pub fn next_run(&mut self, class: SizeClass) -> (NonNull<u8>, usize) {
        loop {
            if let Some((block, rest)) = &mut self.classes[class.index()].current
                && let Some(run) = block.free_run(rest.clone())
            {
                rest.start = run.end;
                // SAFETY: a run's offsets lie inside its block.
                return (unsafe { block.memory().add(run.start) }, run.len());
            }
            let block = self.next_block(class);
            self.nursery.push(block);
            self.classes[class.index()].current = Some((block, block.cells()));
        }
    }

    #[cold]
    fn next_block(&mut self, class: SizeClass) -> Block {
        if self.classes[class.index()].available.is_empty() {
            self.sweep(SWEEP_ON_DEMAND);
        }
        let recycled = self.classes[class.index()].available.pop();
        // SAFETY: `take_block` gives an unused, aligned block.
        recycled.unwrap_or_else(|| unsafe { Block::format(self.chunks.take_block(), class) })
    }

    /// Frees the young cells that the step did not keep.
    pub fn finish_minor(&mut self) {
        self.classes.iter_mut().for_each(|class| class.current = None);
        while let Some(block) = self.nursery.pop() {
            self.file(block);
        }
    }

    /// Queues every block for sweeping. Follows `finish_minor`.
    pub fn finish_major(&mut self) {
        self.is_held = true;
        self.unswept.append(&mut self.full);
        for class in &mut self.classes {
            self.unswept.append(&mut class.available);
        }
    }

    pub fn sweep(&mut self, most: usize) {
        for _ in 0..if self.is_held { 0 } else { most } {
            let Some(block) = self.unswept.pop() else { break };
            block.sweep();
            self.file(block);
        }
    }

    pub fn is_swept(&self) -> bool {
        self.unswept.is_empty()
    }

    fn file(&mut self, block: Block) {
        self.old_bytes -= block.live_bytes();
        block.recount();
        self.old_bytes += block.live_bytes();
        match block.live_bytes() {
            0 => self.chunks.give_block(block.memory()),
            1..=FULL_ABOVE => self.classes[block.class().index()].available.push(block),
            _ => self.full.push(block),
        }
    }
}
