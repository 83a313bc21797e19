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
            table.fill_items(cx, 1..count + 1, value);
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
        if !self.try_read_items(first as usize..(first as usize).saturating_add(count), out) {
            out.extend((0..count as i64).map(|offset| self.get_index(cx, first + offset)));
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
        if !(1..=target.raw_len() + 1).contains(&to) || !self.has_all_items(range) {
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
            self.store_items_in(cx, first..last + 1, target, to);
        }
        target.store_border(end.max(target.raw_len()) as u32);
        target.raise_border(cx).map(|()| true)
    }

    /// The first index from `start` to `#t` whose item is raw-equal to `value`.
    pub fn find_item(self, cx: Cx<'gc>, start: usize, value: Value<'gc>) -> Option<usize> {
        cx.spend(self.raw_len().saturating_sub(start) / 8);
        let mut indices = start..self.raw_len() + 1;
        if start < indices.end && indices.end <= self.item_capacity() {
            return self.search_items(indices, value);
        }
        indices.find(|index| self.get(cx, *index as u32).raw_equals(value))
    }

    /// Visits the keys outside 1 to `#t`, and their values, in Neyuki's order.
    pub fn visit_other_entries(
        self,
        cx: Cx<'gc>,
        mut visit: impl FnMut(Value<'gc>, Value<'gc>),
    ) -> Result<'gc, ()> {
        if let Some((list, start)) = self.keys_for_loop(cx)? {
            let rest = |(position, ..): &(usize, _, _)| self.listed_from(cx, list, position + 1);
            for (_, key, value) in std::iter::successors(self.listed_from(cx, list, start), rest) {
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
        self.count_items() + fields.count() + entries.count()
    }

    /// Whether the table certainly has no integer key.
    #[inline]
    pub fn has_only_names(self) -> bool {
        self.item_capacity() == 0 && self.entry_count() == 0
    }
}
