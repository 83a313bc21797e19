//! A small bytecode tool: lists a script or a `.nykb` file, and counts its instructions by kind.
//!
//! `cargo run -p neyuki-compiler --example bytecode -- FILE...`; with no file it uses a sample.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::{env, fs};

use neyuki_compiler::bytecode::Function;
use neyuki_compiler::{Dialect, Program, compile, is_bytecode};

const SAMPLE: &str = "local total = 0\nfor n = 1, 10 do total += n * n end\nprint(`{total}`)";

fn main() -> ExitCode {
    let paths: Vec<String> = env::args().skip(1).collect();
    let outcome = match paths.as_slice() {
        [] => report(SAMPLE.as_bytes(), "sample.nyk"),
        _ => paths.iter().try_for_each(|path| report(&fs::read(path)?, path)),
    };
    if let Err(error) = outcome {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn report(bytes: &[u8], path: &str) -> Result<(), Box<dyn Error>> {
    let program = if is_bytecode(bytes) {
        Program::from_bytes(bytes)?
    } else {
        compile(bytes, path, Dialect::of_path(path).unwrap_or_default())?
    };
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{program}")?;
    let mut counts = BTreeMap::new();
    count_instructions(program.main(), &mut counts);
    for (name, count) in counts {
        writeln!(out, "{count:>7} {name}")?;
    }
    writeln!(out, "{:>7} bytes when stripped", program.to_bytes(true).len())?;
    Ok(out.flush()?)
}

fn count_instructions(function: &Function, counts: &mut BTreeMap<&str, usize>) {
    for op in &function.code {
        *counts.entry(op.name()).or_default() += 1;
    }
    for child in &function.children {
        count_instructions(child, counts);
    }
}
