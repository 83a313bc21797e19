//! The border, and operations on the items 1 to `#t` as a whole.

use crate::heap::{TableFlags as Flags, TableLayout};
use crate::native::Result;
use crate::{Cx, Table, Value};

impl<'gc> Table<'gc> {
    /// A table of `items`, as a constructor makes it: holes before the last item count in `#t`.
    #[inline]
    pub fn from_items(cx: Cx<'gc>, items: &[Value<'gc>]) -> Result<'gc, Self> {
        if (1..=TableLayout::MAX_INLINE_ITEMS).contains(&items.len()) {
            return Ok(Self::with_inline_items(cx, items, 0));
        }
        let table = Self::new(cx);
        table.set_items(cx, 1, items)?;
        Ok(table)
    }

    /// Stores `items` from index `first` on, as a constructor does, without `__newindex`.
    pub fn set_items(self, cx: Cx<'gc>, first: usize, items: &[Value<'gc>]) -> Result<'gc, ()> {
        self.check_writable()?;
        if items.is_empty() {
            return Ok(());
        }
        self.drop_order();
        let end = first.saturating_add(items.len());
        if end > self.item_capacity() {
            self.grow_items(cx, end.max(self.item_capacity() / 2 * 3))?;
        }
        items.iter().zip(first..).for_each(|(item, index)| self.store_item(cx, index, *item));
        if let Some(last) = items.iter().rposition(|item| !item.is_nil()) {
            self.store_border((first + last).max(self.raw_len()) as u32);
        }
        self.lower_border(cx);
        self.raise_border(cx)
    }

    /// Stores `value` at `#t + 1`, without `__newindex`.
    #[inline]
    pub fn push(self, cx: Cx<'gc>, value: impl Into<Value<'gc>>) -> Result<'gc, ()> {
        let (value, index) = (value.into(), self.raw_len() + 1);
        if self.can_append(index)
            && !value.is_nil()
            && !self.has_flag(Flags::FROZEN | Flags::ORDERED)
        {
            self.store_item(cx, index, value);
            self.store_border(index as u32);
            return Ok(());
        }
        self.set_index(cx, index as i64, value)
    }

    /// Whether storing at `index` moves the border there and no further, within the array part.
    #[inline(always)]
    pub(crate) fn can_append(self, index: usize) -> bool {
        index == self.raw_len() + 1
            && match self.item(index + 1) {
                Some(next) => next.is_nil(),
                None => index < self.item_capacity() && !self.may_have_hashed_indices(),
            }
    }

    /// Moves the items from `position` on up by one and stores `value` there, without metamethods.
    /// `position` is from 1 to `#t + 1`.
    pub fn insert_item(self, cx: Cx<'gc>, position: usize, value: Value<'gc>) -> Result<'gc, ()> {
        let length = self.raw_len();
        if position <= length {
            self.push(cx, self.get_index(cx, length as i64))?;
            self.move_items(cx, position..length, position + 1)?;
        }
        self.set_index(cx, position as i64, value)
    }

    /// Takes out the item at `position`, from 1 to `#t`, and closes the gap, without metamethods.
    #[inline(always)]
    pub fn remove_item(self, cx: Cx<'gc>, position: usize) -> Result<'gc, Value<'gc>> {
        let (removed, length) = (self.get_index(cx, position as i64), self.raw_len());
        if position < length {
            self.move_items(cx, position + 1..length + 1, position)?;
        }
        if length < self.item_capacity() && !self.has_flag(Flags::FROZEN | Flags::ORDERED) {
            self.store_item(cx, length, Value::NIL);
            self.store_border(length as u32 - 1);
            if self.item(length - 1).is_some_and(Value::is_nil) && length > 1 {
                self.lower_border(cx);
            }
        } else {
            self.set_index(cx, length as i64, Value::NIL)?;
        }
        Ok(removed)
    }

    /// Shifts items that lie within the border by one place, leaving the last item not nil.
    #[inline(always)]
    fn move_items(self, cx: Cx<'gc>, from: std::ops::Range<usize>, to: usize) -> Result<'gc, ()> {
        self.check_writable()?;
        cx.spend(from.len() / 64);
        if self.raw_len() < self.item_capacity() {
            self.drop_order();
            self.shift_items(cx, from, to);
            return Ok(());
        }
        self.move_hashed_items(cx, from, to)
    }

    #[cold]
    fn move_hashed_items(
        self,
        cx: Cx<'gc>,
        from: std::ops::Range<usize>,
        to: usize,
    ) -> Result<'gc, ()> {
        let copy = |index: usize| {
            self.set_index(cx, (index + to - from.start) as i64, self.get_index(cx, index as i64))
        };
        if to < from.start {
            from.clone().try_for_each(copy)
        } else {
            from.clone().rev().try_for_each(copy)
        }
    }

    /// Moves the border over the items that follow it.
    #[inline]
    pub(super) fn raise_border(self, cx: Cx<'gc>) -> Result<'gc, ()> {
        let mut border = self.raw_len() as u32;
        while border < u32::MAX && !self.get(cx, border + 1).is_nil() {
            border += 1;
        }
        if self.item_capacity() == 0 {
            self.grow_items(cx, 1)?;
        }
        self.store_border(border);
        Ok(())
    }

    /// Moves the border back to an item that is not nil. This allocates nothing.
    pub(crate) fn lower_border(self, cx: Cx<'gc>) {
        let mut border = self.raw_len();
        if border >= self.item_capacity() && border > 0 {
            let hashed =
                self.nearest_hashed_index(cx, (self.item_capacity()..=border).rev(), usize::max);
            border = hashed.unwrap_or(self.item_capacity() - 1);
        }
        while border > 0 && self.item(border).is_some_and(Value::is_nil) {
            border -= 1;
        }
        if border != self.raw_len() {
            self.store_border(border as u32);
        }
    }

    /// The first index from `start` up to the border that holds an item, and the item.
    #[inline]
    pub(crate) fn next_item(self, cx: Cx<'gc>, start: usize) -> Option<(usize, Value<'gc>)> {
        let mut index = start;
        while index <= self.raw_len() {
            match self.item(index) {
                Some(item) if item.is_nil() => index += 1,
                Some(item) => return Some((index, item)),
                None => {
                    let index =
                        self.nearest_hashed_index(cx, index..=self.raw_len(), usize::min)?;
                    return Some((index, self.get(cx, index as u32)));
                }
            }
        }
        None
    }

    /// The first of the consecutive `indices` that the hash part holds, which `nearer` picks of
    /// two. Crossing a gap costs no more than a pass over the entries.
    #[cold]
    fn nearest_hashed_index(
        self,
        cx: Cx<'gc>,
        indices: impl DoubleEndedIterator<Item = usize> + Clone,
        nearer: fn(usize, usize) -> usize,
    ) -> Option<usize> {
        let is_present = |index: &usize| !self.get_identical(cx, (*index as u32).into()).is_nil();
        indices.clone().take(self.entry_count()).find(is_present).or_else(|| {
            let (first, last) = (indices.clone().next()?, indices.clone().next_back()?);
            let keys = (0..self.entry_count()).filter_map(|position| self.entry(position));
            let range = first.min(last)..=first.max(last);
            keys.map(|(key, _)| key.unbiased() as usize)
                .filter(|it| range.contains(it))
                .reduce(nearer)
        })
    }
}
