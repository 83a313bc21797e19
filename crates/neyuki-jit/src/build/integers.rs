//! Operators on integers. They are computed in 64 bits, with bounds that show most checks to be
//! needless.

use neyuki_compiler::bytecode::BinaryOp;

use super::*;

impl Builder<'_, '_> {
    pub(super) fn on_integers(
        &mut self,
        operator: BinaryOp,
        a: Integer,
        b: Integer,
    ) -> Option<Integer> {
        Some(match operator {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.exact(operator, a, b),
            BinaryOp::Mod | BinaryOp::FloorDiv if b.high > 0 && self.failures() == 0 => {
                self.divide(operator, a, b)
            }
            BinaryOp::BitAnd => {
                let (value, high) = (
                    self.ir.ins().band(a.value, b.value),
                    [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min(),
                );
                high.map_or_else(
                    || bitwise_bounds(value, a, b),
                    |high| Integer { value, low: 0, high },
                )
            }
            BinaryOp::BitOr => bitwise_bounds(self.ir.ins().bor(a.value, b.value), a, b),
            BinaryOp::BitXor => bitwise_bounds(self.ir.ins().bxor(a.value, b.value), a, b),
            BinaryOp::Shl | BinaryOp::Shr if self.failures() == 0 => self.shift(operator, a, b),
            _ => return None,
        })
    }

    /// `+`, `-` or `*`. Lua's wraps, and Neyuki's leaves 64 bits to the interpreter.
    pub(super) fn exact(&mut self, operator: BinaryOp, a: Integer, b: Integer) -> Integer {
        let apply = |(x, y): (i64, i64)| match operator {
            BinaryOp::Add => x.checked_add(y),
            BinaryOp::Sub => x.checked_sub(y),
            _ => x.checked_mul(y),
        };
        let corners =
            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(apply);
        let bounds = corners
            .into_iter()
            .try_fold((i64::MAX, i64::MIN), |(low, high), it| Some((low.min(it?), high.max(it?))));
        if bounds.is_none() && !self.is_lua() {
            let (value, overflows) = match operator {
                BinaryOp::Add => self.ir.ins().sadd_overflow(a.value, b.value),
                BinaryOp::Sub => self.ir.ins().ssub_overflow(a.value, b.value),
                _ => self.ir.ins().smul_overflow(a.value, b.value),
            };
            self.check_not(overflows, "an integer passed 64 bits");
            return Integer::any(value);
        }
        let value = match operator {
            BinaryOp::Add => self.add(a.value, b.value),
            BinaryOp::Sub if b.low == b.high => self.offset(a.value, b.low.wrapping_neg()),
            BinaryOp::Sub => self.ir.ins().isub(a.value, b.value),
            _ => self.ir.ins().imul(a.value, b.value),
        };
        bounds.map_or(Integer::any(value), |(low, high)| Integer { value, low, high })
    }

    /// `%` or `//` by a positive divisor.
    fn divide(&mut self, operator: BinaryOp, a: Integer, b: Integer) -> Integer {
        if b.low <= 0 {
            let is_positive = self.test(IntCC::SignedGreaterThan, b.value, 0);
            self.check(is_positive, "a divisor was not positive");
        }
        let remainder = |value| Integer { value, low: 0, high: b.high - 1 };
        if let Some(power) =
            b.constant().filter(|it| it.count_ones() == 1 && operator == BinaryOp::Mod)
        {
            return remainder(self.mask(a.value, power as u64 - 1));
        }
        // Flooring division of a negative number mirrors that of its complement.
        let sign = (a.low < 0).then(|| self.sign_mask(a.value));
        let mirror =
            |this: &mut Self, value| sign.map_or(value, |it| this.ir.ins().bxor(value, it));
        let magnitude = mirror(self, a.value);
        let mirrored = self.quotient(magnitude, b.value);
        let quotient = mirror(self, mirrored);
        if operator == BinaryOp::FloorDiv {
            let least = b.low.max(1);
            return Integer {
                value: quotient,
                low: a.low.min(0).div_euclid(least),
                high: a.high.max(0) / least,
            };
        }
        let covered = self.ir.ins().imul(quotient, b.value);
        remainder(self.ir.ins().isub(a.value, covered))
    }

    fn shift(&mut self, operator: BinaryOp, a: Integer, b: Integer) -> Integer {
        if b.low < 0 || b.high > 63 {
            let is_in_range = self.test(IntCC::UnsignedLessThan, b.value, 64);
            self.check(is_in_range, "a shift count was outside 0 to 63");
        }
        let least = b.low.clamp(0, 63);
        if operator == BinaryOp::Shr && self.is_lua() && a.low < 0 {
            let value = self.ir.ins().ushr(a.value, b.value);
            return if least > 0 {
                Integer { value, low: 0, high: (u64::MAX >> least) as i64 }
            } else {
                Integer::any(value)
            };
        } else if operator == BinaryOp::Shr {
            return Integer {
                value: self.ir.ins().sshr(a.value, b.value),
                low: a.low.min(0) >> least,
                high: a.high.max(0) >> least,
            };
        }
        let (value, factor) =
            (self.ir.ins().ishl(a.value, b.value), 2_i64.checked_pow(b.high.clamp(0, 63) as u32));
        if let Some((low, high)) =
            factor.and_then(|it| a.low.min(0).checked_mul(it).zip(a.high.max(0).checked_mul(it)))
        {
            return Integer { value, low, high };
        } else if !self.is_lua() {
            let restored = self.ir.ins().sshr(value, b.value);
            let is_exact = self.ir.ins().icmp(IntCC::Equal, restored, a.value);
            self.check(is_exact, "an integer passed 64 bits");
        }
        Integer::any(value)
    }
}

/// Bounds on `&`, `|` or `~` of `a` and `b`: the result needs no more bits than they do.
fn bitwise_bounds(value: ir::Value, a: Integer, b: Integer) -> Integer {
    let magnitude =
        [a.low, a.high, b.low, b.high].into_iter().fold(0, |all, it| all | (it ^ it >> 63));
    let high = u64::MAX.checked_shr(magnitude.leading_zeros()).unwrap_or(0) as i64;
    Integer { value, low: if a.low.min(b.low) < 0 { !high } else { 0 }, high }
}
