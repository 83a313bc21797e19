//! `table.sort`. It sorts a copy of the items and stores them only at the end, so a comparator
//! that raises, or looks at the table, finds it whole.

use std::cmp::Ordering;

use neyuki_compiler::bytecode::Comparison;
use neyuki_messages::base;
use neyuki_vm::native::{Args, Argument, Continuation, Fault, Function, Result, Step};
use neyuki_vm::{Cx, Gc, MAX_TABLE_ENTRIES, Trace, Value, native};

use super::list::{List, length_in, with_items, with_length};
use super::merge::{MergeSort, Question};
use crate::job::{Job, Progress, nth};

/// The most items that are sorted without a look at the fuel and the interrupt.
const UNINTERRUPTED: usize = 1 << 20;

/// Sorts `t[1]` to `t[#t]` in place. `before(a, b)` tells whether `a` belongs before `b`, and is
/// `<` by default. Items that neither belongs before the other keep their order.
///
/// ```nyk
/// local words = { "pear", "fig", "plum" }
/// table.sort(words, function(a, b) return #a < #b end)
/// assert(table.concat(words, " ") == "fig pear plum")
/// ```
#[native(raises(
    base::length_not_integer,
    base::sort_too_long,
    base::cannot_compare,
    base::invalid_order
))]
pub fn sort<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    t: List<'gc>,
    _before: Option<Function<'gc>>,
) -> Result<'gc, Step<'gc>> {
    t.0.as_table().map_or(Ok(()), |table| table.check_writable())?;
    with_length(cx, args, |cx, args, results| {
        let count = match length_in(cx, args, results)? {
            ..=1 => return Ok(Step::NOTHING),
            count if count <= MAX_TABLE_ENTRIES as i64 => count as usize,
            _ => return Err(Fault::argument(0, base::sort_too_long())),
        };
        let Some(table) = List(args.at(0)).plain(cx) else {
            return with_items(cx, args, (1, count), |cx, args, items| {
                sort_items(cx, args, items.to_vec())
            });
        };
        let mut items = Vec::new();
        table.read_items(cx, 1, count, &mut items)?;
        sort_items(cx, args, items)
    })
}

fn sort_items<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    mut items: Vec<Value<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let before = args.at(1);
    if before.is_nil() && sort_directly(cx, &mut items)? {
        return store(cx, args, items);
    }
    let (sort, question) = MergeSort::new(items.len() as u32);
    let size = items.len() * (size_of::<Value>() + 2 * size_of::<u32>());
    let sorting = Sorting { items: Gc::new(cx.mutation(), items), sort, question, asked: 0 };
    sorting.items.set_external_size(cx.mutation(), size);
    match sorting.operands().filter(|_| !before.is_nil()) {
        Some(operands) => Ok(cx.call_then(before, &operands, sorting)),
        None => sorting.run(cx, args),
    }
}

/// Sorts items that are all strings, or all numbers that a float can order. Returns whether it did.
fn sort_directly<'gc>(cx: Cx<'gc>, items: &mut Vec<Value<'gc>>) -> Result<'gc, bool> {
    if items.iter().all(|item| item.as_small_integer().is_some()) {
        // Small integers order as their bits do.
        sort_in_parts(cx, items, &|a, b| a.to_bits().cmp(&b.to_bits()))?;
        return Ok(true);
    }
    let are_strings = items[0].as_string().is_some();
    let rank = if are_strings { rank_string } else { rank_number };
    let mut ranked = Vec::new();
    cx.reserve(&mut ranked, items.len())?;
    ranked.extend(items.iter().zip(0..).map_while(|(item, index)| Some((rank(*item)?, index))));
    if ranked.len() < items.len() {
        return Ok(false);
    }
    let bytes = |index: usize| items[index].as_string().map(|text| text.as_bytes());
    match are_strings {
        true => sort_in_parts(cx, &mut ranked, &|a, b| {
            a.0.cmp(&b.0).then_with(|| bytes(a.1).cmp(&bytes(b.1)))
        })?,
        false => sort_in_parts(cx, &mut ranked, &|a, b| a.cmp(b))?,
    }
    *items = ranked.into_iter().map(|(_, index)| items[index]).collect();
    Ok(true)
}

/// The first eight bytes, which order as the strings do unless they are equal.
fn rank_string(item: Value) -> Option<u64> {
    let text = item.as_string()?;
    let padded = || std::array::from_fn(|index| text.get(index).copied().unwrap_or(0));
    Some(u64::from_be_bytes(text.first_chunk().copied().unwrap_or_else(padded)))
}

/// Bits that order as the numbers do, with both zeros alike.
fn rank_number(item: Value) -> Option<u64> {
    let bits = (f64::exact(item).filter(|float| !float.is_nan())? + 0.0).to_bits();
    Some(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 })
}

fn sort_in_parts<'gc, T>(
    cx: Cx<'gc>,
    items: &mut [T],
    compare: &impl Fn(&T, &T) -> Ordering,
) -> Result<'gc, ()> {
    cx.charge(items.len())?;
    if items.len() <= UNINTERRUPTED {
        items.sort_unstable_by(compare);
        return Ok(());
    }
    let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, compare);
    sort_in_parts(cx, lower, compare)?;
    sort_in_parts(cx, upper, compare)
}

/// A sort by comparisons: as a [`Continuation`] it asks the comparator, and as a [`Job`] `<`.
#[derive(Trace)]
struct Sorting<'gc> {
    /// Apart from the rest, so that the collector need not trace it again after each answer.
    items: Gc<'gc, Vec<Value<'gc>>>,
    #[trace(skip)]
    sort: MergeSort,
    #[trace(skip)]
    question: Option<Question>,
    asked: usize,
}

impl<'gc> Sorting<'gc> {
    #[inline(always)]
    fn operands(&self) -> Option<[Value<'gc>; 2]> {
        let [a, b] = self.question?.indices();
        Some([self.items[a], self.items[b]])
    }

    fn arranged(&self, order: &[u32]) -> Vec<Value<'gc>> {
        order.iter().map(|index| self.items[*index as usize]).collect()
    }

    /// Lua notices a comparator that says yes to everything. Here such a one reverses the list, so
    /// in that case it is asked whether the old first item also belongs before the old last.
    #[cold]
    fn finish(&mut self, cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
        let order = self.sort.take_order();
        let (sorted, count) = (self.arranged(&order), order.len());
        let was_reversed = self.asked + 1 == count && order[0] as usize + 1 == count;
        if args.dialect().is_lua() && was_reversed && count > 3 {
            return Ok(cx.call_then(args.at(1), &[sorted[count - 1], sorted[0]], Recheck(sorted)));
        }
        store(cx, args, sorted)
    }
}

impl<'gc> Continuation<'gc> for Sorting<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        self.asked += 1;
        self.question = self.sort.answer(nth(results, 0).is_truthy());
        match self.operands() {
            Some(operands) => Ok(cx.call_again(args.at(1), &operands)),
            None => self.finish(cx, args),
        }
    }
}

impl<'gc> Job<'gc> for Sorting<'gc> {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        if self.asked > 0 {
            self.question = self.sort.answer(answer.is_truthy());
        }
        self.asked += 1;
        let Some([a, b]) = self.operands() else {
            let order = self.sort.take_order();
            return store(cx, args, self.arranged(&order)).map(Progress::Done);
        };
        match cx.compare(args.dialect(), Comparison::Less, a, b) {
            Err(_) if !args.dialect().is_lua() => {
                Err(base::cannot_compare(a.type_name(), b.type_name()).into())
            }
            comparison => Progress::after(comparison),
        }
    }
}

#[derive(Trace)]
struct Recheck<'gc>(Vec<Value<'gc>>);

impl<'gc> Continuation<'gc> for Recheck<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        match nth(results, 0).is_truthy() {
            true => Err(base::invalid_order().into()),
            false => store(cx, args, std::mem::take(&mut self.0)),
        }
    }
}

fn store<'gc>(cx: Cx<'gc>, args: Args<'gc>, items: Vec<Value<'gc>>) -> Result<'gc, Step<'gc>> {
    match List(args.at(0)).plain(cx) {
        Some(table) => table.set_items(cx, 1, &items).map(|()| Step::NOTHING),
        None => Scatter { items, stored: 0 }.run(cx, args),
    }
}

/// Stores the sorted items in a list with metamethods.
#[derive(Trace)]
struct Scatter<'gc> {
    items: Vec<Value<'gc>>,
    stored: u32,
}

impl<'gc> Job<'gc> for Scatter<'gc> {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        _: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        let Some(&item) = self.items.get(self.stored as usize) else {
            return Ok(Progress::Done(Step::NOTHING));
        };
        self.stored += 1;
        Progress::after(cx.assign(args.dialect(), args.at(0), self.stored.into(), item))
    }
}
