use std::cmp::Ordering::{Equal, Greater, Less};

use neyuki_messages::Dialect::{self, Lua, Neyuki};
use neyuki_number::BinaryOp::{self, *};
use neyuki_number::{
    IBig, Number, Rules, UnaryOp, binary, compare, float_to_integer, integer_binary, parse_text,
    unary,
};
use proptest::prelude::*;

use crate::{seeded, show};

const TOO_LARGE: &str = "integer result is too large (more than 1048576 bits)";
const TWO_TO_128: &str = "340282366920938463463374607431768211456";

fn number(text: &str) -> Number {
    parse_text(text.as_bytes(), Neyuki).unwrap()
}

#[track_caller]
fn check(dialect: Dialect, rows: &[(&str, BinaryOp, &str, &str)]) {
    for &(a, op, b, expected) in rows {
        let outcome = binary(op, &number(a), &number(b), Rules::new(dialect));
        let text =
            outcome.map_or_else(|error| error.text(dialect), |result| show(&result, dialect));
        assert_eq!(text, expected, "{a} {op:?} {b}");
        if let (Number::Int(a), Number::Int(b)) = (number(a), number(b))
            && let Some(result) = integer_binary(op, a, b, dialect)
        {
            assert_eq!(result.to_string(), expected, "{a} {op:?} {b} in registers");
        }
    }
}

#[test]
fn neyuki_arithmetic() {
    check(
        Neyuki,
        &[
            ("0x10000000000000000", Mul, "0x10000000000000000", TWO_TO_128),
            ("-9223372036854775808", FloorDiv, "-1", "9223372036854775808"),
            ("7", Mod, "-2", "-1"),
            ("1", Div, "0", "inf"),
            ("1", FloorDiv, "0.0", "division by zero"),
            ("1", Mod, "0", "modulo by zero"),
            ("1", Mod, "0.1", "0"),
            ("5", Mod, "1e999", "NaN"),
            ("2", Pow, "128", TWO_TO_128),
            ("2", Pow, "-1", "0.5"),
            ("0", Pow, "0", "1"),
            ("-1", Pow, TWO_TO_128, "1"),
            ("-1", Pow, "99999999999", "-1"),
            ("3", Pow, "661620", TOO_LARGE),
            ("2", Pow, TWO_TO_128, TOO_LARGE),
        ],
    );
}

#[test]
fn neyuki_bitwise() {
    check(
        Neyuki,
        &[
            ("-2.9", BitOr, "0", "-2"),
            ("1e20", BitAnd, "-1", "100000000000000000000"),
            ("1e999", BitAnd, "1", "cannot convert float to integer"),
            ("1", Shr, "-128", TWO_TO_128),
            ("-5", Shl, "-1", "-3"),
            ("-5", Shr, "9223372036854775807", "-1"),
            ("0", Shl, "9223372036854775807", "0"),
            ("1", Shl, "9223372036854775807", TOO_LARGE),
            ("0", Shl, "9223372036854775808", "shift is too large"),
            ("-1", LogicalShr, "0", "18446744073709551615"),
            ("-1", LogicalShl, "63", "9223372036854775808"),
            ("-1", LogicalShl, "-1", "0"),
            ("-1", LogicalShr, TWO_TO_128, "0"),
        ],
    );
}

#[test]
fn lua_operators() {
    check(
        Lua,
        &[
            ("-9223372036854775808", FloorDiv, "-1", "-9223372036854775808"),
            ("-9223372036854775808", Mod, "-1", "0"),
            ("1", FloorDiv, "0", "attempt to divide by zero"),
            ("1", Mod, "0", "attempt to perform 'n%0'"),
            ("1", FloorDiv, "0.0", "inf"),
            ("-5", Mod, "1e999", "inf"),
            ("-5.5", Mod, "-2", "-1.5"),
            ("2", Pow, "2", "4.0"),
            ("-1", Shr, "1", "9223372036854775807"),
            ("-1", Shr, "-9223372036854775808", "0"),
            ("1.5", BitOr, "0", "number has no integer representation"),
            ("0x10000000000000005", Add, "0", "1.844674407371e+19"),
            ("0x10000000000000005", BitOr, "0", "5"),
            ("-0x100000000000000000000000000000005", BitOr, "0", "-5"),
        ],
    );
}

#[test]
fn unary_operators() {
    let apply =
        |op, a: Number, dialect| show(&unary(op, &a, Rules::new(dialect)).unwrap(), dialect);
    assert_eq!(apply(UnaryOp::Neg, i64::MIN.into(), Neyuki), "9223372036854775808");
    assert_eq!(apply(UnaryOp::Neg, i64::MIN.into(), Lua), "-9223372036854775808");
    assert_eq!(apply(UnaryOp::Neg, 0.0.into(), Lua), "-0.0");
    assert_eq!(apply(UnaryOp::BitNot, 5.5.into(), Neyuki), "-6");
}

#[test]
fn integers_and_floats_compare_exactly() {
    let beyond_floats = Number::from(IBig::ONE << 2000);
    assert_eq!(compare(&number("9007199254740993"), &number("9007199254740992.0")), Some(Greater));
    assert_eq!(compare(&2f64.powi(128).into(), &number(TWO_TO_128)), Some(Equal));
    assert_eq!(compare(&beyond_floats, &f64::INFINITY.into()), Some(Less));
    assert_eq!(compare(&beyond_floats, &f64::NAN.into()), None);
    assert_eq!(float_to_integer(2f64.powi(63)), None);
    assert_eq!(float_to_integer(-(2f64.powi(63))), Some(i64::MIN));
}

/// Integers that crowd around the powers of two where the representation changes.
fn integer() -> impl Strategy<Value = IBig> {
    let shift = prop::sample::select(&[0, 1, 31, 62, 63, 64, 126, 127, 128, 200][..]);
    (-3..4i32, shift, -2..3i32).prop_map(|(top, shift, low)| (IBig::from(top) << shift) + low)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_width_agrees_with_plain_big_integers(a in integer(), b in integer(), count in 0..210usize) {
        let apply = |op, b: &IBig| {
            binary(op, &a.clone().into(), &b.clone().into(), Rules::new(Neyuki)).unwrap()
        };
        for (op, expected) in [(Add, &a + &b), (Sub, &a - &b), (Mul, &a * &b), (BitAnd, &a & &b)] {
            prop_assert_eq!(apply(op, &b), expected.into());
        }
        prop_assert_eq!(apply(Shl, &count.into()), (&a << count).into());
        prop_assert_eq!(apply(Shr, &count.into()), apply(FloorDiv, &(IBig::ONE << count)));
        if !b.is_zero() {
            let [quotient, rest] = [FloorDiv, Mod].map(|op| apply(op, &b).to_ibig().unwrap().into_owned());
            prop_assert_eq!(quotient * &b + &rest, a);
            prop_assert!((IBig::ZERO..&b * b.signum()).contains(&(rest * b.signum())));
        }
    }
}
