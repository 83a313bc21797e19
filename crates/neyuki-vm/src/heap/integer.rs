//! Integers too wide for a [`Value`]'s own bits.

use neyuki_gc::raw::{Header, Object, SizeClass};
use neyuki_gc::{Gc, Static};
use neyuki_number::{BigInt, BinaryOp, Number, float_to_integer, integer_binary};

use super::{Kind, Tag, Value};
use crate::{Cx, Dialect};

/// An integer of up to 128 bits, which covers 64-bit hashes and their products.
#[repr(C)]
pub(crate) struct Wide {
    header: Header,
    low: u64,
    high: i64,
}

impl Wide {
    const CLASS: SizeClass = SizeClass::of(size_of::<Self>()).unwrap();
}

impl<'gc> Cx<'gc> {
    /// An integer value.
    #[inline(always)]
    pub fn integer(self, integer: i64) -> Value<'gc> {
        Value::small_integer(integer).unwrap_or_else(|| self.wide(integer.into()))
    }

    /// A number value.
    #[inline]
    pub fn number(self, number: Number) -> Value<'gc> {
        match number {
            Number::Float(float) => float.into(),
            Number::Int(wide) => match i64::try_from(wide) {
                Ok(integer) => self.integer(integer),
                Err(_) => self.wide(wide),
            },
            Number::Big(big) => self.big(big),
        }
    }

    /// `lhs op rhs`, where the operands and the result are integers of up to 128 bits. Hashes and
    /// random generators live here, so nothing passes through a [`Number`] in memory.
    #[inline(always)]
    pub(crate) fn wide_binary(
        self,
        dialect: Dialect,
        op: BinaryOp,
        lhs: Value<'gc>,
        rhs: Value<'gc>,
    ) -> Option<Value<'gc>> {
        let result = integer_binary(op, lhs.as_i128()?, rhs.as_i128()?, dialect)?;
        let small = i64::try_from(result).ok().and_then(Value::small_integer);
        Some(small.unwrap_or_else(|| self.wide(result)))
    }

    #[inline(never)]
    fn wide(self, integer: i128) -> Value<'gc> {
        let cell = self.collector.allocate_small(Wide::CLASS).cast::<Wide>();
        let header = Header::new(Kind::Wide as u8, 0, [0; 2], 0);
        // SAFETY: the cell is new and fits a `Wide`, which the kind names.
        unsafe {
            cell.write(Wide { header, low: integer as u64, high: (integer >> 64) as i64 });
            Value::from_object(Tag::Other, Object::new(cell))
        }
    }

    fn big(self, big: BigInt) -> Value<'gc> {
        let bytes = big.bits() / 8;
        self.spend(bytes / 64);
        // SAFETY: the data borrows nothing, and the kind names its type.
        unsafe {
            let object = self.collector.allocate_boxed(Kind::Big as u8, Static(big));
            self.collector.set_external_size(object, bytes + 64);
            Value::from_object(Tag::Other, object)
        }
    }
}

impl<'gc> Value<'gc> {
    /// The value as a number, if it is one.
    #[inline]
    pub fn as_number(self) -> Option<Number> {
        if let Some(integer) = self.as_i128() {
            Some(Number::Int(integer))
        } else if let Some(float) = self.as_float() {
            Some(Number::Float(float))
        } else {
            Some(Number::Big(self.as_big()?.clone()))
        }
    }

    #[inline(always)]
    fn as_i128(self) -> Option<i128> {
        self.as_small_integer().map(i128::from).or_else(|| self.as_wide())
    }

    /// The value as an `i64`, if it is an integer in that range.
    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        self.as_small_integer().or_else(|| self.as_wide()?.try_into().ok())
    }

    /// The `i64` that equals this number, be it an integer or a whole float.
    #[inline(always)]
    pub fn to_integer(self) -> Option<i64> {
        self.as_integer().or_else(|| float_to_integer(self.as_float()?))
    }

    /// The float nearest to this number.
    #[inline(always)]
    pub fn to_float(self) -> Option<f64> {
        self.as_inline_number().or_else(|| Some(self.as_number()?.to_f64()))
    }

    /// Whether this is an integer, of any size.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.is_small_integer() || self.is_boxed_integer()
    }

    /// Whether this is an integer or a float.
    #[inline]
    pub fn is_number(self) -> bool {
        self.as_float().is_some() || self.is_integer()
    }

    #[inline]
    pub(crate) fn is_boxed_integer(self) -> bool {
        self.as_wide().is_some() || self.as_big().is_some()
    }

    #[inline(always)]
    pub(crate) fn as_wide(self) -> Option<i128> {
        // SAFETY: the kind names the layout.
        let wide = unsafe { self.object_of_kind(Kind::Wide)?.cast::<Wide>().as_ref() };
        Some(i128::from(wide.high) << 64 | i128::from(wide.low))
    }

    #[inline]
    fn as_big(self) -> Option<&'gc BigInt> {
        let object = self.object_of_kind(Kind::Big)?;
        // SAFETY: only `Cx::big` makes this kind.
        Some(unsafe { Gc::<'gc, Static<BigInt>>::from_object(object) }.value())
    }
}
