use std::cmp::Ordering;

use crate::Number;

/// Orders two numbers by their exact values. Gives `None` if either is NaN.
#[inline]
pub fn compare(a: &Number, b: &Number) -> Option<Ordering> {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => Some(a.cmp(b)),
        (Number::Float(a), Number::Float(b)) => a.partial_cmp(b),
        (integer, Number::Float(float)) => compare_with_float(integer, *float),
        (Number::Float(float), integer) => {
            compare_with_float(integer, *float).map(Ordering::reverse)
        }
        _ => a.to_ibig().partial_cmp(&b.to_ibig()),
    }
}

fn compare_with_float(integer: &Number, float: f64) -> Option<Ordering> {
    // Rounding keeps order, so only a tie needs a closer look. The float is then whole or infinite.
    match integer.to_f64().partial_cmp(&float)? {
        Ordering::Equal => match Number::truncate(float) {
            Some(whole) => compare(integer, &whole),
            None => 0.0.partial_cmp(&float),
        },
        order => Some(order),
    }
}
