//! Bytes seen as characters: each is one valid UTF-8 sequence, or else one stray byte.

use std::iter::from_fn;

use crate::utf8::codec::{Repertoire, decode};

/// The bytes of each character of `text`.
#[inline]
pub(crate) fn each(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    from_fn(move || {
        let character = first(text)?;
        text = &text[character.len()..];
        Some(character)
    })
}

#[inline]
pub(crate) fn first(text: &[u8]) -> Option<&[u8]> {
    text.get(..decode(text, Repertoire::Unicode).map_or(1, |(_, width)| width))
}

pub(crate) fn last(text: &[u8]) -> Option<&[u8]> {
    let suffix = |width| text.get(text.len().checked_sub(width)?..);
    if text.last()?.is_ascii() {
        return suffix(1);
    }
    (2..=4).filter_map(suffix).find(|&bytes| first(bytes) == Some(bytes)).or(suffix(1))
}

/// The offset of the last `count` characters, or 0 if there are fewer.
pub(crate) fn before_last(text: &[u8], count: u64) -> usize {
    let back = |end: usize, _| Some(end - last(&text[..end])?.len());
    (0..count).try_fold(text.len(), back).unwrap_or(0)
}

pub(crate) fn count(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

pub(crate) fn is_whitespace(character: &[u8]) -> bool {
    let code = decode(character, Repertoire::Unicode).and_then(|(code, _)| char::from_u32(code));
    code.is_some_and(char::is_whitespace)
}
