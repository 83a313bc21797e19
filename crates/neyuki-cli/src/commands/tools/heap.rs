//! `neyuki heap`.

use std::path::PathBuf;

use clap::Args;
use neyuki_tools::Snapshot;

use super::{conclude, report_path, write_reports};
use crate::arguments::Run;
use crate::commands::run::run_within;
use crate::exit::Result;
use crate::{files, termination};

#[derive(Args)]
pub struct Heap {
    /// Write a `.heapsnapshot` file for Chrome's developer tools to PATH
    #[arg(long, value_name = "PATH", value_parser = report_path())]
    snapshot: Option<PathBuf>,
    /// Show the paths to the objects whose text, function name or `__name` contains TEXT
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    #[command(flatten)]
    run: Run,
}

pub fn heap(arguments: &Heap) -> Result {
    termination::catch();
    run_within(&arguments.run, |vm, run| {
        let (result, snapshot) = Snapshot::at_end_of(vm, run);
        let written = write_reports(&[(&arguments.snapshot, &|| snapshot.chrome())]);
        let text = match &arguments.find {
            Some(text) => snapshot.search(text),
            None => snapshot.summary(),
        };
        conclude(result, written.and(files::print(format!("\n{text}"))))
    })
}
