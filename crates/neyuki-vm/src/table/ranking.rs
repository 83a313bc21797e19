//! The order of keys in Neyuki's walks: numbers, strings, booleans, then objects by address.

use std::cmp::Ordering;

use neyuki_gc::Trace;
use neyuki_number::compare;
use smallvec::SmallVec;

use crate::heap::{Packed, SortedKeys};
use crate::native::Result;
use crate::{Cx, Value};

/// A key that compares by its place in that order.
#[derive(Clone, Copy, Trace)]
pub(super) struct Ranked<'gc>(pub Value<'gc>);

/// Lists `keys` in order. `room` is about how many there are.
#[inline]
pub(super) fn sort_keys<'gc>(
    cx: Cx<'gc>,
    room: usize,
    keys: impl Iterator<Item = Value<'gc>>,
) -> Result<'gc, SortedKeys<'gc>> {
    let mut ranked = SmallVec::<[_; 32]>::with_capacity(room);
    keys.map(Ranked).for_each(|key| ranked.push((key.rank(), key)));
    cx.spend(ranked.len());
    ranked.sort_unstable_by_key(|(rank, _)| *rank);
    for tied in ranked.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.sort_unstable_by(|a, b| a.1.break_tie(b.1));
    }
    SortedKeys::new(cx, &ranked, |(_, key)| key.0)
}

impl Ranked<'_> {
    /// Two bits for the key's class, and 62 that order it within that as far as they can.
    #[inline(always)]
    fn rank(self) -> u64 {
        if let Some(string) = self.0.as_string() {
            let prefix = Packed::of_bytes(&string[..string.len().min(8)]).unwrap_or_default();
            1 << 62 | prefix.first_word().swap_bytes() >> 2
        } else if let Some(float) = self.0.to_float() {
            let bits = float.to_bits();
            (if float < 0.0 { !bits } else { bits | 1 << 63 }) >> 2
        } else {
            // Being no float, the value starts with two ones.
            self.0.to_bits()
        }
    }

    fn break_tie(self, other: Self) -> Ordering {
        match (self.0.as_string(), other.0.as_string()) {
            (Some(a), Some(b)) => a.as_bytes().cmp(&b),
            _ => self
                .0
                .as_number()
                .zip(other.0.as_number())
                .and_then(|(a, b)| compare(&a, &b))
                .unwrap_or(Ordering::Equal),
        }
    }
}

impl Ord for Ranked<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank()).then_with(|| self.break_tie(*other))
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.raw_equals(other.0)
    }
}

impl Eq for Ranked<'_> {}
