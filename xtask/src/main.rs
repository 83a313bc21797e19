//! The project's own tasks. `cargo xtask` lists them.
#![forbid(unsafe_code)]

mod bench;
mod cargo;
mod cargo_lines;
mod conformance;
mod differential;
mod manual;
mod scripts;
mod task;
mod transcripts;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use task::{Task, USAGE};

fn main() -> Result<()> {
    // Paths are relative to the workspace from here on.
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let arguments: Vec<_> = env::args().skip(1).collect();
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    Task::parse(&words).context(USAGE)?.run()
}
