//! The commands and options that measure a script: `profile`, `heap` and `--coverage`.

mod coverage;
mod heap;
mod profile;

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
pub use coverage::{CoverageOptions, Meter};
pub use heap::{Heap, heap};
use neyuki_messages::command;
use neyuki_vm::Dialect;
pub use profile::{Profile, profile};

use crate::exit::{self, Result};
use crate::files;

/// Where a report is to go, if it is wanted, and how to make it.
type Report<'a> = (&'a Option<PathBuf>, &'a dyn Fn() -> String);

/// Refuses a script's name, which a forgotten path would otherwise make the report's.
fn report_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match Dialect::of_path(&path) {
        Some(_) => Err(command::output_is_input(path.display()).to_string()),
        None => Ok(path),
    })
}

/// Writes each report that is wanted, even if another cannot be written.
fn write_reports(reports: &[Report]) -> Result {
    exit::each(reports, |(path, make)| {
        path.as_ref().map_or(Ok(()), |path| files::write(path, make().as_bytes()))
    })
}

/// Fails if the script or its reports did. The script's status comes first.
fn conclude(script: Result, reports: Result) -> Result {
    let reports = exit::each([reports], |result| result);
    script.and(reports)
}
