use neyuki_messages::Dialect::{Lua, Neyuki};
use neyuki_number::Notation::{self, *};
use neyuki_number::Number::{Float, Int};
use neyuki_number::{FloatFormat, parse_literal, parse_text, parse_text_in_base};
use proptest::prelude::*;

use crate::{seeded, show};

fn format(notation: Notation, precision: Option<u8>, alternate: bool, float: f64) -> String {
    let mut out = Vec::new();
    FloatFormat { notation, precision, alternate }.write_magnitude(&mut out, float);
    String::from_utf8(out).unwrap()
}

#[test]
fn floats_print_in_the_form_of_each_dialect() {
    for (float, neyuki, lua) in [
        (-0.0, "-0", "-0.0"),
        (0.1 + 0.2, "0.30000000000000004", "0.3"),
        (1e-7, "0.0000001", "1e-07"),
        (1e14, "100000000000000", "1e+14"),
        (0.999999999999999, "0.999999999999999", "1.0"),
        (f64::NEG_INFINITY, "-inf", "-inf"),
        (-f64::NAN, "NaN", "-nan"),
    ] {
        assert_eq!([Neyuki, Lua].map(|dialect| show(&Float(float), dialect)), [neyuki, lua]);
    }
}

#[test]
fn conversions_match_c() {
    for (notation, precision, alternate, float, expected) in [
        (Fixed, Some(0), false, 2.5, "2"),
        (Fixed, Some(0), true, 3.5, "4."),
        (Scientific, None, false, 0.0, "0.000000e+00"),
        (General, None, false, 999999.5, "1e+06"),
        (General, None, false, 0.0001, "0.0001"),
        (General, Some(3), true, 100.0, "100."),
        (General, Some(3), true, 0.0, "0.00"),
        (General, Some(14), false, 5e-324, "4.9406564584125e-324"),
        (Hexadecimal, None, false, 0.0, "0x0p+0"),
        (Hexadecimal, None, false, 5e-324, "0x0.0000000000001p-1022"),
        (Hexadecimal, Some(0), false, 1.5, "0x2p+0"),
        (Hexadecimal, Some(15), false, 0.75, "0x1.800000000000000p-1"),
    ] {
        assert_eq!(format(notation, precision, alternate, float), expected);
    }
}

#[test]
fn numerals_in_source() {
    for (text, neyuki, lua) in [
        ("007", Some(Int(7)), Some(Int(7))),
        ("0B_1_1", Some(Int(3)), None),
        ("1_0._5e1", Some(Float(105.0)), None),
        ("1e1_0", None, None),
        ("5.", Some(Float(5.0)), Some(Float(5.0))),
        ("0x.8P1", Some(Float(1.0)), Some(Float(1.0))),
        ("0x1p-1075", Some(Float(0.0)), Some(Float(0.0))),
        ("0x1.00000000000008000001", Some(Float(1.0f64.next_up())), Some(Float(1.0f64.next_up()))),
        ("0xffffffffffffffff", Some(Int(u64::MAX.into())), Some(Int(-1))),
        ("9223372036854775808", Some(Int(1 << 63)), Some(Float(2f64.powi(63)))),
        ("0x", None, None),
        ("0x1p", None, None),
    ] {
        let parsed = [Neyuki, Lua].map(|dialect| parse_literal(text.as_bytes(), dialect));
        assert_eq!(parsed, [neyuki, lua], "{text}");
    }
}

#[test]
fn strings_at_run_time() {
    for (text, neyuki, lua) in [
        ("\x0b -0x10\n", Some(Int(-16)), Some(Int(-16))),
        ("-9223372036854775808", Some(Int(i64::MIN.into())), Some(Int(i64::MIN.into()))),
        ("1_000", Some(Int(1000)), None),
        ("0x1p4", None, Some(Float(16.0))),
        ("+.5e1", Some(Float(5.0)), Some(Float(5.0))),
    ] {
        let parsed = [Neyuki, Lua].map(|dialect| parse_text(text.as_bytes(), dialect));
        assert_eq!(parsed, [neyuki, lua], "{text}");
    }
    for text in ["", ".", "inf", "nan", "--1", "- 1", "0x-1", "0x_1", "1e", "1\0", "1_0.5"] {
        assert_eq!([Neyuki, Lua].map(|dialect| parse_text(text.as_bytes(), dialect)), [None, None]);
    }
    assert_eq!(parse_text_in_base(b" -Zz ", 36, Lua), Some(Int(-1295)));
    assert_eq!(parse_text_in_base(b"0xf", 16, Neyuki), Some(Int(15)));
    assert_eq!(parse_text_in_base(b"0xf", 16, Lua), None);
}

/// Floats of every size, and short decimals that lie close to rounding boundaries.
fn magnitude() -> impl Strategy<Value = f64> {
    prop_oneof![
        (0..f64::INFINITY.to_bits()).prop_map(f64::from_bits),
        (0..100_000u32, 0..8i32)
            .prop_map(|(digits, places)| f64::from(digits) / 10f64.powi(places)),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn digits_agree_with_the_standard_library(float in magnitude(), places in 0..22u8) {
        let (precision, exact) = (Some(places), usize::from(places));
        let shortest = show(&Float(float), Neyuki);
        prop_assert_eq!((shortest.parse(), shortest.len()), (Ok(float), float.to_string().len()));
        prop_assert_eq!(format(Fixed, precision, false, float), format!("{float:.exact$}"));
        let parts = |text: String| {
            let (mantissa, exponent) = text.split_once('e').unwrap();
            (mantissa.to_owned(), exponent.parse::<i32>().unwrap())
        };
        let scientific = format(Scientific, precision, false, float);
        prop_assert_eq!(parts(scientific), parts(format!("{float:.exact$e}")));
    }

    #[test]
    fn hexadecimal_floats_read_back(float in magnitude()) {
        let text = format(Hexadecimal, None, false, float);
        prop_assert_eq!(parse_text(text.as_bytes(), Lua), Some(Float(float)));
    }
}
