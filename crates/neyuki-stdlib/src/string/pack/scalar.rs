//! The bytes of packed numbers.

use neyuki_messages::{Dialect, Message, string as errors};
use neyuki_number::{IBig, Number};

use super::layout::{Field, Kind, MAX_INTEGER_SIZE};

impl Field {
    #[inline]
    pub(crate) fn write_integer(
        &self,
        out: &mut Vec<u8>,
        integer: &Number,
        dialect: Dialect,
    ) -> Result<(), Message> {
        let bits = match (integer, self.kind) {
            // Lua sees the 64 bits of an integer as unsigned here.
            (&Number::Int(value), Kind::Unsigned) if dialect.is_lua() => {
                self.if_unsigned_fits(u128::from(value as u64))
            }
            (&Number::Int(value @ 0..), Kind::Unsigned) => self.if_unsigned_fits(value as u128),
            (&Number::Int(value), _) => {
                (self.sign_extended(value as u128) == value).then_some(value as u128)
            }
            (Number::Big(big), Kind::Unsigned) => {
                u128::try_from(big.as_ibig()).ok().and_then(|value| self.if_unsigned_fits(value))
            }
            _ => None,
        };
        let overflow = if self.kind == Kind::Signed {
            errors::integer_overflow
        } else {
            errors::unsigned_overflow
        };
        self.write_bits(out, bits.ok_or_else(overflow)?);
        Ok(())
    }

    pub(crate) fn write_length(&self, out: &mut Vec<u8>, length: usize) -> Result<(), Message> {
        self.write_bits(
            out,
            self.if_unsigned_fits(length as u128).ok_or_else(errors::length_overflow)?,
        );
        Ok(())
    }

    pub(crate) fn write_float(&self, out: &mut Vec<u8>, float: f64) {
        let bits =
            if self.is_single() { (float as f32).to_bits().into() } else { float.to_bits().into() };
        self.write_bits(out, bits);
    }

    /// Reads an integer or a length from exactly the field's bytes.
    #[inline]
    pub(crate) fn read_integer(&self, bytes: &[u8], dialect: Dialect) -> Result<Number, Message> {
        let bits = self.read_bits(bytes);
        let too_wide = |_| errors::wider_than_lua(self.size);
        Ok(match (self.kind, dialect) {
            (Kind::Signed, Dialect::Neyuki) => self.sign_extended(bits).into(),
            (Kind::Signed, Dialect::Lua) => {
                i64::try_from(self.sign_extended(bits)).map_err(too_wide)?.into()
            }
            (_, Dialect::Neyuki) => {
                i128::try_from(bits).map_or_else(|_| IBig::from(bits).into(), Number::Int)
            }
            (_, Dialect::Lua) => (u64::try_from(bits).map_err(too_wide)? as i64).into(),
        })
    }

    pub(crate) fn read_float(&self, bytes: &[u8]) -> f64 {
        let bits = self.read_bits(bytes);
        if self.is_single() {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits as u64)
        }
    }

    fn is_single(&self) -> bool {
        self.size == size_of::<f32>()
    }

    /// How many of 128 bits the field has no room for.
    fn spare_bits(&self) -> u32 {
        8 * (MAX_INTEGER_SIZE - self.size) as u32
    }

    fn if_unsigned_fits(&self, value: u128) -> Option<u128> {
        (value.leading_zeros() >= self.spare_bits()).then_some(value)
    }

    fn sign_extended(&self, bits: u128) -> i128 {
        (bits << self.spare_bits()) as i128 >> self.spare_bits()
    }

    fn write_bits(&self, out: &mut Vec<u8>, bits: u128) {
        let bytes = if self.big_endian {
            (bits << self.spare_bits()).to_be_bytes()
        } else {
            bits.to_le_bytes()
        };
        out.extend_from_slice(&bytes[..self.size]);
    }

    fn read_bits(&self, bytes: &[u8]) -> u128 {
        let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }
}
