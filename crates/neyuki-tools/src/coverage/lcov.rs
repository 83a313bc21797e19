//! LCOV's tracefile format.

use std::fmt::{self, Write};
use std::path::Path;

use super::{Coverage, File, Position};
use crate::text::printable;

impl Coverage {
    /// A tracefile, as `genhtml` and coverage services read it.
    pub fn lcov(&self) -> String {
        let mut out = String::new();
        for (path, file) in &self.files {
            write_record(&mut out, path, file).expect("a string takes any text");
        }
        out
    }
}

fn write_record(out: &mut String, path: &Path, file: &File) -> fmt::Result {
    let [lines, branches, functions] = file.ratios();
    writeln!(out, "TN:\nSF:{}", printable(&path.to_string_lossy()))?;
    for (position, (name, _)) in &file.functions {
        writeln!(out, "FN:{},{}", position.0, unique_name(name, *position))?;
    }
    for (position, (name, calls)) in &file.functions {
        writeln!(out, "FNDA:{calls},{}", unique_name(name, *position))?;
    }
    writeln!(out, "FNF:{}\nFNH:{}", functions.found, functions.hit)?;
    for ((line, test), ways) in &file.branches {
        for (way, count) in ways.iter().enumerate() {
            let taken = if *ways == [0, 0] { "-".into() } else { count.to_string() };
            writeln!(out, "BRDA:{line},{test},{way},{taken}")?;
        }
    }
    writeln!(out, "BRF:{}\nBRH:{}", branches.found, branches.hit)?;
    for (line, hits) in &file.lines {
        writeln!(out, "DA:{line},{hits}")?;
    }
    writeln!(out, "LH:{}\nLF:{}\nend_of_record", lines.hit, lines.found)
}

/// LCOV tells a file's functions apart by name alone, and a comma would end that.
fn unique_name(name: &str, (line, earlier): Position) -> String {
    let name = name.replace(',', ";");
    if earlier == 0 { format!("{name}:{line}") } else { format!("{name}:{line}#{}", earlier + 1) }
}
