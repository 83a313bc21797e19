//! What the code has already loaded, computed or checked, and the stores that make that stale.

use neyuki_vm::{Metamethod, Str};

use super::*;

/// That a part of `owner` is `content`. A part that is no value is given as a boxed one.
#[derive(Clone, Copy)]
pub(super) struct Fact<'gc> {
    owner: Val<'gc>,
    part: Part<'gc>,
    pub content: Val<'gc>,
    /// How many facts were noted before it.
    serial: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part<'gc> {
    /// Of a value: the address of its object, or the number that it is.
    Address,
    Integer,
    Float,
    /// Of a number: what the routine at this address makes of it.
    Image(u64),
    /// Of a capacity: that it is above a loop's first index, so shifted. The content is that sum.
    Covers(strips::Shift),
    /// Of a string.
    Bytes,
    Length,
    /// Of a closure.
    Upvalue(usize),
    /// Of a cell.
    Content,
    /// Of a table or cell: the flags that are known to be clear.
    ClearFlags,
    /// Of a table.
    Shape,
    Metatable,
    /// The `__index` of its metatable.
    Parent,
    /// That it has no such metamethod.
    Lack(Metamethod),
    Fields,
    /// The raw field.
    Field(Str<'gc>),
    Items,
    Capacity,
    Border,
    /// The item, within the capacity, whose index is the sum of these.
    Item(Option<ir::Value>, i64),
}

/// What a store does to an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change<'gc> {
    Content,
    Flags,
    Metatable,
    /// A field that the shape has.
    Field(Str<'gc>),
    NewField(Str<'gc>),
    /// An item that stays present.
    Item,
    /// The same, where the old item was no table.
    Scalar,
    /// Any key that is a number.
    Number,
    AnyKey,
}

/// The builder's record of facts and changes, across all paths.
#[derive(Default)]
pub(super) struct Ledger<'gc> {
    noted: usize,
    /// How many facts had been noted at the first edge into each block that is still to come.
    at_first_edge: HashMap<Block, usize>,
    changes: Vec<(Val<'gc>, Change<'gc>)>,
}

/// A point in the ledger: the number of changes before it.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl PartialEq for Fact<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.owner, self.part, self.content) == (other.owner, other.part, other.content)
    }
}

impl<'gc> Fact<'gc> {
    /// Whether it still holds after `change` to `object`, which may be any table's metatable.
    /// It `is_row` if it says that an item is a table.
    fn survives(&self, (object, change): (Val<'gc>, Change<'gc>), is_row: bool) -> bool {
        let is_other = self.owner.is_constant() && object.is_constant() && self.owner != object;
        let is_stale = match (change, self.part) {
            (Change::Metatable, Part::Metatable | Part::Parent | Part::Lack(_)) => true,
            (Change::AnyKey, Part::Parent | Part::Lack(_)) => true,
            (Change::Field(name) | Change::NewField(name), Part::Parent | Part::Lack(_)) => {
                name.starts_with(b"__")
            }
            _ if is_other => false,
            (Change::Field(name) | Change::NewField(name), Part::Field(known)) => name == known,
            (Change::NewField(_) | Change::AnyKey, Part::Shape | Part::Fields | Part::Field(_)) => {
                true
            }
            (Change::Number | Change::AnyKey, Part::Items | Part::Capacity | Part::Border) => true,
            (Change::Item | Change::Number | Change::AnyKey, Part::Item(..)) => true,
            (Change::Scalar, Part::Item(..)) => !is_row,
            (Change::Content, Part::Content) | (Change::Flags, Part::ClearFlags) => true,
            _ => false,
        };
        !is_stale
    }
}

/// The capacities that `facts` say arrays still have and that cover an index, with its shift and value.
pub(super) fn lasting_bounds<'gc>(
    facts: &[Fact<'gc>],
) -> Vec<(ir::Value, strips::Shift, ir::Value)> {
    let lasts =
        |capacity| facts.iter().any(|it| it.part == Part::Capacity && it.content == capacity);
    let bound = |fact: &Fact| match (fact.owner, fact.part, fact.content) {
        (Val::Boxed(capacity), Part::Covers(shift), Val::Boxed(index)) => {
            Some((capacity, shift, index))
        }
        _ => None,
    };
    facts.iter().filter(|fact| lasts(fact.owner)).filter_map(bound).collect()
}

impl<'gc> Ledger<'gc> {
    pub fn note_edge(&mut self, to: Block) {
        self.at_first_edge.entry(to).or_insert(self.noted);
    }

    /// Drops the facts that only some of the ways into `block` have: those noted since the first.
    pub fn enter(&mut self, block: Block, facts: &mut Vec<Fact<'gc>>) {
        if let Some(noted) = self.at_first_edge.remove(&block) {
            facts.retain(|fact| fact.serial < noted);
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.changes.len())
    }
}

impl<'gc> Builder<'_, 'gc> {
    pub(super) fn recall(&self, object: Val<'gc>, part: Part<'gc>) -> Option<Val<'gc>> {
        let owner = self.state.resolve(object);
        let known = self.state.facts.iter().find(|it| it.owner == owner && it.part == part);
        known.map(|fact| self.state.resolve(fact.content))
    }

    pub(super) fn note(&mut self, object: Val<'gc>, part: Part<'gc>, content: Val<'gc>) {
        let (owner, serial) = (self.state.resolve(object), self.facts.noted);
        self.facts.noted += 1;
        self.state.facts.retain(|fact| fact.owner != owner || fact.part != part);
        self.state.facts.push(Fact { owner, part, content, serial });
    }

    /// A part of `object` that is no value: as it is known, or else as `compute` finds it.
    pub(super) fn part(
        &mut self,
        object: Val<'gc>,
        part: Part<'gc>,
        compute: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        match self.recall(object, part) {
            Some(Val::Boxed(known)) => known,
            Some(Val::Word(bits)) => self.word(bits),
            _ => {
                let content = compute(self);
                self.note(object, part, Val::Boxed(content));
                content
            }
        }
    }

    /// Notes a side effect on `object`, and on whatever else that may be.
    pub(super) fn change(&mut self, object: Val<'gc>, change: Change<'gc>) {
        let mark = self.facts.mark();
        self.facts.changes.push((self.state.resolve(object), change));
        self.state.facts = self.unchanged_facts(mark);
        self.state.checkpoint = None;
    }

    /// The facts that would survive all the changes made `since`, were they made again.
    pub(super) fn unchanged_facts(&self, since: Mark) -> Vec<Fact<'gc>> {
        let survives = |fact: &Fact<'gc>| {
            self.facts.changes[since.0..].iter().all(|it| fact.survives(*it, self.is_row(fact)))
        };
        self.state.facts.iter().copied().filter(survives).collect()
    }

    /// Whether any item is known that is a table.
    pub(super) fn knows_rows(&self) -> bool {
        self.state.facts.iter().any(|fact| self.is_row(fact))
    }

    fn is_row(&self, fact: &Fact<'gc>) -> bool {
        matches!(fact.part, Part::Item(..)) && self.type_of(fact.content) == Type::Table
    }
}
