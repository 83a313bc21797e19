//! Operations on many keys at once, which run over the array part directly where they can. None of
//! them runs a metamethod.

use std::ops::RangeInclusive;

use crate::native::Result;
use crate::{Cx, Table, Value};

impl<'gc> Table<'gc> {
    /// A table whose items 1 to `count` are `value`.
    pub fn filled(cx: Cx<'gc>, count: usize, value: Value<'gc>) -> Result<'gc, Self> {
        let table = Self::with_capacity(cx, count, 0)?;
        if count > 0 && !value.is_nil() {
            cx.spend(count / 8);
            table.barrier(cx, value);
            table.items()[1..=count].iter().for_each(|slot| slot.set(value));
            table.store_border(count as u32);
        }
        Ok(table)
    }

    /// Appends the values of the `count` integer keys from `first` on to `out`.
    #[inline]
    pub fn read_items(
        self,
        cx: Cx<'gc>,
        first: i64,
        count: usize,
        out: &mut Vec<Value<'gc>>,
    ) -> Result<'gc, ()> {
        cx.reserve(out, count)?;
        match self.items().get(first as usize..).and_then(|items| items.get(..count)) {
            Some(items) => out.extend(items.iter().map(|slot| slot.get())),
            None => out.extend((0..count as i64).map(|offset| self.get_index(cx, first + offset))),
        }
        Ok(())
    }

    /// Copies the items in `range` to `target` from index `to` on, and returns true. If that is
    /// not a plain copy between array parts which leaves no hole at its end, does nothing.
    pub fn copy_items(
        self,
        cx: Cx<'gc>,
        range: RangeInclusive<usize>,
        target: Self,
        to: usize,
    ) -> Result<'gc, bool> {
        let (first, last) = range.clone().into_inner();
        let has_hole = |items: &[std::cell::Cell<Value>]| items.iter().any(|it| it.get().is_nil());
        if !(1..=target.raw_len() + 1).contains(&to) || self.items().get(range).is_none_or(has_hole)
        {
            return Ok(false);
        }
        let end = to + (last - first);
        target.check_writable()?;
        target.drop_order();
        if end >= target.item_capacity() {
            target.grow_items(cx, (end + 1).max(target.item_capacity() / 2 * 3))?;
        }
        cx.spend((last - first) / 8);
        if self == target {
            self.shift_items(cx, first..last + 1, to);
        } else {
            for (from, to) in self.items()[first..=last].iter().zip(&target.items()[to..]) {
                target.barrier(cx, from.get());
                to.set(from.get());
            }
        }
        target.store_border(end.max(target.raw_len()) as u32);
        target.raise_border(cx).map(|()| true)
    }

    /// The first index from `start` to `#t` whose item is raw-equal to `value`.
    pub fn find_item(self, cx: Cx<'gc>, start: usize, value: Value<'gc>) -> Option<usize> {
        cx.spend(self.raw_len().saturating_sub(start) / 8);
        let Some(items) = self.items().get(start..=self.raw_len()) else {
            return (start..=self.raw_len()).find(|it| self.get(cx, *it as u32).raw_equals(value));
        };
        // A small integer has one other form, as a float.
        let twin = value.as_small_integer().map_or(value, |integer| (integer as f64).into());
        let mut items = items.iter().map(|slot| slot.get());
        let offset = match value.is_identified_by_bits() && !value.is(0.into()) {
            true => items.position(|item| item.is(value) || item.is(twin)),
            false => items.position(|item| item.raw_equals(value)),
        };
        offset.map(|offset| start + offset)
    }

    /// Visits the keys outside 1 to `#t`, and their values, in Neyuki's order.
    pub fn visit_other_entries(
        self,
        cx: Cx<'gc>,
        mut visit: impl FnMut(Value<'gc>, Value<'gc>),
    ) -> Result<'gc, ()> {
        if let Some((order, first)) = self.order_for_loop(cx)? {
            let rest = |(position, ..): &(usize, _, _)| order.entry_from(cx, self, position + 1);
            for (_, key, value) in std::iter::successors(Some(first), rest) {
                cx.spend(1);
                visit(key, value);
            }
        }
        Ok(())
    }

    /// How many keys have a value.
    pub fn count_keys(self, cx: Cx<'gc>) -> usize {
        cx.spend((self.item_capacity() + self.entry_count()) / 8);
        let fields = (0..self.shape().field_count()).filter(|slot| !self.field(*slot).is_nil());
        let entries = (0..self.entry_count()).filter_map(|position| self.entry(position));
        self.items().iter().filter(|it| !it.get().is_nil()).count()
            + fields.count()
            + entries.count()
    }

    /// Whether the table certainly has no integer key.
    #[inline]
    pub fn has_only_names(self) -> bool {
        self.item_capacity() == 0 && self.entry_count() == 0
    }
}
