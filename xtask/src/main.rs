//! The project's own tasks. `cargo xtask` lists them.
#![forbid(unsafe_code)]

mod bench;
mod cargo;
mod conformance;
mod differential;
mod manual;
mod scripts;
mod transcripts;

use std::env;
use std::path::Path;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask TASK

  test                  run the Rust tests, the conformance suite, a differential sample,
                        `transcripts` and `scripts`
  conformance [FILTER]  run the cases whose names contain FILTER; without one, run them all and
                        prove that each error message is checked
  differential lua|tiers FIRST END | --show SEED | --shrink SEED
                        compare generated programs with lua5.4, or between the tiers
  transcripts           run the commands that the manual shows
  scripts               lint the project's own scripts, and check their formatting
  bench [FILTER...] [--runs N]
                        time the programs beside other runtimes; a full run rewrites the figures
  docs                  rewrite the generated pages of docs/

`differential`, `transcripts`, `scripts` and `bench` build nothing if NEYUKI names a binary.";

fn main() -> Result<()> {
    // Paths are relative to the workspace from here on.
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => {
            cargo::test()?;
            conformance::run(None)?;
            differential::run_sample()?;
            transcripts::check()?;
            scripts::check()
        }
        ["differential", ref rest @ ..] => differential::run(rest),
        ["conformance"] => conformance::run(None),
        ["conformance", filter] => conformance::run(Some(filter)),
        ["transcripts"] => transcripts::check(),
        ["scripts"] => scripts::check(),
        ["bench", ref rest @ ..] => bench::run(rest),
        ["docs"] => cargo::rewrite_docs(),
        _ => bail!(USAGE),
    }
}
