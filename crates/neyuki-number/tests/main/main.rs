//! Numbers through the crate's public functions.

mod arithmetic;
mod text;

use neyuki_messages::Dialect;
use neyuki_number::{Number, write_number};
use proptest::test_runner::{Config, RngSeed};

fn show(number: &Number, dialect: Dialect) -> String {
    let mut out = Vec::new();
    write_number(&mut out, number, dialect);
    String::from_utf8(out).unwrap()
}

fn seeded() -> Config {
    Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
