//! `--coverage`.

use std::path::PathBuf;

use clap::Args;
use neyuki_syntax::read_source;
use neyuki_tools::Coverage;
use neyuki_vm::Vm;

use super::{conclude, report_path, write_reports};
use crate::exit::Result;
use crate::{report, termination};

#[derive(Args)]
pub struct CoverageOptions {
    /// Write line, branch and function coverage to PATH, as LCOV
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    coverage: Option<PathBuf>,
    /// Write coverage to PATH, as a web page
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    coverage_html: Option<PathBuf>,
}

/// Adds up the coverage of any number of VMs, if that is wanted.
pub struct Meter(Option<Coverage>);

impl CoverageOptions {
    /// Does `work`, and reports what it has measured, however it ends.
    pub fn reporting(&self, work: impl FnOnce(&mut Meter) -> Result) -> Result {
        let is_wanted = self.coverage.is_some() || self.coverage_html.is_some();
        if is_wanted {
            termination::catch();
        }
        let mut meter = Meter(is_wanted.then(Coverage::default));
        let result = work(&mut meter);
        let Some(coverage) = meter.0 else { return result };
        report::line(format_args!("\n{}", coverage.summary().trim_end()));
        let written = write_reports(&[
            (&self.coverage, &|| coverage.lcov()),
            (&self.coverage_html, &|| coverage.html(|path| read_source(path).ok())),
        ]);
        conclude(result, written)
    }
}

impl Meter {
    /// Counts the code that `run` loads into `vm`.
    pub fn measure(&mut self, vm: &Vm, run: impl FnOnce() -> Result) -> Result {
        match &mut self.0 {
            Some(coverage) => coverage.measure(vm, run),
            None => run(),
        }
    }
}
