//! What makes two values one key.

use std::hash::BuildHasher;

use neyuki_number::{Number, compare, float_to_integer};

use crate::heap::Tag;
use crate::{Cx, Value};

pub(crate) const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

impl<'gc> Value<'gc> {
    /// Equality without `__eq`.
    #[inline]
    pub fn raw_equals(self, other: Self) -> bool {
        if self.is_identified_by_bits() && other.is_identified_by_bits() {
            return self.is(other);
        }
        self.has_equal_content(other)
    }

    /// Whether this is certainly not a float, a long string or a boxed integer.
    #[inline(always)]
    pub(crate) fn is_identified_by_bits(self) -> bool {
        self.as_float().is_none() && !self.has_tag(Tag::LongString) && !self.has_tag(Tag::Other)
    }

    /// Whether nothing but its own bits can equal this, even by `__eq`.
    pub(crate) fn is_unique(self) -> bool {
        self.is_identified_by_bits() && !self.is_small_integer() && self.as_table().is_none()
    }

    #[inline(never)]
    fn has_equal_content(self, other: Self) -> bool {
        if let (Some(a), Some(b)) = (self.as_inline_number(), other.as_inline_number()) {
            a == b
        } else if let (Some(a), Some(b)) = (self.as_string(), other.as_string()) {
            a == b
        } else if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            compare(&a, &b).is_some_and(|order| order.is_eq())
        } else {
            self.is(other)
        }
    }

    /// The form in which this is stored as a key: a whole float of 64 bits becomes an integer.
    #[inline(always)]
    pub(crate) fn to_key(self, cx: Cx<'gc>) -> Self {
        self.as_float().and_then(float_to_integer).map_or(self, |integer| cx.integer(integer))
    }

    /// Whether this key can equal one with other bits.
    #[inline(always)]
    pub(crate) fn is_found_by_content(self) -> bool {
        !self.is_identified_by_bits()
            && (self.has_tag(Tag::LongString)
                || self.is_boxed_integer()
                || self.as_float().is_some_and(|it| it.is_finite() && it.abs() >= i64::MAX as f64))
    }

    #[inline(always)]
    pub(crate) fn key_hash(self, cx: Cx<'gc>) -> u64 {
        if self.is_found_by_content() { self.content_hash(cx) } else { self.bits_hash(cx) }
    }

    /// Hashing a short string's address spares a visit to the string.
    #[inline(always)]
    pub(crate) fn bits_hash(self, cx: Cx<'gc>) -> u64 {
        cx.scatter(self.to_bits())
    }

    #[inline(never)]
    fn content_hash(self, cx: Cx<'gc>) -> u64 {
        let integer = match self.as_number() {
            Some(Number::Float(float)) => Number::truncate(float),
            number => number,
        };
        // The hasher's low bits alone cluster on keys that differ only in their high ones.
        cx.scatter(match integer {
            Some(Number::Int(integer)) => cx.hasher.hash_one(integer),
            Some(Number::Big(big)) => cx.hasher.hash_one(big),
            _ => self.as_string().map_or(0, |string| string.content_hash(cx)),
        })
    }
}

impl Cx<'_> {
    /// A folded multiplication with a secret seed, so every bit counts and collisions cannot be
    /// chosen.
    #[inline(always)]
    fn scatter(self, bits: u64) -> u64 {
        let product = u128::from(bits ^ self.hash_seed) * u128::from(HASH_MULTIPLIER);
        (product >> 64) as u64 ^ product as u64 >> 32
    }
}

#[test]
fn wide_keys_with_a_stride_spread_over_the_slots() {
    const SLOTS: u64 = 1 << 12;
    for shift in (0..50).cycle().take(200) {
        let slots: std::collections::HashSet<_> = crate::Vm::new().enter(|cx| {
            let slot = |index: i64| cx.integer(1 << 62 | index << shift).key_hash(cx) % SLOTS;
            (0..SLOTS as i64).map(slot).collect()
        });
        // Chance fills 63% of them.
        assert!(slots.len() as u64 > SLOTS / 2, "{} slots for a shift of {shift}", slots.len());
    }
}
