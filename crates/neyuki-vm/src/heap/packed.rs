//! Text of up to 16 bytes, held in registers. Most strings are that short, and can be joined, hashed
//! and compared without a trip through memory.

/// The first byte is the lowest, and the bytes past the end are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packed {
    pub(super) bits: u128,
    pub(super) length: usize,
}

impl Packed {
    pub const CAPACITY: usize = size_of::<u128>();

    #[inline(always)]
    pub fn of_bytes(bytes: &[u8]) -> Option<Self> {
        /// Two overlapping reads cover any length from `N` to twice that.
        #[inline(always)]
        fn ends<const N: usize>(bytes: &[u8]) -> Option<(u64, u64)> {
            let widen = |part: &[u8; N]| {
                let mut word = [0; 8];
                word[..N].copy_from_slice(part);
                u64::from_le_bytes(word)
            };
            Some((widen(bytes.first_chunk()?), widen(bytes.last_chunk()?)))
        }
        let length = bytes.len();
        let overlay =
            |(first, last): (u64, u64), width: usize| first | last << (8 * (length - width));
        let bits = match length {
            17.. => return None,
            9.. => {
                let (first, last) = ends::<8>(bytes)?;
                u128::from(last >> (8 * (16 - length))) << 64 | u128::from(first)
            }
            4.. => overlay(ends::<4>(bytes)?, 4).into(),
            2.. => overlay(ends::<2>(bytes)?, 2).into(),
            _ => bytes.first().map_or(0, |byte| (*byte).into()),
        };
        Some(Self { bits, length })
    }

    /// The decimal digits of a number that has at most eight.
    #[inline(always)]
    pub fn of_integer(integer: i64) -> Option<Self> {
        let number = u64::try_from(integer).ok().filter(|number| *number < 100_000_000)?;
        // Each round splits every lane in two, by a division that is exact for such small numbers.
        let fours = (number / 10_000) | (number % 10_000) << 32;
        let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
        let twos = hundreds | (fours - hundreds * 100) << 16;
        let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
        let digits = tens | (twos - tens * 10) << 8;
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros);
        Some(Self { bits: text.into(), length: 8 - zeros as usize })
    }

    /// The first eight bytes.
    #[inline(always)]
    pub fn first_word(self) -> u64 {
        self.bits as u64
    }

    #[inline(always)]
    pub fn followed_by(self, tail: Self) -> Option<Self> {
        let length = self.length + tail.length;
        // A full head is followed only by zeros, wherever they are shifted to.
        let bits = self.bits | tail.bits.wrapping_shl(8 * self.length as u32);
        (length <= Self::CAPACITY).then_some(Self { bits, length })
    }
}

#[cfg(test)]
mod tests {
    use super::Packed;

    fn unpacked(packed: Packed) -> Vec<u8> {
        let bytes = packed.bits.to_le_bytes();
        assert!(bytes[packed.length..].iter().all(|byte| *byte == 0));
        bytes[..packed.length].to_vec()
    }

    #[test]
    fn any_two_parts_join_until_they_do_not_fit() {
        let text: Vec<u8> = (200..=255).collect();
        for (cut, end) in (0..=16).flat_map(|cut| (cut..=cut + 16).map(move |end| (cut, end))) {
            let [head, tail] =
                [&text[..cut], &text[cut..end]].map(|it| Packed::of_bytes(it).unwrap());
            assert_eq!(
                head.followed_by(tail).map(unpacked),
                (end <= 16).then(|| text[..end].to_vec())
            );
        }
        assert_eq!(Packed::of_bytes(&text[..17]), None);
    }

    #[test]
    fn integers_are_spelled_in_decimal() {
        for integer in (0..20_000).chain((0..100_000_000).step_by(9_973)).chain([99_999_999]) {
            assert_eq!(
                unpacked(Packed::of_integer(integer).unwrap()),
                integer.to_string().as_bytes()
            );
        }
        assert_eq!([-1, 100_000_000].map(Packed::of_integer), [None; 2]);
    }
}
