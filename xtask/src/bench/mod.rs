//! `cargo xtask bench`: times `benches/programs` beside other runtimes, and publishes the figures.

mod chart;
mod program;
mod report;
mod results;
mod runtime;

use std::fs;
use std::num::NonZero;

use anyhow::{Result, ensure};

use crate::{cargo, manual};
use program::Program;
use results::{Results, Row};
use runtime::{Installed, Runtime};

const DEFAULT_RUNS: NonZero<usize> = NonZero::new(3).unwrap();
const CHART: &str = "docs/images/speed.svg";
const PARTIAL_CHART: &str = "target/speed.svg";

/// Which programs to time, and how often.
pub struct Request<'a> {
    filters: &'a [&'a str],
    runs: NonZero<usize>,
}

impl<'a> Request<'a> {
    pub fn parse(words: &'a [&'a str]) -> Option<Self> {
        let (filters, runs) = match words {
            [filters @ .., "--runs", runs] => (filters, runs.parse().ok()?),
            filters => (filters, DEFAULT_RUNS),
        };
        filters.iter().all(|filter| !filter.starts_with('-')).then_some(Self { filters, runs })
    }
}

/// Only a run of every program on every runtime rewrites the manual. Any other prints its tables.
pub fn run(Request { filters, runs }: Request) -> Result<()> {
    let mut programs = Program::all()?;
    programs
        .retain(|program| filters.is_empty() || filters.iter().any(|it| program.name.contains(it)));
    ensure!(!programs.is_empty(), "no program matches");
    let runtimes = runtime::installed(&cargo::release_neyuki()?);
    let is_complete = filters.is_empty() && runtimes.len() == Runtime::all().count();

    let rows = programs.into_iter().map(|program| measure(program, &runtimes, runs));
    let results = Results { rows: rows.collect::<Result<_>>()?, runs };
    if is_complete {
        return publish(&results);
    }
    println!("{}", report::details(&results));
    fs::create_dir_all("target")?;
    fs::write(PARTIAL_CHART, chart::draw(&results))?;
    println!("The chart is {PARTIAL_CHART}. The run was partial, so the manual is unchanged.");
    Ok(())
}

/// The runtimes take turns, so that noise falls on all alike. Each keeps its fastest run.
fn measure(program: Program, runtimes: &[Installed], runs: NonZero<usize>) -> Result<Row> {
    eprintln!("timing {}", program.name);
    let mut row = Row::new(program);
    for _ in 0..runs.get() {
        for installed in runtimes {
            row.record(installed.runtime, installed.run(&row.program)?);
        }
    }
    Ok(row)
}

fn publish(results: &Results) -> Result<()> {
    let details = report::details(results);
    println!("{details}");
    fs::write(CHART, chart::draw(results))?;
    manual::rewrite_figures("docs/performance.md", &details)?;
    manual::rewrite_figures("README.md", &report::headline(results))
}
