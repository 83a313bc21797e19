//! UTF-8, including the original six-byte form that Lua still reads and writes.

/// Which codes count as characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repertoire {
    /// Unicode scalar values.
    Unicode,
    /// Everything below 2^31.
    Extended,
}

/// The least code that needs each number of continuation bytes, and the least that is too large.
const LEAST_CODE: [u32; 7] = [0, 0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000, 0x8000_0000];

impl Repertoire {
    #[inline]
    pub(crate) fn extended_if(is_lax: bool) -> Self {
        if is_lax { Self::Extended } else { Self::Unicode }
    }

    #[inline]
    pub(crate) fn contains(self, code: u32) -> bool {
        match self {
            Self::Unicode => char::from_u32(code).is_some(),
            Self::Extended => code < LEAST_CODE[6],
        }
    }
}

#[inline]
pub(crate) fn is_continuation(text: &[u8], at: usize) -> bool {
    text.get(at).is_some_and(|byte| byte.leading_ones() == 1)
}

/// The code that `text` begins with and the number of its bytes, if they are well formed.
#[inline]
pub(crate) fn decode(text: &[u8], repertoire: Repertoire) -> Option<(u32, usize)> {
    let lead = *text.first()?;
    if lead.is_ascii() {
        return Some((lead.into(), 1));
    }
    let width @ 2..=6 = lead.leading_ones() as usize else { return None };
    let code =
        text.get(1..width)?.iter().try_fold(u32::from(lead & 0x7f >> width), |code, byte| {
            (byte & 0xc0 == 0x80).then_some(code << 6 | u32::from(byte & 0x3f))
        })?;
    (code >= LEAST_CODE[width - 1] && repertoire.contains(code)).then_some((code, width))
}

/// Appends `code`, which must be below 2^31.
#[inline]
pub(crate) fn encode(out: &mut Vec<u8>, code: u32) {
    let continuations = LEAST_CODE[1..].iter().take_while(|&&least| code >= least).count();
    let marker = if continuations == 0 { 0 } else { !(0x7f >> continuations) };
    out.push(marker | (code >> (6 * continuations)) as u8);
    out.extend((0..continuations).rev().map(|index| 0x80 | (code >> (6 * index)) as u8 & 0x3f));
}
