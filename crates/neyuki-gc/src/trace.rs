//! How a value reports its pointers, and that for the standard types.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::ops::{Deref, DerefMut, Range};

use crate::{Clearing, Tracer};

/// A type that can live in the heap. Derive it.
///
/// The derive visits every field. A field marked `#[trace(skip)]` must be `'static`, so it cannot
/// hold a pointer. A type with a `Drop` impl is refused, as that could read freed objects.
///
/// # Safety
/// `trace` reports every pointer in the value and does not panic, the pointers change only under a write barrier, and
/// the destructor follows none of them.
pub unsafe trait Trace {
    /// Reports every pointer in this value.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Clears the weak references in this value whose targets are dead.
    fn clear_dead(&self, _clearing: Clearing) {}
}

/// Conflicts with the impl that `#[derive(Trace)]` writes, for a type that implements `Drop`.
#[doc(hidden)]
pub trait MustNotImplementDrop {}

#[expect(drop_bounds, reason = "the bound is what selects the offending types")]
impl<T: Drop> MustNotImplementDrop for T {}

/// Puts any `'static` value in the heap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Static<T>(pub T);

// SAFETY: a `'static` value cannot hold a pointer, whose lifetime is shorter.
unsafe impl<T: 'static> Trace for Static<T> {}

impl<T> Deref for Static<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Static<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

macro_rules! without_pointers {
    ($($type:ty),*) => {$(
        // SAFETY: the type holds no pointer into the heap.
        unsafe impl Trace for $type {}
    )*};
}

without_pointers!((), bool, char, f32, f64, String, str, &'static str, Range<usize>);
without_pointers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, |$this:ident| $($items:expr),+;)*) => {$(
        // SAFETY: every item is visited, and none can be replaced through a shared reference.
        unsafe impl<$($generics)*> Trace for $type {
            #[inline]
            fn trace(&self, tracer: &mut Tracer) {
                let $this = self;
                $(for item in $items {
                    tracer.charge(1);
                    item.trace(tracer);
                })+
            }

            fn clear_dead(&self, clearing: Clearing) {
                let $this = self;
                $(for item in $items { item.clear_dead(clearing) })+
            }
        }
    )*};
}

containers! {
    [T: Trace] Option<T>, |it| it.iter();
    [T: Trace] [T], |it| it;
    [T: Trace, const N: usize] [T; N], |it| it;
    [T: Trace] Vec<T>, |it| it;
    [T: Trace] VecDeque<T>, |it| it;
    [T: Trace] BinaryHeap<T>, |it| it;
    [T: Trace] BTreeSet<T>, |it| it;
    [K: Trace, V: Trace] BTreeMap<K, V>, |it| it.keys(), it.values();
    [T: Trace + ?Sized] Box<T>, |it| [&**it];
    [A: Trace, B: Trace] (A, B), |it| [&it.0], [&it.1];
    [A: Trace, B: Trace, C: Trace] (A, B, C), |it| [&it.0], [&it.1], [&it.2];
}
