//! What the list functions share: their first argument, its length, and reading a range of it.

use neyuki_messages::base;
use neyuki_vm::native::{Args, Argument, Result, Step};
use neyuki_vm::{Cx, Dialect, Metamethod, Table, Trace, Value};

use crate::job::{Job, Progress, Sequel, nth, with_outcome};

/// A table, or a value whose metatable makes it act as one.
#[derive(Clone, Copy)]
pub struct List<'gc>(pub Value<'gc>);

impl<'gc> Argument<'gc> for List<'gc> {
    const ANNOTATION: &'static str = "table";

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        value.as_table().map(|_| Self(value))
    }

    fn coerce(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Option<Self> {
        let has = |metamethod| !cx.metamethod(dialect, value, metamethod).is_nil();
        (has(Metamethod::NewIndex) || has(Metamethod::Index) && has(Metamethod::Len))
            .then_some(Self(value))
    }
}

impl<'gc> List<'gc> {
    /// The table, if no metamethod can affect its items or its length.
    #[inline(always)]
    pub fn plain(self, cx: Cx<'gc>) -> Option<Table<'gc>> {
        let table = self.0.as_table()?;
        match table.metatable() {
            Some(metatable) if !is_inert(cx, metatable) => None,
            _ => Some(table),
        }
    }
}

/// A class's metatable counts as inert: its `__index` is a table with no numbers among its keys.
#[inline(never)]
fn is_inert<'gc>(cx: Cx<'gc>, metatable: Table<'gc>) -> bool {
    let field = |metamethod| metatable.metamethod(cx, metamethod);
    let parent = field(Metamethod::Index);
    let adds_no_items =
        |parent: Table<'gc>| parent.metatable().is_none() && parent.has_only_names();
    field(Metamethod::NewIndex).is_nil()
        && field(Metamethod::Len).is_nil()
        && (parent.is_nil() || parent.as_table().is_some_and(adds_no_items))
}

/// Runs `sequel` on the result of `#` for the first argument, which [`length_in`] reads.
#[inline(always)]
pub fn with_length<'gc>(cx: Cx<'gc>, args: Args<'gc>, sequel: Sequel) -> Result<'gc, Step<'gc>> {
    match args.at(0).as_table().filter(|table| table.lacks(Metamethod::Len)) {
        Some(table) => sequel(cx, args, &[(table.raw_len() as u32).into()]),
        None => with_outcome(cx, args, cx.length(args.dialect(), args.at(0))?, sequel),
    }
}

/// The length that `#` gave as the first of `results`.
#[inline(always)]
pub fn length_in<'gc>(cx: Cx<'gc>, args: Args<'gc>, results: &[Value<'gc>]) -> Result<'gc, i64> {
    let length = nth(results, 0);
    let integer = i64::exact(length).or_else(|| i64::coerce(cx, args.dialect(), length));
    Ok(integer.ok_or_else(base::length_not_integer)?)
}

/// Reads `count` items of the first argument from index `first` on, and hands them to `sequel`.
pub fn with_items<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    (first, count): (i64, usize),
    sequel: Sequel,
) -> Result<'gc, Step<'gc>> {
    Gather { items: Vec::new(), first, count, is_reading: false, sequel }.run(cx, args)
}

#[derive(Trace)]
struct Gather<'gc> {
    items: Vec<Value<'gc>>,
    first: i64,
    count: usize,
    is_reading: bool,
    #[trace(skip)]
    sequel: Sequel,
}

impl<'gc> Job<'gc> for Gather<'gc> {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        if std::mem::replace(&mut self.is_reading, true) {
            cx.reserve(&mut self.items, 1)?;
            self.items.push(answer);
        }
        if self.items.len() == self.count {
            return (self.sequel)(cx, args, &std::mem::take(&mut self.items)).map(Progress::Done);
        }
        let index = cx.integer(self.first + self.items.len() as i64);
        Progress::after(cx.index(args.dialect(), args.at(0), index))
    }
}
