//! The command line.

use anyhow::Result;

use crate::{bench, cargo, conformance, differential, scripts, transcripts};

pub const USAGE: &str = "usage: cargo xtask TASK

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

pub enum Task<'a> {
    Test,
    Conformance(Option<&'a str>),
    Differential(differential::Request),
    Transcripts,
    Scripts,
    Bench(bench::Request<'a>),
    Docs,
}

impl<'a> Task<'a> {
    /// `words` are those after `cargo xtask`.
    pub fn parse(words: &'a [&'a str]) -> Option<Self> {
        Some(match words {
            ["test"] => Self::Test,
            ["conformance"] => Self::Conformance(None),
            ["conformance", filter] => Self::Conformance(Some(filter)),
            ["differential", rest @ ..] => Self::Differential(differential::Request::parse(rest)?),
            ["transcripts"] => Self::Transcripts,
            ["scripts"] => Self::Scripts,
            ["bench", rest @ ..] => Self::Bench(bench::Request::parse(rest)?),
            ["docs"] => Self::Docs,
            _ => return None,
        })
    }

    pub fn run(self) -> Result<()> {
        match self {
            Self::Test => {
                cargo::test()?;
                conformance::run(None)?;
                differential::run_sample()?;
                transcripts::check()?;
                scripts::check()
            }
            Self::Conformance(filter) => conformance::run(filter),
            Self::Differential(request) => differential::run(request),
            Self::Transcripts => transcripts::check(),
            Self::Scripts => scripts::check(),
            Self::Bench(request) => bench::run(request),
            Self::Docs => cargo::rewrite_docs(),
        }
    }
}
