//! The results as Markdown.

use std::{env, iter, thread};

use super::program::Suite;
use super::results::{Results, Row};
use super::runtime::Runtime;

/// A program that takes more than this on some runtime gets a row in the memory table.
const LARGE_HEAP_MIB: f64 = 50.0;

/// For the README.
pub fn headline(results: &Results) -> String {
    let peers = [Runtime::LUAJIT, Runtime::LUAU_NATIVE, Runtime::LUAU, Runtime::LUA_54];
    let rows = [Suite::Tuned, Suite::Newer].into_iter().filter_map(|suite| {
        let speeds = peers.map(|peer| results.mean_speed(suite, Runtime::LUA, peer));
        let cells = speeds.map(|speed| speed.map_or("-".into(), |speed| format!("{speed:.1}×")));
        Some(line(&results.title(suite)?, cells))
    });
    table("Our speed against", &peers, rows)
}

/// For the page on performance.
pub fn details(results: &Results) -> String {
    let means = [Suite::Tuned, Suite::Newer, Suite::HeldOut].map(|suite| means(results, suite));
    let times = [Suite::Tuned, Suite::Newer].map(|suite| times(results, suite));
    let mut parts = Vec::from_iter(means.into_iter().flatten());
    parts.extend(losses(results, Runtime::LUA, Runtime::LUAJIT));
    parts.extend(losses(results, Runtime::NYK, Runtime::LUAJIT));
    parts.extend(losses(results, Runtime::LUA_NO_JIT, Runtime::LUAJIT_OFF));
    parts.extend(["## Seconds\n".into(), conditions(results)]);
    parts.extend(times.into_iter().flatten());
    parts.extend(["## Peak memory\n".into(), memory(results)]);
    parts.join("\n")
}

fn means(results: &Results, suite: Suite) -> Option<String> {
    let rows = Runtime::PEERS.map(|peer| {
        let speeds = Runtime::OURS.map(|ours| results.mean_speed(suite, ours, peer));
        line(peer.title, speeds.map(|speed| figure(speed, 2)))
    });
    Some(table(&results.title(suite)?, &Runtime::OURS, rows))
}

/// A sentence that names the programs on which `peer` beats us, if there are any.
fn losses(results: &Results, ours: Runtime, peer: Runtime) -> Option<String> {
    let loss = |row: &Row| {
        let speed = row.speed(ours, peer).filter(|speed| *speed < 1.0)?;
        Some(format!("`{}` ({speed:.2})", row.program.name))
    };
    let losses = Vec::from_iter(results.rows.iter().filter_map(loss)).join(", ");
    (!losses.is_empty())
        .then(|| format!("{} is ahead of {} on {losses}.\n", peer.title, ours.title))
}

fn conditions(results: &Results) -> String {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let machine = format!("{} on {}, with {cores} cores", env::consts::OS, env::consts::ARCH);
    let runs = results.runs;
    format!("Measured with `--runs {runs}` under {machine}. † marks the held-out programs.\n")
}

fn times(results: &Results, suite: Suite) -> Option<String> {
    let runtimes = Vec::from_iter(Runtime::all());
    let rows = results.rows_of(suite).map(|row| {
        let seconds = runtimes.iter().map(|&runtime| row.cost(runtime).map(|cost| cost.seconds));
        line(&name(row), seconds.map(|seconds| figure(seconds, 2)))
    });
    Some(table(&results.title(suite)?, &runtimes, rows))
}

fn memory(results: &Results) -> String {
    let runtimes = [
        Runtime::LUA,
        Runtime::NYK,
        Runtime::LUA_NO_JIT,
        Runtime::LUAJIT,
        Runtime::LUAU,
        Runtime::LUA_54,
    ];
    let peak = |row: &Row, runtime| row.cost(runtime).map(|cost| cost.peak_mib);
    let (large, small): (Vec<_>, Vec<_>) = (results.rows.iter())
        .partition(|row| runtimes.iter().any(|&it| peak(row, it) > Some(LARGE_HEAP_MIB)));
    let medians = runtimes.map(|runtime| {
        let mut peaks = Vec::from_iter(small.iter().filter_map(|row| peak(row, runtime)));
        peaks.sort_by(f64::total_cmp);
        figure(peaks.get(peaks.len() / 2).copied(), 0)
    });
    let rows =
        large.iter().map(|row| line(&name(row), runtimes.map(|it| figure(peak(row, it), 0))));
    let others = line(&format!("Median of the {} smaller", small.len()), medians);
    table("MiB", &runtimes, rows.chain([others]))
}

fn name(row: &Row) -> String {
    let mark = if row.program.is_in(Suite::HeldOut) { " †" } else { "" };
    format!("`{}`{mark}", row.program.name)
}

fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn table(corner: &str, columns: &[Runtime], rows: impl IntoIterator<Item = String>) -> String {
    let head = line(corner, columns.iter().map(|runtime| runtime.title.into()));
    let rule = line("---", columns.iter().map(|_| "---:".into()));
    [head, rule].into_iter().chain(rows).collect()
}

fn line(title: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", Vec::from_iter(iter::once(title.into()).chain(cells)).join(" | "))
}
