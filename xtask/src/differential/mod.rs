//! `cargo xtask differential`: generated programs must print the same on two engines.
//!
//! A seed stands for one program, and in the `tiers` mode also for its dialect and flags.

mod engine;
mod shrink;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use neyuki_generator::{Dice, INTEGER_BITS, generate, script};

use crate::cargo;
use engine::{Engine, Outcome};

/// Consecutive seeds share a process, and so a dialect and flags, in batches of this size.
const BATCH: u64 = 100;
/// The seeds that `cargo xtask test` runs: a few dozen in each dialect.
const SAMPLE: Range<u64> = 50..150;

#[derive(Clone, Copy)]
enum Mode {
    Lua,
    Tiers,
}

/// What to do, in which mode.
pub struct Request(Mode, Action);

enum Action {
    Compare(Range<u64>),
    Show(u64),
    Shrink(u64),
}

impl Request {
    pub fn parse(words: &[&str]) -> Option<Self> {
        let mode = match *words.first()? {
            "lua" => Mode::Lua,
            "tiers" => Mode::Tiers,
            _ => return None,
        };
        let action = match words[1..] {
            ["--show", seed] => Action::Show(seed.parse().ok()?),
            ["--shrink", seed] => Action::Shrink(seed.parse().ok()?),
            [first, end] => Action::Compare(first.parse().ok()?..end.parse().ok()?),
            _ => return None,
        };
        Some(Self(mode, action))
    }
}

pub fn run(Request(mode, action): Request) -> Result<()> {
    match action {
        Action::Compare(seeds) => compare(mode, seeds),
        Action::Show(seed) => {
            print!("{}", script(&[Pair::new(mode, seed, PathBuf::new()).program(seed)]));
            Ok(())
        }
        Action::Shrink(seed) => print_shrunk(mode, seed),
    }
}

pub fn run_sample() -> Result<()> {
    compare(Mode::Tiers, SAMPLE)
}

fn compare(mode: Mode, seeds: Range<u64>) -> Result<()> {
    ensure!(!seeds.is_empty(), "there are no seeds in {seeds:?}");
    let (neyuki, mut failed) = (cargo::neyuki()?, 0);
    for batch in seeds.start / BATCH..seeds.end.div_ceil(BATCH) {
        let part = seeds.start.max(batch * BATCH)..seeds.end.min((batch + 1) * BATCH);
        let pair = Pair::new(mode, part.start, neyuki.clone());
        let programs: Vec<_> = part.clone().map(|seed| pair.program(seed)).collect();
        for (seed, fault) in part.zip(pair.faults(&programs)?) {
            if let Some(Fault { description, .. }) = fault {
                println!("FAIL {seed} (.{}): {description}", pair.dialect);
                failed += 1;
            }
        }
    }
    println!("differential: {} agreed, {failed} failed", seeds.end - seeds.start - failed);
    ensure!(failed == 0, "some programs disagree");
    Ok(())
}

fn print_shrunk(mode: Mode, seed: u64) -> Result<()> {
    let pair = Pair::new(mode, seed, cargo::neyuki()?);
    let fault_of = |program| Ok(pair.faults(&[program])?.remove(0).filter(|it| it.is_subjects));
    let program = shrink::shrink(&pair.program(seed), |cut| fault_of(cut).map(|it| it.is_some()))?;
    let Some(fault) = fault_of(program.clone())? else {
        bail!("`{}` shows no fault when {seed} runs alone", pair.subject);
    };
    print!("{}", script(&[program]));
    eprintln!("{}", fault.description);
    Ok(())
}

/// Two engines that must agree, and the programs that they are given.
struct Pair {
    reference: Engine,
    subject: Engine,
    dialect: &'static str,
    /// The grammar's fact for the mode.
    fact: &'static str,
}

struct Fault {
    description: String,
    /// False if the reference stopped, which may be the program's own fault.
    is_subjects: bool,
}

impl Pair {
    fn new(mode: Mode, seed: u64, neyuki: PathBuf) -> Self {
        let bits = format!("--integer-bits={INTEGER_BITS}");
        let ours = |flags: &[_]| Engine {
            program: neyuki.clone(),
            arguments: ["run", &bits].iter().chain(flags).map(|&word| word.into()).collect(),
        };
        let batch = seed / BATCH;
        match mode {
            Mode::Lua => Self {
                reference: Engine { program: "lua5.4".into(), arguments: Vec::new() },
                subject: ours(&[]),
                dialect: "lua",
                fact: "peer",
            },
            Mode::Tiers => Self {
                reference: ours(&["--no-jit"]),
                subject: match batch % 25 {
                    9 => ours(&["--jit-eager", "--gc-stress"]),
                    _ => ours(&["--jit-eager"]),
                },
                dialect: if batch.is_multiple_of(2) { "lua" } else { "nyk" },
                fact: "tiers",
            },
        }
    }

    fn program(&self, seed: u64) -> String {
        generate(Dice::seeded(seed), &[self.dialect, self.fact])
    }

    /// What is wrong with each program, if anything.
    fn faults(&self, programs: &[String]) -> Result<Vec<Option<Fault>>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let mut outputs = Vec::new();
        for (engine, is_subjects) in [(&self.reference, false), (&self.subject, true)] {
            match engine.run(programs, self.dialect)? {
                Outcome::Finished(printed) => {
                    ensure!(printed.len() == programs.len(), "`{engine}` lost some output");
                    outputs.push(printed);
                }
                Outcome::Stopped { index, reason } => {
                    let mut faults = self.faults(&programs[..index])?;
                    faults.push(Some(Fault { description: reason, is_subjects }));
                    faults.extend(self.faults(&programs[index + 1..])?);
                    return Ok(faults);
                }
            }
        }
        let both = outputs[0].iter().zip(&outputs[1]);
        Ok(both.map(|(expected, actual)| self.difference(expected, actual)).collect())
    }

    fn difference(&self, expected: &str, actual: &str) -> Option<Fault> {
        (expected != actual).then(|| {
            let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
            let [expected, actual] =
                [expected, actual].map(|text| text.lines().nth(same).unwrap_or("(nothing)"));
            let (line, Self { reference, subject, .. }) = (same + 1, self);
            let description =
                format!("output line {line}\n  {reference}: {expected}\n  {subject}: {actual}");
            Fault { description, is_subjects: true }
        })
    }
}
