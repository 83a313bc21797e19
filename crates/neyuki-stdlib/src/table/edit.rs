//! Inserting, removing and moving items.

use neyuki_messages::base;
use neyuki_vm::native::{Args, Fault, Rest, Result, Step};
use neyuki_vm::{Cx, Trace, Value, native};

use super::list::{List, length_in, with_length};
use crate::job::{Job, Progress};

/// `insert(t, v)` appends `v`. `insert(t, pos, v)` puts it at `pos`, and moves the items from
/// there on up by one.
///
/// ```nyk
/// local t = { "b" }
/// table.insert(t, "c")
/// table.insert(t, 1, "a")
/// assert(table.concat(t) == "abc")
/// ```
#[native(intrinsic = Insert, raises(base::length_not_integer, base::insert_arguments, base::position_out_of_bounds))]
pub fn insert<'gc>(cx: Cx<'gc>, _t: List<'gc>, values: Rest<'gc>) -> Result<'gc, Step<'gc>> {
    with_length(cx, values.args, |cx, args, results| {
        let end = length_in(cx, args, results)?.wrapping_add(1);
        let (position, value) = match args.len() {
            2 => (end, args.at(1)),
            count if count == 3 || count > 3 && !args.dialect().is_lua() => {
                (position_up_to(args.check(cx, 1, "pos")?, end)?, args.at(2))
            }
            _ => return Err(base::insert_arguments().into()),
        };
        let list = args.at(0);
        if let Some(table) = List(list).plain(cx).filter(|it| it.raw_len() as i64 + 1 == end) {
            return table.insert_item(cx, position as usize, value).map(|()| Step::NOTHING);
        }
        let count = if end > position { end.wrapping_sub(position) as u64 } else { 0 };
        let shift = Transfer::new([list; 2], position, position.wrapping_add(1), count);
        Transfer { last_store: Some((position, value)), ..shift }.run(cx, args)
    })
}

/// Removes and returns the item at `pos`, by default the last, and closes the gap.
///
/// ```nyk
/// local t = { "a", "b", "c" }
/// assert(table.remove(t, 1) == "a" and table.remove(t) == "c" and #t == 1)
/// ```
#[native(intrinsic = Remove, returns = "any", raises(base::length_not_integer, base::position_out_of_bounds))]
pub fn remove<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    t: List<'gc>,
    pos: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    if let Some(table) = t.plain(cx)
        && let position = pos.map_or(table.raw_len(), |position| position as usize)
        && (1..=table.raw_len()).contains(&position)
    {
        return table.remove_item(cx, position).map(Step::value);
    }
    remove_anywhere(cx, args)
}

#[inline(never)]
fn remove_anywhere<'gc>(cx: Cx<'gc>, args: Args<'gc>) -> Result<'gc, Step<'gc>> {
    with_length(cx, args, |cx, args, results| {
        let (list, length) = (args.at(0), length_in(cx, args, results)?);
        let position = match args.optional(cx, 1, "pos")? {
            Some(position) if position != length => {
                position_up_to(position, length.wrapping_add(1))?
            }
            _ => length,
        };
        let count = if length > position { length.wrapping_sub(position) as u64 } else { 0 };
        let shift = Transfer::new([list; 2], position.wrapping_add(1), position, count);
        let last_store = Some((position.max(length), Value::NIL));
        Transfer { stage: Stage::TakeResult, last_store, ..shift }.run(cx, args)
    })
}

#[inline(always)]
fn position_up_to<'gc>(position: i64, end: i64) -> Result<'gc, i64> {
    match (position as u64).wrapping_sub(1) < end as u64 {
        true => Ok(position),
        false => Err(Fault::argument(1, base::position_out_of_bounds())),
    }
}

/// Copies `src[first]` to `src[last]` into `dst`, by default `src`, from index `to` on, and
/// returns `dst`. The ranges may overlap.
///
/// ```nyk
/// assert(table.concat(table.move({ 1, 2, 3 }, 1, 2, 2)) == "112")
/// ```
#[native(returns = "table", raises(base::move_too_long, base::move_wraps))]
pub fn r#move<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    src: List<'gc>,
    first: i64,
    last: i64,
    to: i64,
    dst: Option<List<'gc>>,
) -> Result<'gc, Step<'gc>> {
    let dst = dst.unwrap_or(src);
    if last < first {
        return Ok(Step::value(dst.0));
    }
    let count = last.checked_sub(first).and_then(|span| span.checked_add(1));
    let count = count.ok_or_else(|| Fault::argument(2, base::move_too_long()))?;
    to.checked_add(count - 1).ok_or_else(|| Fault::argument(3, base::move_wraps()))?;
    if let (Some(source), Some(target)) = (src.plain(cx), dst.plain(cx))
        && let (Ok(first), Ok(last), Ok(to)) = (first.try_into(), last.try_into(), to.try_into())
        && source.copy_items(cx, first..=last, target, to)?
    {
        return Ok(Step::value(target));
    }
    let transfer = Transfer::new([src.0, dst.0], first, to, count as u64);
    Transfer { result: Some(dst.0), ..transfer }.run(cx, args)
}

/// Copies a range item by item, with metamethods.
#[derive(Trace)]
struct Transfer<'gc> {
    lists: [Value<'gc>; 2],
    /// The next index to read, and the next to write.
    from: i64,
    to: i64,
    /// 1, or -1 where going up would overwrite items that are still to be read.
    direction: i64,
    remaining: u64,
    #[trace(skip)]
    stage: Stage,
    /// An index and a value to store after the copy.
    last_store: Option<(i64, Value<'gc>)>,
    result: Option<Value<'gc>>,
}

#[derive(Clone, Copy)]
enum Stage {
    /// Reads the item that the first write will replace, as the result.
    TakeResult,
    KeepResult,
    Read,
    Write,
}

impl<'gc> Transfer<'gc> {
    fn new(lists: [Value<'gc>; 2], from: i64, to: i64, count: u64) -> Self {
        let overlaps = lists[0].is(lists[1]) && to > from && to.abs_diff(from) < count.max(2);
        let (offset, direction) = if overlaps { (count.wrapping_sub(1), -1) } else { (0, 1) };
        Self {
            lists,
            from: from.wrapping_add_unsigned(offset),
            to: to.wrapping_add_unsigned(offset),
            direction,
            remaining: count,
            stage: Stage::Read,
            last_store: None,
            result: None,
        }
    }
}

impl<'gc> Job<'gc> for Transfer<'gc> {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        let (dialect, [source, target]) = (args.dialect(), self.lists);
        let read = |index| Progress::after(cx.index(dialect, source, cx.integer(index)));
        let write =
            |index, item| Progress::after(cx.assign(dialect, target, cx.integer(index), item));
        match std::mem::replace(&mut self.stage, Stage::Read) {
            Stage::TakeResult => {
                self.stage = Stage::KeepResult;
                return read(self.to);
            }
            Stage::KeepResult => self.result = Some(answer),
            Stage::Write => {
                let index = self.to;
                self.from = self.from.wrapping_add(self.direction);
                self.to = self.to.wrapping_add(self.direction);
                self.remaining -= 1;
                return write(index, answer);
            }
            Stage::Read => {}
        }
        if self.remaining > 0 {
            self.stage = Stage::Write;
            return read(self.from);
        }
        match self.last_store.take() {
            Some((index, item)) => write(index, item),
            None => Ok(Progress::Done(self.result.map_or(Step::NOTHING, Step::value))),
        }
    }
}
