use memchr::{memchr, memchr2, memchr3};

use crate::byte_set::ByteSet;

/// A set of bytes, in the form that is cheap to test and to scan with.
#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) set: ByteSet,
    table: [bool; 256],
    exits: Exits,
}

/// The bytes outside a class, where they are few enough for a vector search.
#[derive(Clone, Copy, Debug)]
enum Exits {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Many,
}

impl Class {
    pub(crate) fn new(set: ByteSet) -> Self {
        let mostly_members = set.len() > 128;
        let mut table = [mostly_members; 256];
        for byte in if mostly_members { !set } else { set }.members() {
            table[usize::from(byte)] = !mostly_members;
        }
        let mut outside = (!set).members();
        let exits = match [(); 4].map(|()| outside.next()) {
            [None, ..] => Exits::Zero,
            [Some(a), None, ..] => Exits::One(a),
            [Some(a), Some(b), None, _] => Exits::Two(a, b),
            [Some(a), Some(b), Some(c), None] => Exits::Three(a, b, c),
            _ => Exits::Many,
        };
        Self { set, table, exits }
    }

    #[inline]
    pub(crate) fn contains(&self, byte: u8) -> bool {
        self.table[usize::from(byte)]
    }

    /// Whether `subject` has a member at `at`.
    #[inline]
    pub(crate) fn matches(&self, subject: &[u8], at: usize) -> bool {
        subject.get(at).is_some_and(|&byte| self.contains(byte))
    }

    /// The end of the run of members that starts at `at`.
    #[inline(always)]
    pub(crate) fn skip(&self, subject: &[u8], at: usize) -> usize {
        if !self.matches(subject, at) {
            return at;
        }
        let rest = &subject[at + 1..];
        let exit = match self.exits {
            Exits::Many => self.first_exit(rest),
            _ => self.search_exit(rest),
        };
        at + 1 + exit.unwrap_or(rest.len())
    }

    #[inline(always)]
    fn first_exit(&self, bytes: &[u8]) -> Option<usize> {
        // Fixed-size blocks unroll, which leaves one branch per byte instead of two.
        let (blocks, tail) = bytes.as_chunks::<8>();
        let exit_in = |bytes: &[u8]| bytes.iter().position(|&byte| !self.contains(byte));
        for (index, block) in blocks.iter().enumerate() {
            if let Some(offset) = exit_in(block) {
                return Some(index * 8 + offset);
            }
        }
        exit_in(tail).map(|offset| blocks.len() * 8 + offset)
    }

    #[inline(never)]
    fn search_exit(&self, bytes: &[u8]) -> Option<usize> {
        match self.exits {
            Exits::Zero => None,
            Exits::One(a) => memchr(a, bytes),
            Exits::Two(a, b) => memchr2(a, b, bytes),
            Exits::Three(a, b, c) => memchr3(a, b, c, bytes),
            Exits::Many => self.first_exit(bytes),
        }
    }
}
