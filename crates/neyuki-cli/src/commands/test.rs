//! `neyuki test`.

use std::fs;
use std::path::Path;
use std::time::Instant;

use neyuki_check::Globals;
use neyuki_messages::command;

use super::tools::Meter;
use crate::arguments::{Test, VmOptions};
use crate::exit::{Exit, Result};
use crate::files;
use crate::machine::{Invocation, Machine};
use crate::source::Source;

pub fn test(arguments: &Test) -> Result {
    arguments.coverage.reporting(|meter| run_all(arguments, meter))
}

fn run_all(Test { paths, vm, .. }: &Test, meter: &mut Meter) -> Result {
    for path in paths {
        fs::metadata(path).map_err(|error| command::cannot_read(path.display(), error))?;
    }
    let (scripts, started) = (files::sources(paths, 1)?, Instant::now());
    let mut failed = 0;
    for script in &scripts {
        let started = Instant::now();
        let verdict = match run_fresh(script, vm, meter).err().map_or(0, Exit::report) {
            0 => format!("ok ({}ms)", started.elapsed().as_millis()),
            status @ (Exit::INTERRUPTED | Exit::TERMINATED) => return Err(Exit::Status(status)),
            _ => {
                failed += 1;
                "FAILED".into()
            }
        };
        files::print(format!("  test {} ... {verdict}\n", script.display()))?;
    }
    let (passed, seconds) = (scripts.len() - failed, started.elapsed().as_secs_f64());
    let verdict = if failed == 0 { "ok" } else { "FAILED" };
    files::print(format!(
        "\nTest result: {verdict}. {passed} passed; {failed} failed; finished in {seconds:.2}s\n"
    ))?;
    if failed == 0 { Ok(()) } else { Err(Exit::Reported) }
}

fn run_fresh(path: &Path, options: &VmOptions, meter: &mut Meter) -> Result {
    let source = Source::read(path, None)?;
    let program = source.compile(Some(&Globals::default()))?;
    let invocation = Invocation { words: vec![path.into()], ..Invocation::default() };
    let machine = Machine::new(options, invocation, Some(path))?;
    meter.measure(&machine.vm, || machine.run(&program, &source))
}
