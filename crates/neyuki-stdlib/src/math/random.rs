//! Random numbers. Both dialects draw on one xoshiro256** generator, which is seeded and cut to a
//! range as Lua 5.4's is, so a seeded Lua program sees the numbers that it sees there.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};

use neyuki_messages::base;
use neyuki_number::IBig;
use neyuki_vm::native::{Args, Argument, Fault, Result};
use neyuki_vm::{Cx, Dialect, Number, Value, native};
use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// With no argument, returns a float from 0 up to 1. With `m` alone, returns an integer from 1 to
/// `m`, and with both, from `m` to `n`.
///
/// ```nyk
/// local roll = math.random(6)
/// assert(roll >= 1 and roll <= 6)
/// ```
#[native(returns = "number", raises(base::empty_interval))]
pub fn random<'gc>(
    cx: Cx<'gc>,
    m: Option<Bound<'gc>>,
    n: Option<Bound<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let generator = cx.data::<Generator>();
    let (low, high) = match (m, n) {
        (None, None) => return Ok(generator.float().into()),
        (Some(low), Some(high)) => (low.0, high.0),
        (Some(high), None) | (None, Some(high)) => (1.into(), high.0),
    };
    let drawn = match (low.as_integer(), high.as_integer()) {
        (Some(low), Some(high)) => generator.between(low, high).map(|it| cx.integer(it)),
        _ => generator.between_big(low, high).map(|it| cx.number(it.into())),
    };
    Ok(drawn.ok_or_else(base::empty_interval)?)
}

/// With no argument, returns a float from 0 up to 1. With `m` alone, returns an integer from 1 to
/// `m`, or any integer if `m` is 0. With both, returns one from `m` to `n`.
///
/// ```lua
/// assert(math.type(math.random(0)) == "integer")
/// ```
#[native(name = "random", returns = "number", raises(base::empty_interval, base::random_arguments))]
pub fn lua_random<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    m: Option<i64>,
    n: Option<i64>,
) -> Result<'gc, Value<'gc>> {
    let generator = cx.data::<Generator>();
    let (low, high) = match (args.len(), m, n) {
        (0, ..) => return Ok(generator.float().into()),
        (1, Some(0), _) => return Ok(cx.integer(generator.bits() as i64)),
        (1, Some(high), _) => (1, high),
        (2, Some(low), Some(high)) => (low, high),
        (1 | 2, ..) => return Err(args.mismatch(cx, usize::from(m.is_some()), "n", "int")),
        _ => return Err(base::random_arguments().into()),
    };
    let drawn = generator.between(low, high).map(|integer| cx.integer(integer));
    drawn.ok_or_else(|| Fault::argument(0, base::empty_interval()))
}

/// Starts the sequence that `seed` stands for, or with none an unpredictable one.
///
/// ```nyk
/// math.randomseed(42)
/// local first = math.random()
/// math.randomseed(42)
/// assert(math.random() == first)
/// ```
#[native]
pub fn randomseed<'gc>(cx: Cx<'gc>, seed: Option<Number>) {
    let words = seed.map_or_else(entropy, |seed| {
        let whole = Number::truncate(seed.to_f64()).filter(|it| it.to_f64() == seed.to_f64());
        let bits = seed.low_bits().or_else(|| whole?.low_bits());
        bits.map_or([seed.to_f64().to_bits(), 1], |bits| [bits as u64, (bits >> 64) as u64])
    });
    cx.data::<Generator>().reseed(words);
}

/// Starts the sequence that `x` and `y` stand for, or with neither an unpredictable one. Returns
/// the two integers that start it again.
///
/// ```lua
/// local x, y = math.randomseed()
/// local first = math.random()
/// math.randomseed(x, y)
/// assert(math.random() == first)
/// ```
#[native(name = "randomseed", returns = "(int, int)")]
pub fn lua_randomseed<'gc>(cx: Cx<'gc>, x: Option<i64>, y: Option<i64>) -> (i64, i64) {
    let words = x.map_or_else(entropy, |x| [x as u64, y.unwrap_or(0) as u64]);
    cx.data::<Generator>().reseed(words);
    (words[0] as i64, words[1] as i64)
}

/// An integer of any size, given as such or as a whole float.
pub struct Bound<'gc>(Value<'gc>);

impl<'gc> Argument<'gc> for Bound<'gc> {
    const ANNOTATION: &'static str = "int";

    #[inline(always)]
    fn exact(value: Value<'gc>) -> Option<Self> {
        value.is_integer().then_some(Self(value))
    }

    fn coerce(cx: Cx<'gc>, _: Dialect, value: Value<'gc>) -> Option<Self> {
        let whole = value.as_float().filter(|float| float.fract() == 0.0)?;
        Some(Self(cx.number(Number::truncate(whole)?)))
    }
}

/// The standard hasher's keys come from the operating system.
fn entropy() -> [u64; 2] {
    [0, 1].map(|word| RandomState::new().hash_one(word))
}

struct Generator(RefCell<Xoshiro256StarStar>);

impl Default for Generator {
    fn default() -> Self {
        Self(RefCell::new(Self::seeded(entropy())))
    }
}

impl Generator {
    fn seeded([first, second]: [u64; 2]) -> Xoshiro256StarStar {
        let mut seed = [0; 32];
        seed.copy_from_slice([first, 0xff, second, 0].map(u64::to_le_bytes).as_flattened());
        let mut generator = Xoshiro256StarStar::from_seed(seed);
        // The first outputs still resemble the seed.
        for _ in 0..16 {
            generator.next_u64();
        }
        generator
    }

    fn reseed(&self, words: [u64; 2]) {
        self.0.replace(Self::seeded(words));
    }

    #[inline(always)]
    fn bits(&self) -> u64 {
        self.0.borrow_mut().next_u64()
    }

    #[inline(always)]
    fn float(&self) -> f64 {
        (self.bits() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    /// Draws as many bits as the range needs, again and again until they fall within it.
    #[inline(always)]
    fn between(&self, low: i64, high: i64) -> Option<i64> {
        let span = (low <= high).then(|| high.abs_diff(low))?;
        let mask = u64::MAX.unbounded_shr(span.leading_zeros());
        let offset =
            std::iter::repeat_with(|| self.bits() & mask).find(|offset| *offset <= span)?;
        Some(low.wrapping_add_unsigned(offset))
    }

    #[cold]
    fn between_big(&self, low: Value, high: Value) -> Option<IBig> {
        let low = low.as_number()?.to_ibig()?.into_owned();
        let span = &*high.as_number()?.to_ibig()? - &low;
        let pattern = (span >= IBig::ZERO).then(|| span.to_le_bytes())?;
        let draw = || {
            let mut bytes: Vec<u8> = pattern.iter().map(|_| self.bits() as u8).collect();
            if let Some((top, limit)) = bytes.last_mut().zip(pattern.last()) {
                *top &= u8::MAX.unbounded_shr(limit.leading_zeros());
            }
            IBig::from_le_bytes(&bytes)
        };
        std::iter::repeat_with(draw).find(|offset| *offset <= span).map(|offset| low + offset)
    }
}
