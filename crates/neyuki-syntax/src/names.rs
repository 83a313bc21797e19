//! Interned words.

use foldhash::fast::RandomState;
use lasso::{Key, Rodeo, Spur};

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
pub struct Names(Rodeo<Spur, RandomState>);

impl Names {
    pub(crate) fn new() -> Self {
        Self(Rodeo::with_hasher(RandomState::default()))
    }

    #[inline]
    pub(crate) fn intern(&mut self, word: &[u8]) -> Symbol {
        Symbol(self.0.get_or_intern(str::from_utf8(word).expect("words are ASCII")))
    }

    /// The text of `symbol`.
    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.0.resolve(&symbol.0)
    }

    /// The symbol of `word`, if the chunk uses that word.
    pub fn find(&self, word: &str) -> Option<Symbol> {
        self.0.get(word).map(Symbol)
    }

    /// How many different words there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
