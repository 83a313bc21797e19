//! The `math` library.

mod extremes;
mod floats;
mod integers;
mod noise;
mod random;

use std::f64::consts;

use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Table};

use crate::Module;

pub static MODULE: Module = Module {
    name: "math",
    shared: &[
        &floats::ACOS,
        &floats::ASIN,
        &floats::ATAN,
        &floats::ATAN2,
        &floats::COS,
        &floats::COSH,
        &floats::DEG,
        &floats::EXP,
        &floats::FREXP,
        &floats::LDEXP,
        &floats::LOG,
        &floats::LOG10,
        &floats::POW,
        &floats::RAD,
        &floats::SIN,
        &floats::SINH,
        &floats::SQRT,
        &floats::TAN,
        &floats::TANH,
        &integers::ABS,
        &integers::CEIL,
        &integers::FLOOR,
        &integers::FMOD,
        &integers::MODF,
        &integers::TOINTEGER,
        &integers::TYPE,
        &integers::ULT,
    ],
    neyuki: &[
        &extremes::CLAMP,
        &extremes::MAX,
        &extremes::MIN,
        &floats::CBRT,
        &floats::ISFINITE,
        &floats::ISINF,
        &floats::ISNAN,
        &floats::LERP,
        &floats::LOG2,
        &floats::MAP,
        &integers::ROUND,
        &integers::SIGN,
        &integers::TRUNC,
        &noise::NOISE,
        &random::RANDOM,
        &random::RANDOMSEED,
    ],
    lua: &[&extremes::LUA_MAX, &extremes::LUA_MIN, &random::LUA_RANDOM, &random::LUA_RANDOMSEED],
    complete: add_constants,
};

fn add_constants<'gc>(cx: Cx<'gc>, dialect: Dialect, math: Table<'gc>) -> Result<'gc, ()> {
    let neyuki = [
        ("tau", consts::TAU),
        ("e", consts::E),
        ("phi", consts::GOLDEN_RATIO),
        ("sqrt2", consts::SQRT_2),
        ("nan", f64::NAN),
    ];
    let own = neyuki.into_iter().filter(|_| !dialect.is_lua());
    for (name, value) in [("pi", consts::PI), ("huge", f64::INFINITY)].into_iter().chain(own) {
        math.set(cx, cx.name(name), value)?;
    }
    math.set(cx, cx.name("maxinteger"), cx.integer(i64::MAX))?;
    math.set(cx, cx.name("mininteger"), cx.integer(i64::MIN))
}
