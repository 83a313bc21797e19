//! Interned words.

use std::num::NonZeroUsize;

use foldhash::fast::RandomState;
use lasso::{Capacity, Key, Rodeo, Spur};

use crate::lexer::is_word_byte;
use crate::window::Window;

/// A word of one chunk. Equal words have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(Spur);

impl Symbol {
    /// A number below [`Names::count`], for tables with an entry per word.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into_usize()
    }
}

/// The words of one chunk.
#[derive(Debug)]
pub struct Names {
    words: Rodeo<Spur, RandomState>,
    /// Short words met lately, each padded with zeros. Most words are found here, with one
    /// multiplication and one comparison.
    recent: Box<[Option<(Packed, Symbol)>]>,
}

type Packed = [u64; 2];

const MIN_RECENT: usize = 16;
const MAX_RECENT: usize = 2048;
/// Tables start with room for one word in so many bytes of source.
const BYTES_PER_WORD: usize = 16;
/// 2^64 divided by the golden ratio, which spreads keys over the top bits of a product.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// For each length up to a window's, the bits of that many bytes.
static PREFIX_MASKS: [u128; Window::SIZE + 1] = {
    let (mut masks, mut length) = ([0; Window::SIZE + 1], 1);
    while length <= Window::SIZE {
        masks[length] = masks[length - 1] << 8 | 0xFF;
        length += 1;
    }
    masks
};

impl Names {
    /// The tables for a source of `length` bytes.
    pub(crate) fn new(length: usize) -> Self {
        let expected = (length / BYTES_PER_WORD).clamp(MIN_RECENT, MAX_RECENT).next_power_of_two();
        let bytes = NonZeroUsize::MIN.saturating_add(8 * expected);
        let words =
            Rodeo::with_capacity_and_hasher(Capacity::new(expected, bytes), RandomState::default());
        Self { words, recent: vec![None; expected].into() }
    }

    /// Interns the word in the first `length` bytes of `text`.
    #[inline(always)]
    pub(crate) fn intern_prefix(&mut self, text: &[u8], length: usize) -> Symbol {
        let (Some(&bytes), Some(mask)) = (text.first_chunk(), PREFIX_MASKS.get(length)) else {
            return self.intern(&text[..length]);
        };
        // No word holds a zero byte, so the padding keeps words of different lengths apart.
        let padded = u128::from_le_bytes(bytes) & mask;
        let packed = [padded as u64, (padded >> 64) as u64];
        let hash = (packed[0] ^ packed[1].rotate_left(5)).wrapping_mul(SPREAD);
        let slot = (hash >> (64 - MAX_RECENT.ilog2())) as usize & (self.recent.len() - 1);
        match self.recent.get(slot) {
            Some(&Some((word, symbol))) if word == packed => symbol,
            _ => self.remember(&text[..length], packed, slot),
        }
    }

    #[cold]
    fn remember(&mut self, word: &[u8], packed: Packed, slot: usize) -> Symbol {
        let symbol = self.intern(word);
        self.recent[slot] = Some((packed, symbol));
        symbol
    }

    #[inline(never)]
    pub(crate) fn intern(&mut self, word: &[u8]) -> Symbol {
        Symbol(self.words.get_or_intern(str::from_utf8(word).expect("words are ASCII")))
    }

    /// The text of `symbol`.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.words.resolve(&symbol.0)
    }

    /// The symbol of `word`, if the chunk uses that word.
    pub fn find(&self, word: &str) -> Option<Symbol> {
        self.words.get(word).map(Symbol)
    }

    /// As [`find`](Self::find), for any bytes.
    pub fn find_bytes(&self, text: &[u8]) -> Option<Symbol> {
        let may_be_word = text.iter().all(|byte| is_word_byte(*byte));
        self.find(may_be_word.then(|| str::from_utf8(text).ok())??)
    }

    /// How many different words there are.
    pub fn count(&self) -> usize {
        self.words.len()
    }
}
