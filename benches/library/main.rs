//! Runs `calls.nyk` on a neyuki binary in both dialects, and on a peer for each. Prints each case's
//! times, and how many times faster the binary is than the peer that comes nearest.
#![forbid(unsafe_code)]

use std::process::{self, Command, Stdio};
use std::{env, fs};

const USAGE: &str = "usage: library-bench NEYUKI UPSTREAM LUA [PATTERN...]";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The nanoseconds of one call, for each case in the script's order.
type Timings = Vec<(String, f64)>;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [ours, upstream, lua, rest @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let filter = &rest.join("\n");
    report(&[
        measure(ours, "nyk", filter)?,
        measure(upstream, "nyk", filter)?,
        measure(ours, "lua", filter)?,
        measure(lua, "lua", filter)?,
    ])
}

fn measure(runtime: &str, extension: &str, filter: &str) -> Result<Timings> {
    let scratch = env::temp_dir().join(format!("library-bench-{}", process::id()));
    let script = scratch.join("calls").with_extension(extension);
    fs::create_dir(&scratch)?;
    fs::write(&script, include_str!("calls.nyk"))?;
    let mut command = Command::new(runtime);
    command.arg(&script).env("BENCH_FILTERS", filter).env("BENCH_SCRATCH", &scratch);
    let output = command.stderr(Stdio::inherit()).output();
    fs::remove_dir_all(&scratch)?;
    let output = output.map_err(|error| format!("cannot run {runtime}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{runtime} failed on the .{extension} script").into());
    }
    let timing = |line: &str| {
        let (name, time) = line.split_once('\t').ok_or("a line has no timing")?;
        Ok((name.to_owned(), time.parse()?))
    };
    String::from_utf8(output.stdout)?.lines().map(timing).collect()
}

/// `columns` are ours and the peer's for Neyuki, and then for Lua.
fn report(columns: &[Timings; 4]) -> Result<()> {
    let headings = ["ours .nyk", "upstream", "ours .lua", "lua5.4"].map(|it| format!("{it:>12}"));
    println!("{:36}{}   ratio", "nanoseconds", headings.concat());
    let only_in_lua = columns[3].iter().filter(|(name, _)| find(&columns[1], name).is_none());
    let mut ratios = Vec::new();
    for (name, _) in columns[1].iter().chain(only_in_lua) {
        let times = columns.each_ref().map(|column| find(column, name));
        let pairs = times.chunks(2).filter_map(|pair| Some(pair[1]? / pair[0]?));
        // A peer may have a function that its dialect's standard library does not.
        let Some(ratio) = pairs.reduce(f64::min) else { continue };
        let cell = |time: Option<f64>| time.map_or(format!("{:>12}", "-"), |t| format!("{t:12.0}"));
        println!("{name:36}{}{ratio:8.2}", times.map(cell).concat());
        ratios.push(ratio);
    }
    if ratios.is_empty() {
        return Err("no case matches the pattern".into());
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let slower = ratios.iter().filter(|ratio| **ratio < 1.0).count();
    println!("geometric mean {mean:.2}; slower than a peer in {slower} of {} cases", ratios.len());
    Ok(())
}

fn find(timings: &Timings, name: &str) -> Option<f64> {
    timings.iter().find(|(known, _)| known == name).map(|(_, time)| *time)
}
