//! Between lists, argument lists and text.

use neyuki_messages::base;
use neyuki_vm::native::{Args, Rest, Result, Step};
use neyuki_vm::{Cx, Dialect, MAX_VALUES, Str, Table, Trace, Value, native};

use super::list::{List, length_in, with_items, with_length};
use crate::job::{Job, Progress};

/// Returns a table of the values, with their number in the field `n`.
///
/// ```nyk
/// assert(table.pack("a", nil).n == 2)
/// ```
#[native(returns = "table")]
pub fn pack<'gc>(cx: Cx<'gc>, values: Rest<'gc>) -> Result<'gc, Table<'gc>> {
    let table = Table::from_items(cx, &values)?;
    table.set_field(cx, "n", values.len() as u32).map(|()| table)
}

/// Returns `t[i]` to `t[j]`, by default from 1 to `#t`.
///
/// ```nyk
/// local second, third = table.unpack({ "a", "b", "c" }, 2)
/// assert(second .. third == "bc")
/// ```
#[native(intrinsic = Unpack, returns = "...any", raises(base::unpack_too_long))]
pub fn unpack<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    t: List<'gc>,
    i: Option<i64>,
    j: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    lua_unpack(cx, args, Some(t.0), i, j)
}

/// Returns `list[i]` to `list[j]`, by default from 1 to `#list`.
///
/// ```lua
/// assert(select("#", table.unpack({}, 1, 3)) == 3)
/// ```
#[native(
    intrinsic = Unpack,
    name = "unpack",
    returns = "...any",
    raises(base::length_not_integer, base::unpack_too_long)
)]
pub fn lua_unpack<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _list: Option<Value<'gc>>,
    i: Option<i64>,
    j: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    match j {
        Some(last) => unpack_range(cx, args, i.unwrap_or(1), last),
        None => with_length(cx, args, |cx, args, results| {
            let first = args.optional(cx, 1, "i")?.unwrap_or(1);
            unpack_range(cx, args, first, length_in(cx, args, results)?)
        }),
    }
}

#[inline]
fn unpack_range<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    first: i64,
    last: i64,
) -> Result<'gc, Step<'gc>> {
    if first > last {
        return Ok(Step::NOTHING);
    } else if last.abs_diff(first) >= MAX_VALUES as u64 {
        return Err(base::unpack_too_long().into());
    }
    let count = last.abs_diff(first) as usize + 1;
    cx.spend(count / 8);
    match List(args.at(0)).plain(cx) {
        Some(table) if count <= 4 => {
            Ok(cx
                .return_values((0..count as i64).map(|offset| table.get_index(cx, first + offset))))
        }
        Some(table) => cx.return_with(|out| table.read_items(cx, first, count, out)),
        None => with_items(cx, args, (first, count), |cx, _, items| {
            Ok(cx.return_values(items.iter().copied()))
        }),
    }
}

/// Joins the strings and numbers `t[i]` to `t[j]`, by default from 1 to `#t`, with `sep` between
/// them. In Neyuki, a `j` beyond `#t` means `#t`.
///
/// ```nyk
/// assert(table.concat({ 1, "two", 3.5 }, ", ") == "1, two, 3.5")
/// ```
#[native(returns = "string", raises(base::length_not_integer, base::invalid_concat_item))]
pub fn concat<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _t: List<'gc>,
    _sep: Option<Str<'gc>>,
    _i: Option<i64>,
    _j: Option<i64>,
) -> Result<'gc, Step<'gc>> {
    with_length(cx, args, |cx, args, results| {
        let (dialect, length) = (args.dialect(), length_in(cx, args, results)?);
        let separator = args.optional(cx, 1, "sep")?.unwrap_or(cx.empty_string());
        let first = args.optional(cx, 2, "i")?.unwrap_or(1);
        let last = args.optional(cx, 3, "j")?.unwrap_or(length);
        let last = if dialect.is_lua() { last } else { last.min(length) };
        let joiner = Joiner { separator, last };
        match List(args.at(0)).plain(cx) {
            _ if first > last => Ok(Step::value(cx.empty_string())),
            Some(table) => joiner.join(cx, dialect, table, first).map(Step::value),
            None => {
                Join { joiner, text: Vec::new(), index: first, is_reading: false }.run(cx, args)
            }
        }
    })
}

#[derive(Clone, Copy, Trace)]
struct Joiner<'gc> {
    separator: Str<'gc>,
    last: i64,
}

impl<'gc> Joiner<'gc> {
    fn join(
        self,
        cx: Cx<'gc>,
        dialect: Dialect,
        table: Table<'gc>,
        first: i64,
    ) -> Result<'gc, Str<'gc>> {
        let separator = self.separator.as_bytes();
        cx.build_string(|text| {
            for index in first..self.last {
                write_item(cx, dialect, text, index, table.get_index(cx, index))?;
                if !separator.is_empty() {
                    cx.write_bytes(text, separator)?;
                }
            }
            write_item(cx, dialect, text, self.last, table.get_index(cx, self.last))?;
            cx.charge(self.last.abs_diff(first) as usize + text.len() / 64)
        })
    }
}

#[inline(always)]
fn write_item<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    text: &mut Vec<u8>,
    index: i64,
    item: Value<'gc>,
) -> Result<'gc, ()> {
    match item.as_string().is_some() || item.is_number() {
        true => cx.write_value(dialect, text, item),
        false => Err(base::invalid_concat_item(item.type_name(), index).into()),
    }
}

/// `concat` of a list with metamethods.
#[derive(Trace)]
struct Join<'gc> {
    joiner: Joiner<'gc>,
    #[trace(skip)]
    text: Vec<u8>,
    index: i64,
    is_reading: bool,
}

impl<'gc> Job<'gc> for Join<'gc> {
    fn advance(
        &mut self,
        cx: Cx<'gc>,
        args: Args<'gc>,
        answer: Value<'gc>,
    ) -> Result<'gc, Progress<'gc>> {
        if std::mem::replace(&mut self.is_reading, true) {
            write_item(cx, args.dialect(), &mut self.text, self.index, answer)?;
            if self.index == self.joiner.last {
                return Ok(Progress::Done(Step::value(cx.string(&self.text)?)));
            }
            cx.write_bytes(&mut self.text, &self.joiner.separator)?;
            self.index += 1;
        }
        Progress::after(cx.index(args.dialect(), args.at(0), cx.integer(self.index)))
    }
}
