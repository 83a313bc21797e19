//! Memory that passes from one function to the next, and from one chunk to the next.

use std::cell::Cell;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use neyuki_syntax::VariableId;

use super::frame::Frame;
use super::pool::Pool;
use crate::bytecode::{Op, Site};

/// The most items in a collection that is kept for the next function.
pub(super) const MAX_RECYCLED: usize = 1024;

/// The emptied collections of a finished function, which save the next one from growing its own.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    pub code: Vec<Op>,
    pub sites: Vec<Site>,
    pub frame: Frame,
    pub pool: Box<Pool<'a>>,
    pub upvalues: IndexMap<VariableId, u32, RandomState>,
}

thread_local! {
    /// What this thread's last chunk left. Most of a short chunk's time would go to making these.
    static IDLE: Cell<Option<Buffers<'static>>> = const { Cell::new(None) };
}

impl Buffers<'_> {
    /// Those that an earlier chunk left, or else new ones.
    pub fn idle() -> Self {
        IDLE.try_with(Cell::take).ok().flatten().unwrap_or_default()
    }

    /// Leaves these to the next chunk, unless the thread is ending.
    pub fn retire(self) {
        let Self { code, sites, frame, pool, upvalues } = self;
        let buffers = Buffers { code, sites, frame, pool: pool.detached().into(), upvalues };
        _ = IDLE.try_with(|idle| idle.set(Some(buffers)));
    }
}

/// Empties `items`. A small vector keeps its memory, and a large one is not copied.
pub(super) fn take_exact<T>(items: &mut Vec<T>) -> Box<[T]> {
    if items.capacity() > MAX_RECYCLED {
        return std::mem::take(items).into();
    }
    let mut exact = Vec::with_capacity(items.len());
    exact.append(items);
    exact.into()
}
