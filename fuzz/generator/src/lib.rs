//! Generates programs that always end, and whose output two engines must agree on.
#![forbid(unsafe_code)]

mod dice;
mod expansion;
mod grammar;

use std::fmt::Write;

pub use dice::Dice;
pub use expansion::generate;

const DRIVER: &str = include_str!("driver.lua");
/// What the driver prints before each program.
const SEPARATOR: &str = "\n=== program\n";

/// The size of integer that the programs should be held to. Repeated squaring would otherwise spend
/// its time on enormous ones.
pub const INTEGER_BITS: usize = 256;

/// A script for either dialect that runs `programs` in turn. It names each in a warning first.
pub fn script(programs: &[String]) -> String {
    let mut script = DRIVER.to_owned();
    for (index, program) in programs.iter().enumerate() {
        writeln!(script, "run({index}, [==[\n{program}]==])").expect("a string takes any text");
    }
    script
}

/// Splits what a [`script`] printed by program, without addresses or the sign of NaN.
pub fn outputs(printed: &[u8]) -> Vec<String> {
    // One character for each byte, so that invalid UTF-8 is compared too.
    let text = printed.iter().copied().map(char::from).collect::<String>().replace("-nan", "nan");
    let mut parts = text.split(": 0x");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    kept.extend(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit())));
    kept.split(SEPARATOR).skip(1).map(str::to_owned).collect()
}
