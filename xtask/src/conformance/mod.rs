//! `cargo xtask conformance`: every script case and example in each tier, every Rust test, and the
//! proof that they check each error message.

mod case;
mod discovery;
mod functions;
mod proof;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::{cargo, manual};
use functions::Functions;

pub fn run(filter: Option<&str>) -> Result<()> {
    let (build, pages, scratch) = (cargo::build()?, manual::pages()?, tempfile::tempdir()?);
    let mut cases = discovery::scripts(&build)?;
    cases.extend(discovery::examples(&build, &pages, scratch.path())?);
    cases.extend(discovery::rust_tests(&build)?);
    cases.retain(|case| filter.is_none_or(|filter| case.name.contains(filter)));
    ensure!(!cases.is_empty(), "no case matches");

    let verdicts = cases.par_iter().with_max_len(1).map(|case| {
        let verdict = case.run(None)?;
        if let Some(failure) = &verdict.failure {
            println!("FAIL {}: {failure}", case.name);
        }
        Ok((case, verdict))
    });
    let mut passes = verdicts.collect::<Result<Vec<_>>>()?;
    passes.retain(|(_, verdict)| verdict.failure.is_none());
    let failed = cases.len() - passes.len();
    let functions = Functions::of(passes.iter().map(|(_, verdict)| verdict));
    functions.print_table();
    let mut gaps: Vec<_> = functions.strays().collect();
    if filter.is_none() {
        gaps.extend(functions.idle_declarations());
        gaps.extend(proof::gaps(&mut passes, &pages)?);
    }
    gaps.iter().for_each(|gap| println!("GAP {gap}"));
    println!("conformance: {} passed, {failed} failed", passes.len());
    ensure!(failed == 0, "some cases failed");
    ensure!(gaps.is_empty(), "some messages are not proven");
    Ok(())
}
