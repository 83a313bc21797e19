//! Makes a script's values from Rust ones.

use serde::ser::{self, Serialize};

use super::deeper;
use crate::host::{IntoLua, Raw, Result};
use crate::table::Shape;
use crate::{Cx, Error, Table};

#[derive(Clone, Copy)]
pub(super) struct Writer<'gc> {
    pub cx: Cx<'gc>,
    pub depth: usize,
}

impl<'gc> Writer<'gc> {
    #[inline]
    fn open(self, table: Table<'gc>, variant: Option<&'static str>) -> Result<Compound<'gc>> {
        let inner = Self { depth: deeper(self.depth)?, ..self };
        Ok(Compound { inner, table, variant, length: 0, key: Raw::NIL })
    }

    #[inline]
    fn list(self, length: usize, variant: Option<&'static str>) -> Result<Compound<'gc>> {
        self.open(Table::with_capacity(self.cx, length, 0)?, variant)
    }

    #[inline]
    fn record(self, fields: usize, variant: Option<&'static str>) -> Result<Compound<'gc>> {
        self.open(Table::with_shape(self.cx, Shape::EMPTY, &[], fields), variant)
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<Raw<'gc>> {
            value.into_raw(self.cx)
        }
    )*};
}

impl<'gc> ser::Serializer for Writer<'gc> {
    type Ok = Raw<'gc>;
    type Error = Error;
    type SerializeSeq = Compound<'gc>;
    type SerializeTuple = Compound<'gc>;
    type SerializeTupleStruct = Compound<'gc>;
    type SerializeTupleVariant = Compound<'gc>;
    type SerializeMap = Compound<'gc>;
    type SerializeStruct = Compound<'gc>;
    type SerializeStructVariant = Compound<'gc>;

    scalars! {
        serialize_bool bool, serialize_str &str, serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64, serialize_i128 i128,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64,
    }

    fn serialize_u128(self, value: u128) -> Result<Raw<'gc>> {
        self.serialize_i128(value.try_into().map_err(<Error as ser::Error>::custom)?)
    }

    fn serialize_char(self, value: char) -> Result<Raw<'gc>> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Raw<'gc>> {
        Ok(self.cx.string(bytes)?.into())
    }

    fn serialize_none(self) -> Result<Raw<'gc>> {
        Ok(Raw::NIL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Raw<'gc>> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Raw<'gc>> {
        Ok(Raw::NIL)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Raw<'gc>> {
        Ok(Raw::NIL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Raw<'gc>> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<Raw<'gc>> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Raw<'gc>> {
        let mut wrapper = self.record(1, None)?;
        wrapper.field(variant, value)?;
        // A table cannot hold nil, so such a variant is its name alone.
        match wrapper.table.entries(self.cx).next() {
            Some(_) => wrapper.close(),
            None => self.serialize_str(variant),
        }
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Compound<'gc>> {
        self.list(length.unwrap_or(0), None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Compound<'gc>> {
        self.list(length, None)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Compound<'gc>> {
        self.list(length, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Compound<'gc>> {
        self.list(length, Some(variant))
    }

    fn serialize_map(self, entries: Option<usize>) -> Result<Compound<'gc>> {
        self.open(Table::dictionary(self.cx, entries.unwrap_or(0))?, None)
    }

    fn serialize_struct(self, _: &str, fields: usize) -> Result<Compound<'gc>> {
        self.record(fields, None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        fields: usize,
    ) -> Result<Compound<'gc>> {
        self.record(fields, Some(variant))
    }
}

/// A table that is being filled.
pub(super) struct Compound<'gc> {
    inner: Writer<'gc>,
    table: Table<'gc>,
    /// The name to wrap the table in.
    variant: Option<&'static str>,
    length: i64,
    /// The key whose value comes next.
    key: Raw<'gc>,
}

impl<'gc> Compound<'gc> {
    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.length += 1;
        Ok(self.table.set_index(self.inner.cx, self.length, value.serialize(self.inner)?)?)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        set_field(self.inner.cx, self.table, name, value.serialize(self.inner)?)
    }

    #[inline]
    fn close(self) -> Result<Raw<'gc>> {
        let Some(variant) = self.variant else { return Ok(self.table.into()) };
        let wrapper = Table::new(self.inner.cx);
        set_field(self.inner.cx, wrapper, variant, self.table.into()).map(|()| wrapper.into())
    }
}

/// The values of one struct share a layout, as those of one constructor in a script do.
fn set_field<'gc>(cx: Cx<'gc>, table: Table<'gc>, name: &str, value: Raw<'gc>) -> Result<()> {
    Ok(table.store(cx, cx.string(name)?.into(), value, true)?)
}

macro_rules! compounds {
    ($($trait:ident $method:ident($($name:ident)?) => $add:ident,)*) => {$(
        impl<'gc> ser::$trait for Compound<'gc> {
            type Ok = Raw<'gc>;
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$add($($name,)? value)
            }

            #[inline]
            fn end(self) -> Result<Raw<'gc>> {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq serialize_element() => item,
    SerializeTuple serialize_element() => item,
    SerializeTupleStruct serialize_field() => item,
    SerializeTupleVariant serialize_field() => item,
    SerializeStruct serialize_field(name) => field,
    SerializeStructVariant serialize_field(name) => field,
}

impl<'gc> ser::SerializeMap for Compound<'gc> {
    type Ok = Raw<'gc>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        key.serialize(self.inner).map(|key| self.key = key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        Ok(self.table.set(self.inner.cx, self.key, value.serialize(self.inner)?)?)
    }

    fn end(self) -> Result<Raw<'gc>> {
        self.close()
    }
}
