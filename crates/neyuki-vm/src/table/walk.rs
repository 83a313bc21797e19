//! Walking a table in the order of its storage: items from 1, item 0, fields, then entries.

use neyuki_messages::runtime;

use crate::native::Result;
use crate::{Cx, Table, Value};

/// The keys and values of a table, in no promised order. Removing keys meanwhile is harmless.
pub struct Entries<'gc> {
    cx: Cx<'gc>,
    table: Table<'gc>,
    cursor: usize,
}

impl<'gc> Iterator for Entries<'gc> {
    type Item = (Value<'gc>, Value<'gc>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (position, key, value) = self.table.entry_from(self.cx, self.cursor)?;
        self.cursor = position + 1;
        Some((key, value))
    }
}

impl<'gc> Table<'gc> {
    /// Every key and value, in no promised order.
    pub fn entries(self, cx: Cx<'gc>) -> Entries<'gc> {
        self.entries_from(cx, 0)
    }

    #[inline(always)]
    pub(super) fn entries_from(self, cx: Cx<'gc>, cursor: usize) -> Entries<'gc> {
        Entries { cx, table: self, cursor }
    }

    /// Lua's `next`: the key and value that follow `key`, or the first for nil.
    pub fn next(
        self,
        cx: Cx<'gc>,
        key: Value<'gc>,
    ) -> Result<'gc, Option<(Value<'gc>, Value<'gc>)>> {
        let cursor = match key.is_nil() {
            true => 0,
            false => {
                self.position_of(cx, key.to_key(cx)).ok_or_else(runtime::invalid_next_key)? + 1
            }
        };
        Ok(self.entries_from(cx, cursor).next())
    }

    fn position_of(self, cx: Cx<'gc>, key: Value<'gc>) -> Option<usize> {
        let (index, items) = (key.unbiased() as usize, self.item_capacity());
        if index < items {
            Some(index.checked_sub(1).unwrap_or(items - 1))
        } else if let Some(name) = key.as_short_string().filter(|_| !self.shape().is_dictionary()) {
            Some(items + cx.shapes.slot_of(self.shape(), name)?)
        } else {
            Some(items + self.shape().field_count() + self.find(key.key_hash(cx), key)?.0)
        }
    }

    /// The first position from `cursor` on that holds a value, with its key and value.
    #[inline(always)]
    pub(crate) fn entry_from(
        self,
        cx: Cx<'gc>,
        cursor: usize,
    ) -> Option<(usize, Value<'gc>, Value<'gc>)> {
        let items = self.item_capacity();
        for position in cursor..items {
            let index = if position + 1 == items { 0 } else { position + 1 };
            if let Some(value) = self.item(index).filter(|value| !value.is_nil()) {
                return Some((position, Value::from(index as u32), value));
            }
        }
        let fields = self.shape().field_count();
        for slot in cursor.saturating_sub(items)..fields {
            if !self.field(slot).is_nil() {
                return Some((
                    items + slot,
                    cx.shapes.keys(self.shape())[slot].into(),
                    self.field(slot),
                ));
            }
        }
        (cursor.saturating_sub(items + fields)..self.entry_count()).find_map(|position| {
            let (key, value) = self.entry(position)?;
            Some((items + fields + position, key, value))
        })
    }
}
