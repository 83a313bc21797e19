//! Cells too big for a block. Each has a prefix, just below the address that its user sees.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::chunks::system_allocate;
use super::header::YOUNG;

#[repr(C, align(16))]
struct Prefix {
    size: usize,
    index: u32,
    colour: u8,
}

#[derive(Default)]
pub(crate) struct LargeCells {
    /// The old cells, then the young. A cell freed by its owner leaves a `None`.
    cells: Vec<Option<NonNull<Prefix>>>,
    first_young: usize,
    pub bytes: usize,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Prefix>())?, align_of::<Prefix>()).ok()
}

impl LargeCells {
    pub fn allocate(&mut self, size: usize) -> Option<NonNull<u8>> {
        let index = u32::try_from(self.cells.len()).ok()?;
        self.cells.try_reserve(1).ok()?;
        let prefix = system_allocate(layout(size)?)?.cast::<Prefix>();
        self.cells.push(Some(prefix));
        self.bytes += size;
        // SAFETY: the layout starts with room for the prefix.
        unsafe {
            prefix.write(Prefix { size, index, colour: YOUNG });
            Some(prefix.add(1).cast())
        }
    }

    /// # Safety
    /// `cell` is one of these cells and is never used again.
    pub unsafe fn free(&mut self, cell: NonNull<u8>) {
        // SAFETY: the caller vouches for the cell, which follows its prefix.
        let index = unsafe { cell.cast::<Prefix>().sub(1).as_ref().index };
        if let Some(prefix) = self.cells[index as usize].take() {
            self.bytes -= release(prefix);
        }
    }

    /// # Safety
    /// `cell` is an allocated large cell.
    pub unsafe fn keep(cell: NonNull<u8>, epoch: u8) {
        // SAFETY: the caller vouches for the cell, which follows its prefix.
        unsafe { cell.cast::<Prefix>().sub(1).as_mut().colour = epoch };
    }

    /// Frees the young cells that were not kept, and after a major cycle the old ones too.
    pub fn sweep(&mut self, epoch: u8, is_major: bool) {
        let start = if is_major { 0 } else { self.first_young };
        let mut kept = start;
        for index in start..self.cells.len() {
            let Some(mut cell) = self.cells[index] else { continue };
            // SAFETY: listed cells are allocated, and only this module touches a prefix.
            let prefix = unsafe { cell.as_mut() };
            let is_kept = if is_major { prefix.colour == epoch } else { prefix.colour != YOUNG };
            if is_kept {
                prefix.index = kept as u32;
                self.cells[kept] = Some(cell);
                kept += 1;
            } else {
                self.bytes -= release(cell);
            }
        }
        self.cells.truncate(kept);
        self.first_young = kept;
    }
}

/// Frees a cell that has been taken off the list, and returns its size.
fn release(prefix: NonNull<Prefix>) -> usize {
    // SAFETY: `allocate` made the cell with the layout of the size that it recorded.
    unsafe {
        let size = prefix.as_ref().size;
        alloc::dealloc(prefix.as_ptr().cast(), layout(size).expect("it was valid then"));
        size
    }
}

impl Drop for LargeCells {
    fn drop(&mut self) {
        for cell in self.cells.drain(..).flatten() {
            release(cell);
        }
    }
}
