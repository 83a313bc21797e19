//! Reads Rust values out of a script's.

use std::cell::{Cell, OnceCell};
use std::ops::RangeInclusive;

use neyuki_messages::{Dialect, host};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::deeper;
use crate::host::convert::{integer, wrong_type};
use crate::host::{Raw, Result};
use crate::{Cx, Entries, Error, Table};

/// The words that any conversion may copy.
const FREE_WORDS: usize = 1 << 20;

pub(super) fn read<'gc, T: DeserializeOwned>(cx: Cx<'gc>, value: Raw<'gc>) -> Result<T> {
    let source = Source { cx, copied_words: Cell::new(0), heap_bytes: OnceCell::new() };
    T::deserialize(Reader { source: &source, value, depth: 0 })
}

struct Source<'gc> {
    cx: Cx<'gc>,
    copied_words: Cell<usize>,
    heap_bytes: OnceCell<usize>,
}

impl Source<'_> {
    /// A few tables that each mention the next twice stand for an enormous tree, so a copy may be
    /// only about eight times as big as the whole heap.
    #[inline]
    fn charge(&self, words: usize) -> Result<()> {
        self.copied_words.update(|copied| copied.saturating_add(words));
        match self.copied_words.get().checked_sub(FREE_WORDS) {
            Some(excess) if excess > *self.heap_bytes.get_or_init(|| self.cx.used_memory()) => {
                Err(Error::Conversion(host::too_repetitive()))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a, 'gc> {
    source: &'a Source<'gc>,
    value: Raw<'gc>,
    depth: usize,
}

impl<'a, 'gc> Reader<'a, 'gc> {
    /// The table, and a reader for what it holds.
    #[inline]
    fn open(self) -> Result<(Table<'gc>, Self)> {
        Ok((crate::host::Table::check(self.value)?, Self { depth: deeper(self.depth)?, ..self }))
    }

    /// Reads `value`, which stands at `key`.
    #[inline]
    fn child<T>(
        self,
        key: Raw<'gc>,
        value: Raw<'gc>,
        read: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        self.source.charge(1)?;
        read(Self { value, ..self }).map_err(|error| self.locate(key, error))
    }

    #[cold]
    fn locate(self, key: Raw<'gc>, error: Error) -> Error {
        /// Keys deeper than this are left out of a message.
        const SHOWN_DEPTH: usize = 8;
        match (error, self.source.cx.raw_tostring(Dialect::Neyuki, key)) {
            (Error::Conversion(problem), Ok(key)) if self.depth <= SHOWN_DEPTH => {
                Error::Conversion(host::in_field(key.to_text(), problem))
            }
            (error, _) => error,
        }
    }

    /// The greatest key and the number of keys, if all are positive integers.
    fn extent(self, table: Table<'gc>) -> Option<(i64, i64)> {
        table.entries(self.source.cx).try_fold((0, 0), |(greatest, count), (key, _)| {
            Some((key.as_small_integer().filter(|key| *key > 0)?.max(greatest), count + 1))
        })
    }

    /// Reads a list of at least `minimum` items, in which a hole is nil.
    fn list<'de, V: Visitor<'de>>(self, minimum: usize, visitor: V) -> Result<V::Value> {
        let (table, inner) = self.open()?;
        let (length, _) = self.extent(table).ok_or_else(|| wrong_type("list", self.value))?;
        let mut items = Items { inner, table, indices: 1..=length.max(minimum as i64) };
        let list = visitor.visit_seq(&mut items)?;
        match items.indices.is_empty() {
            true => Ok(list),
            false => Err(de::Error::invalid_length(length as usize, &"fewer items")),
        }
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(integer(self.value)?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.value;
        if let Some(string) = value.as_string() {
            self.source.charge(string.len() / 8)?;
            match str::from_utf8(&string) {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(&string),
            }
        } else if let Some(table) = value.as_table() {
            match self.extent(table) {
                Some((length @ 1.., count)) if length == count => self.list(0, visitor),
                _ => self.deserialize_map(visitor),
            }
        } else if let Some(integer) = value.as_integer() {
            visitor.visit_i64(integer)
        } else if let Some(float) = value.as_float() {
            visitor.visit_f64(float)
        } else if value.is_integer() {
            match integer(value) {
                Ok(unsigned) => visitor.visit_u64(unsigned),
                Err(_) => self.deserialize_i128(visitor),
            }
        } else if let Some(flag) = value.as_bool() {
            visitor.visit_bool(flag)
        } else if let Some(buffer) = value.as_buffer() {
            self.source.charge(buffer.bytes().len() / 8)?;
            visitor.visit_bytes(&buffer.bytes())
        } else if value.is_nil() {
            visitor.visit_unit()
        } else {
            Err(de::Error::invalid_type(de::Unexpected::Other(value.type_name()), &visitor))
        }
    }

    integers! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_i128 visit_i128,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32,
        deserialize_u64 visit_u64, deserialize_u128 visit_u128,
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct identifier
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nil() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.list(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.list(length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.list(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (table, inner) = self.open()?;
        visitor.visit_map(Fields {
            inner,
            entries: table.entries(self.source.cx),
            entry: Default::default(),
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.value.as_table().is_none() {
            return visitor.visit_enum(Variant {
                inner: self,
                name: self.value,
                content: Raw::NIL,
            });
        }
        let (table, inner) = self.open()?;
        let mut entries = table.entries(self.source.cx);
        match (entries.next(), entries.next()) {
            (Some((name, content)), None) => visitor.visit_enum(Variant { inner, name, content }),
            _ => Err(wrong_type("a variant's name, or a table with it as the one key", self.value)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}

struct Items<'a, 'gc> {
    inner: Reader<'a, 'gc>,
    table: Table<'gc>,
    indices: RangeInclusive<i64>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let (Some(index), cx) = (self.indices.next(), self.inner.source.cx) else {
            return Ok(None);
        };
        let item = self.table.get_index(cx, index);
        self.inner.child(cx.integer(index), item, |item| seed.deserialize(item)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        self.indices.size_hint().1
    }
}

struct Fields<'a, 'gc> {
    inner: Reader<'a, 'gc>,
    entries: Entries<'gc>,
    /// The entry whose key has been read.
    entry: (Raw<'gc>, Raw<'gc>),
}

impl<'de> de::MapAccess<'de> for Fields<'_, '_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some(entry) = self.entries.next() else { return Ok(None) };
        self.entry = entry;
        seed.deserialize(Reader { value: entry.0, ..self.inner }).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.inner.child(self.entry.0, self.entry.1, |value| seed.deserialize(value))
    }
}

struct Variant<'a, 'gc> {
    inner: Reader<'a, 'gc>,
    name: Raw<'gc>,
    content: Raw<'gc>,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self)> {
        Ok((seed.deserialize(Reader { value: self.name, ..self.inner })?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.newtype_variant()
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        self.inner.child(self.name, self.content, |content| seed.deserialize(content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.inner.child(self.name, self.content, |content| content.list(length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        use de::Deserializer;
        self.inner.child(self.name, self.content, |content| content.deserialize_map(visitor))
    }
}
