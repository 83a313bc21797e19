//! `neyuki profile`.

use std::path::PathBuf;

use clap::Args;
use neyuki_tools::{Measure, Profiler};

use super::{conclude, report_path, write_reports};
use crate::arguments::Run;
use crate::commands::run::run_within;
use crate::exit::Result;
use crate::{files, termination};

#[derive(Args)]
pub struct Profile {
    /// Measure the bytes that are allocated, instead of time
    #[arg(long)]
    alloc: bool,
    /// Write an interactive flame graph to PATH, as a web page
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    html: Option<PathBuf>,
    /// Write folded stacks to PATH
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    folded: Option<PathBuf>,
    /// Write a file for the Firefox Profiler to PATH
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    firefox: Option<PathBuf>,
    /// List this many functions, and this many lines
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    run: Run,
}

pub fn profile(arguments: &Profile) -> Result {
    let measure = if arguments.alloc { Measure::Allocation } else { Measure::Time };
    termination::catch();
    run_within(&arguments.run, |vm, run| {
        let profiler = Profiler::start(vm, measure);
        let result = run();
        let profile = profiler.stop();
        let written = write_reports(&[
            (&arguments.html, &|| profile.flame_graph()),
            (&arguments.folded, &|| profile.folded()),
            (&arguments.firefox, &|| profile.firefox()),
        ]);
        conclude(result, written.and(files::print(format!("\n{}", profile.summary(arguments.top)))))
    })
}
