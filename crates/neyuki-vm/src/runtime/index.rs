//! `object[key]`, with `__index` and `__newindex`.

use neyuki_messages::{Dialect, runtime};

use super::{Metamethod, Outcome};
use crate::native::{Fault, Result};
use crate::{Buffer, Cx, Value};

/// The most links in a chain of `__index`, `__newindex` or `__call`.
pub(crate) const MAX_CHAIN: usize = 2000;

impl<'gc> Cx<'gc> {
    /// `object[key]`.
    #[inline]
    pub fn index(
        self,
        dialect: Dialect,
        mut object: Value<'gc>,
        key: Value<'gc>,
    ) -> Result<'gc, Outcome<'gc>> {
        for _ in 0..=MAX_CHAIN {
            let table = object.as_table();
            if let Some(table) = table {
                let value = table.get(self, key);
                if !value.is_nil() || table.lacks(Metamethod::Index) {
                    return Ok(Outcome::Value(value));
                }
            } else if let Some(buffer) = object.as_buffer().filter(|_| key.is_number()) {
                return Ok(Outcome::Value(buffer.bytes()[byte_index(buffer, key)?].into()));
            }
            match self.metamethod(dialect, object, Metamethod::Index) {
                handler if handler.is_function() => {
                    return Ok(Outcome::call(handler, [object, key]));
                }
                handler if !handler.is_nil() => object = handler,
                _ if table.is_some() => return Ok(Outcome::Value(Value::NIL)),
                _ => return Err(Fault::operand(runtime::not_indexable, object)),
            }
        }
        Err(runtime::index_loop().into())
    }

    /// `object[key] = value`.
    #[inline]
    pub fn assign(
        self,
        dialect: Dialect,
        object: Value<'gc>,
        key: Value<'gc>,
        value: Value<'gc>,
    ) -> Result<'gc, Outcome<'gc>> {
        self.assign_key(dialect, [object, key, value], false)
    }

    /// `is_spelled` says that the key is a constant of the program.
    #[inline]
    pub(crate) fn assign_key(
        self,
        dialect: Dialect,
        [mut object, key, value]: [Value<'gc>; 3],
        is_spelled: bool,
    ) -> Result<'gc, Outcome<'gc>> {
        for _ in 0..=MAX_CHAIN {
            let handler = if let Some(table) = object.as_table() {
                let is_plain = table.lacks(Metamethod::NewIndex)
                    || table.is_frozen()
                    || !table.get(self, key).is_nil();
                let handler = if is_plain {
                    Value::NIL
                } else {
                    self.metamethod(dialect, object, Metamethod::NewIndex)
                };
                if handler.is_nil() {
                    table.store(self, key, value, is_spelled)?;
                    return Ok(Outcome::Value(Value::NIL));
                }
                handler
            } else if let Some(buffer) = object.as_buffer().filter(|_| key.is_number()) {
                let (index, byte) = (byte_index(buffer, key)?, value.to_integer());
                buffer.bytes_mut()[index] =
                    byte.and_then(|it| it.try_into().ok()).ok_or_else(runtime::buffer_byte)?;
                return Ok(Outcome::Value(Value::NIL));
            } else {
                self.metamethod(dialect, object, Metamethod::NewIndex)
            };
            if handler.is_nil() {
                return Err(Fault::operand(runtime::not_assignable, object));
            } else if handler.is_function() {
                return Ok(Outcome::call(handler, [object, key, value]));
            }
            object = handler;
        }
        Err(runtime::newindex_loop().into())
    }
}

fn byte_index<'gc>(buffer: Buffer<'gc>, key: Value<'gc>) -> Result<'gc, usize> {
    let index = key.to_integer().and_then(|index| usize::try_from(index).ok());
    Ok(index.filter(|index| *index < buffer.bytes().len()).ok_or_else(runtime::buffer_index)?)
}
