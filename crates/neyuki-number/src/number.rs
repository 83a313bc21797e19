use std::borrow::Cow;
use std::sync::Arc;

use dashu_int::IBig;
use dashu_int::ops::BitTest;

/// An integer of any size, or a float.
///
/// Each integer has one form: it is `Big` only if it does not fit an `i128`. Equality compares
/// forms, so `1` differs from `1.0`; [`compare`](crate::compare) compares values.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    /// An integer that needs no allocation.
    Int(i128),
    /// An integer outside the range of `i128`.
    Big(BigInt),
    /// A 64-bit float.
    Float(f64),
}

impl Number {
    /// The integer part of `float`, unless that is NaN or infinite.
    pub fn truncate(float: f64) -> Option<Self> {
        if float.abs() < i64::MAX as f64 {
            Some(Self::from(float as i64))
        } else {
            // A finite float this large has no fraction.
            IBig::try_from(float).ok().map(Self::from)
        }
    }

    /// The nearest float, or an infinity.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Int(wide) => i64::try_from(*wide).map_or_else(|_| round(*wide), |n| n as f64),
            Self::Big(big) => big.0.to_f64().value(),
            Self::Float(float) => *float,
        }
    }

    /// The value of an integer, or `None` for a float.
    pub fn to_ibig(&self) -> Option<Cow<'_, IBig>> {
        match self {
            Self::Int(integer) => Some(Cow::Owned(IBig::from(*integer))),
            Self::Big(big) => Some(Cow::Borrowed(&big.0)),
            Self::Float(_) => None,
        }
    }

    /// The low 128 bits of an integer in two's complement, or `None` for a float.
    #[inline]
    pub fn low_bits(&self) -> Option<u128> {
        match self {
            Self::Int(integer) => Some(*integer as u128),
            Self::Big(big) => Some(big.as_ibig() & u128::MAX),
            Self::Float(_) => None,
        }
    }
}

/// Kept out of line, or the optimiser would use this slow conversion for small integers too.
#[inline(never)]
fn round(wide: i128) -> f64 {
    wide as f64
}

impl From<i64> for Number {
    #[inline]
    fn from(integer: i64) -> Self {
        Self::Int(integer.into())
    }
}

impl From<i128> for Number {
    #[inline]
    fn from(integer: i128) -> Self {
        Self::Int(integer)
    }
}

impl From<f64> for Number {
    #[inline]
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

impl From<IBig> for Number {
    fn from(integer: IBig) -> Self {
        match i128::try_from(&integer) {
            Ok(small) => Self::Int(small),
            Err(_) => Self::Big(BigInt(Arc::new(integer))),
        }
    }
}

/// An integer outside the range of `i128`. Clones share their digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BigInt(Arc<IBig>);

impl BigInt {
    /// The number of bits in the magnitude.
    pub fn bits(&self) -> usize {
        self.0.bit_len()
    }

    /// The value.
    pub fn as_ibig(&self) -> &IBig {
        &self.0
    }
}
