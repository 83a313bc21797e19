//! Looking at sixteen bytes of source at once.
//!
//! A loop over the bytes of a word ends in a branch that the processor cannot predict. A window
//! answers with a mask, one bit for each byte from the lowest, and takes no branch.

use wide::u8x16;

/// Consecutive bytes of the source.
#[derive(Clone, Copy)]
pub(crate) struct Window(pub(crate) [u8; Self::SIZE]);

impl Window {
    pub(crate) const SIZE: usize = 16;

    /// The start of `text`, with zeros past its end.
    #[inline(always)]
    pub(crate) fn of(text: &[u8]) -> Self {
        Self(padded(text))
    }

    /// The mask of the bytes that are among `wanted`.
    #[inline(always)]
    pub(crate) fn any_of<const N: usize>(self, wanted: [u8; N]) -> u32 {
        let bytes = u8x16::from_array(self.0);
        let mut found = u8x16::splat(0);
        for byte in wanted {
            found |= bytes.simd_eq(u8x16::splat(byte));
        }
        found.to_bitmask()
    }

    /// How many letters, digits and underscores the window starts with.
    #[inline(always)]
    pub(crate) fn word_length(self) -> usize {
        let bytes = u8x16::from_array(self.0);
        let letters = within(bytes | u8x16::splat(b'a' - b'A'), b'a', b'z');
        leading(letters | within(bytes, b'0', b'9') | bytes.simd_eq(u8x16::splat(b'_')))
    }

    /// How much white space the window starts with.
    #[inline(always)]
    pub(crate) fn space_length(self) -> usize {
        let bytes = u8x16::from_array(self.0);
        leading(within(bytes, b'\t', b'\r') | bytes.simd_eq(u8x16::splat(b' ')))
    }
}

/// The first bytes of `text`, with zeros past its end.
#[inline(always)]
pub(crate) fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    text.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; N];
        bytes[..text.len()].copy_from_slice(text);
        bytes
    })
}

#[inline(always)]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let distance = bytes - u8x16::splat(first);
    distance.min(u8x16::splat(last - first)).simd_eq(distance)
}

#[inline(always)]
fn leading(found: u8x16) -> usize {
    found.to_bitmask().trailing_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexer::{is_space, is_word_byte};

    #[test]
    fn a_window_judges_each_byte_as_the_lexer_does() {
        for byte in 0..=u8::MAX {
            for length in 0..=Window::SIZE {
                let window = Window::of(&vec![byte; length]);
                assert_eq!(window.word_length(), length * usize::from(is_word_byte(byte)));
                assert_eq!(window.space_length(), length * usize::from(is_space(byte)));
            }
        }
        assert_eq!(Window::of(b"a\nb\r\n").any_of(*b"\r\n"), 0b11010);
    }
}
