//! Turns terms into a program, from the last to the first, so that each knows what can follow it.

use memchr::memmem::Finder;
use neyuki_messages::Message;

use crate::byte_set::ByteSet;
use crate::class::Class;
use crate::parse::{CaptureKind, Count, Term, parse};

/// The most captures that a pattern may have.
pub const MAX_CAPTURES: usize = 32;

/// How many classes are searched for an equal one before another is added.
const SHARED_CLASSES: usize = 32;

/// What a `^` at the start of a pattern means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caret {
    /// The match must begin where the search does.
    Anchors,
    /// It is an ordinary byte, as in Lua's `gmatch`.
    Literal,
}

/// A compiled pattern. A malformed one compiles too, and fails when a match reaches its fault.
#[derive(Debug)]
pub struct Pattern {
    pub(crate) items: Vec<Item>,
    pub(crate) classes: Vec<Class>,
    pub(crate) captures: Vec<CaptureKind>,
    pub(crate) start: Start,
    /// The class of a leading repetition. Having failed from the start of a run of it, a match
    /// would fail from everywhere in that run.
    pub(crate) leading_run: Option<ClassId>,
}

/// An index into a pattern's classes.
pub(crate) type ClassId = u32;

/// How to find the places where a match could begin.
#[derive(Debug)]
pub(crate) enum Start {
    Anchored,
    Anywhere,
    /// At a byte outside this class, or at the end.
    Outside(ClassId),
    Prefix(Box<Finder<'static>>),
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Item {
    Byte(u8),
    Literal(Box<[u8]>),
    One(ClassId),
    /// `?`, where giving the byte back could not help.
    Maybe(ClassId),
    /// The whole run, where giving bytes back could not help.
    Run {
        class: ClassId,
        least: u8,
    },
    /// `?`
    Optional(ClassId),
    /// `*` or `+`, which gives bytes back as far as one that `follow` holds.
    Greedy {
        class: ClassId,
        least: u8,
        follow: ClassId,
    },
    /// `-`, which need not stop at the members that `unfollowable` holds.
    Lazy {
        class: ClassId,
        unfollowable: ClassId,
    },
    /// `.-` before a run of this class that must reach the end, which is found from there.
    UpToTrailing(ClassId),
    Save(u8),
    BackReference(u8),
    Balanced(u8, u8),
    Frontier(ClassId),
    End,
    Malformed(Message),
}

/// Where the rest of a pattern could match, the end of the subject aside.
#[derive(Clone, Copy)]
struct Follow {
    /// The bytes that it could begin at. This may overstate, and must never understate.
    bytes: ByteSet,
    /// Whether the rest matches wherever it is tried.
    certain: bool,
}

impl Follow {
    const NOTHING_LEFT: Self = Self { bytes: ByteSet::ALL, certain: true };

    fn one_of(bytes: ByteSet) -> Self {
        Self { bytes, certain: false }
    }

    /// The same question, asked one term earlier.
    fn before(self, term: &Term) -> Self {
        match *term {
            Term::Save(_) => self,
            Term::Literal(ref bytes) => Self::one_of(ByteSet::single(bytes[0])),
            Term::Balanced(open, _) => Self::one_of(ByteSet::single(open)),
            Term::Repeat(set, Count::Once | Count::Many) => Self::one_of(set),
            Term::Repeat(set, _) => Self::one_of(set | self.bytes),
            Term::Frontier(set) => Self::one_of(set & self.bytes),
            Term::End => Self::one_of(ByteSet::EMPTY),
            Term::BackReference(_) | Term::Malformed(_) => Self::one_of(ByteSet::ALL),
        }
    }
}

impl Pattern {
    /// Compiles `text`.
    pub fn new(text: &[u8], caret: Caret) -> Self {
        let anchored = caret == Caret::Anchors && text.starts_with(b"^");
        let (terms, captures) = parse(&text[usize::from(anchored)..]);
        let mut pattern = Self {
            items: Vec::with_capacity(terms.len()),
            classes: Vec::new(),
            captures,
            start: Start::Anchored,
            leading_run: None,
        };
        let mut follow = Follow::NOTHING_LEFT;
        for term in terms.into_iter().rev() {
            let earlier = follow.before(&term);
            let item = pattern.item(term, follow);
            pattern.items.push(item);
            follow = earlier;
        }
        pattern.items.reverse();
        if !anchored {
            pattern.plan_search(follow);
        }
        pattern
    }

    /// Whether a match can only begin where the search does.
    #[inline]
    pub fn is_anchored(&self) -> bool {
        matches!(self.start, Start::Anchored)
    }

    /// The number of captures, not counting the whole match.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.captures.len()
    }

    #[inline]
    pub(crate) fn class(&self, id: ClassId) -> &Class {
        &self.classes[id as usize]
    }

    fn intern(&mut self, set: ByteSet) -> ClassId {
        let known = self.classes.iter().take(SHARED_CLASSES).position(|class| class.set == set);
        known.unwrap_or_else(|| {
            self.classes.push(Class::new(set));
            self.classes.len() - 1
        }) as ClassId
    }

    fn item(&mut self, term: Term, follow: Follow) -> Item {
        match term {
            Term::Literal(bytes) if bytes.len() == 1 => Item::Byte(bytes[0]),
            Term::Literal(bytes) => Item::Literal(bytes.into()),
            Term::Repeat(set, count) => self.repetition(set, count, follow),
            Term::Save(slot) => Item::Save(slot),
            Term::BackReference(index) => Item::BackReference(index),
            Term::Balanced(open, close) => Item::Balanced(open, close),
            Term::Frontier(set) => Item::Frontier(self.intern(set)),
            Term::End => Item::End,
            Term::Malformed(fault) => Item::Malformed(fault),
        }
    }

    fn repetition(&mut self, set: ByteSet, count: Count, follow: Follow) -> Item {
        let class = self.intern(set);
        let least = u8::from(count == Count::Many);
        // Stopping short would leave a member next, which the rest could not begin with.
        let disjoint = set & follow.bytes == ByteSet::EMPTY;
        match count {
            Count::Once => Item::One(class),
            Count::Optional if disjoint || follow.certain => Item::Maybe(class),
            Count::Optional => Item::Optional(class),
            _ if disjoint => Item::Run { class, least },
            Count::Fewest
                if set == ByteSet::ALL
                    && let Some(run) = self.trailing_run() =>
            {
                Item::UpToTrailing(run)
            }
            Count::Fewest => Item::Lazy { class, unfollowable: self.intern(set & !follow.bytes) },
            _ if follow.certain => Item::Run { class, least },
            _ => Item::Greedy { class, least, follow: self.intern(follow.bytes) },
        }
    }

    /// The class of the items compiled so far, if they are just a run and then the end.
    fn trailing_run(&self) -> Option<ClassId> {
        let mut later = self.items.iter().rev().filter(|item| !matches!(item, Item::Save(_)));
        match (later.next()?, later.next()?) {
            (Item::Run { class, least: 0 }, Item::End) => Some(*class),
            _ => None,
        }
    }

    fn plan_search(&mut self, whole: Follow) {
        let first = self.items.iter().find(|item| !matches!(item, Item::Save(_)));
        if let Some(Item::Run { class, .. } | Item::Greedy { class, .. } | Item::Lazy { class, .. }) =
            first
            && !self.items.iter().any(|item| matches!(item, Item::BackReference(_)))
        {
            self.leading_run = Some(*class);
        }
        self.start = match first {
            Some(Item::Literal(prefix)) => {
                Start::Prefix(Box::new(Finder::new(prefix).into_owned()))
            }
            _ if whole.bytes == ByteSet::ALL => Start::Anywhere,
            _ => Start::Outside(self.intern(!whole.bytes)),
        };
    }
}
