//! Cells too big for a block. Each has a prefix, just below the address that its user sees.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::chunks::system_allocate;
use super::header::YOUNG;

#[derive(Default)]
pub(crate) struct LargeCells {
    /// The old cells, then the young. A cell freed by its owner leaves a `None`.
    cells: Vec<Option<LargeCell>>,
    first_young: usize,
    pub bytes: usize,
}

impl LargeCells {
    pub fn allocate(&mut self, size: usize) -> Option<NonNull<u8>> {
        let index = u32::try_from(self.cells.len()).ok()?;
        self.cells.try_reserve(1).ok()?;
        let cell = LargeCell::allocate(Prefix { size, index, colour: YOUNG })?;
        let content = cell.content();
        self.cells.push(Some(cell));
        self.bytes += size;
        Some(content)
    }

    /// Gives `cell` a larger `size`, and perhaps another address. On failure it stays as it is.
    ///
    /// # Safety
    /// `cell` is one of these cells, and its old address is not used after a success.
    pub unsafe fn grow(&mut self, cell: NonNull<u8>, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: the caller vouches for the cell, which follows its prefix.
        let index = unsafe { cell.cast::<Prefix>().sub(1).as_ref().index };
        let cell = self.cells[index as usize].as_mut()?;
        let old_size = cell.prefix().size;
        cell.resize(size)?;
        self.bytes += size - old_size;
        Some(cell.content())
    }

    /// # Safety
    /// `cell` is one of these cells and is never used again.
    pub unsafe fn free(&mut self, cell: NonNull<u8>) {
        // SAFETY: the caller vouches for the cell, which follows its prefix.
        let index = unsafe { cell.cast::<Prefix>().sub(1).as_ref().index };
        if let Some(mut cell) = self.cells[index as usize].take() {
            self.bytes -= cell.prefix().size;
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
            let Some(mut cell) = self.cells[index].take() else { continue };
            let prefix = cell.prefix();
            let is_kept = if is_major { prefix.colour == epoch } else { prefix.colour != YOUNG };
            if is_kept {
                prefix.index = kept as u32;
                self.cells[kept] = Some(cell);
                kept += 1;
            } else {
                self.bytes -= prefix.size;
            }
        }
        self.cells.truncate(kept);
        self.first_young = kept;
    }
}

/// A prefix and the cell after it, which go back to the system when this is dropped.
struct LargeCell(NonNull<Prefix>);

#[repr(C, align(16))]
struct Prefix {
    size: usize,
    index: u32,
    colour: u8,
}

impl LargeCell {
    fn allocate(prefix: Prefix) -> Option<Self> {
        let memory = system_allocate(layout(prefix.size)?)?.cast::<Prefix>();
        // SAFETY: the layout starts with room for the prefix.
        unsafe { memory.write(prefix) };
        Some(Self(memory))
    }

    fn resize(&mut self, size: usize) -> Option<()> {
        let (old, new) = (layout(self.prefix().size)?, layout(size)?);
        // SAFETY: the cell has the layout of the size that it records, and the new one is valid.
        let memory = unsafe { alloc::realloc(self.0.as_ptr().cast(), old, new.size()) };
        self.0 = NonNull::new(memory)?.cast();
        self.prefix().size = size;
        Some(())
    }

    fn content(&self) -> NonNull<u8> {
        self.0.map_addr(|start| start.saturating_add(size_of::<Prefix>())).cast()
    }

    fn prefix(&mut self) -> &mut Prefix {
        // SAFETY: `allocate` wrote it, and only this module touches a prefix.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for LargeCell {
    fn drop(&mut self) {
        let layout = layout(self.prefix().size).expect("it was valid at the allocation");
        // SAFETY: a cell has the layout of the size that it records.
        unsafe { alloc::dealloc(self.0.as_ptr().cast(), layout) };
    }
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Prefix>())?, align_of::<Prefix>()).ok()
}
