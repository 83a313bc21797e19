//! Line, branch and function coverage, from the VM's counters.

mod html;
mod lcov;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use neyuki_vm::Vm;
use neyuki_vm::introspect::{Counts, Inspector, Introspect};

use crate::text::{FunctionName, percent, printable};

/// How often each part of each file has run, over any number of runs and VMs.
///
/// A file is a chunk that is named `@path`. Other chunks, and sealed ones, are left out.
#[derive(Debug, Default)]
pub struct Coverage {
    /// By canonical path, where there is one.
    files: BTreeMap<PathBuf, File>,
}

#[derive(Debug, Default)]
struct File {
    /// The path by which it was first loaded.
    name: String,
    lines: BTreeMap<u32, u64>,
    /// How often each test went on, and how often it jumped.
    branches: BTreeMap<Position, [u64; 2]>,
    /// Names and calls. The main chunk is no function.
    functions: BTreeMap<Position, (String, u64)>,
}

/// A line, and how many items of the same kind come before on that line.
type Position = (u32, usize);

/// How many of some items ran.
#[derive(Clone, Copy)]
struct Ratio {
    hit: u64,
    found: u64,
}

impl Coverage {
    /// Adds the counts of the chunks that `vm` loads during `run`.
    pub fn measure<R>(&mut self, vm: &Vm, run: impl FnOnce() -> R) -> R {
        vm.enter(|cx| cx.inspect().start_counting());
        let result = run();
        vm.enter(|cx| {
            let vm = cx.inspect();
            for chunk in vm.stop_counting().chunk_by(|_, next| vm.parent(next.proto).is_some()) {
                self.add_chunk(vm, chunk);
            }
        });
        result
    }

    /// A table of the lines, branches and functions that ran, for each file and for all.
    pub fn summary(&self) -> String {
        let row = |[lines, branches, functions]: [String; 3], name: &str| {
            format!("{lines:>18} {branches:>18} {functions:>18}  {name}\n")
        };
        let mut table = row(["lines", "branches", "functions"].map(Into::into), "file");
        let files = self.files.values().map(|file| (file.ratios(), &*file.name));
        for (ratios, name) in files.chain([(self.ratios(), "total")]) {
            table += &row(ratios.map(|ratio| ratio.to_string()), name);
        }
        table
    }

    /// `functions` starts with the main chunk.
    fn add_chunk<'gc>(&mut self, vm: Inspector<'gc>, functions: &[Counts<Inspector<'gc>>]) {
        let Some(name) = vm.proto_info(functions[0].proto).chunk.strip_prefix('@') else { return };
        let path = fs::canonicalize(name).unwrap_or_else(|_| Path::new(name).into());
        let new = || File { name: printable(name), ..File::default() };
        let file = self.files.entry(path).or_insert_with(new);
        file.add_lines(functions.iter().flat_map(|function| &function.lines));

        let branches = functions.iter().flat_map(|function| &function.branches);
        for (position, branch) in positioned(branches.map(|branch| (branch.line, branch))) {
            let [continued, jumped] = file.branches.entry(position).or_default();
            *continued += branch.continued;
            *jumped += branch.jumped;
        }
        let calls = functions[1..].iter().map(|function| {
            let FunctionName { name, line, .. } = FunctionName::of_script(vm, function.proto);
            (line, (name, function.calls))
        });
        for (position, (name, calls)) in positioned(calls) {
            file.functions.entry(position).or_insert((name, 0)).1 += calls;
        }
    }

    fn ratios(&self) -> [Ratio; 3] {
        ratios(self.files.values())
    }
}

impl File {
    /// A line that several functions share has run as often as the busiest of them ran it.
    fn add_lines<'a>(&mut self, counts: impl Iterator<Item = &'a (u32, u64)>) {
        let mut most = BTreeMap::new();
        for &(line, hits) in counts {
            most.entry(line).and_modify(|most| *most = hits.max(*most)).or_insert(hits);
        }
        most.into_iter().for_each(|(line, hits)| *self.lines.entry(line).or_default() += hits);
    }

    fn ratios(&self) -> [Ratio; 3] {
        ratios([self].into_iter())
    }
}

/// Of lines, branches and functions.
fn ratios<'a>(files: impl Iterator<Item = &'a File> + Clone) -> [Ratio; 3] {
    [
        Ratio::of(files.clone().flat_map(|file| file.lines.values())),
        Ratio::of(files.clone().flat_map(|file| file.branches.values().flatten())),
        Ratio::of(files.flat_map(|file| file.functions.values().map(|(_, calls)| calls))),
    ]
}

/// Numbers the items of each line. Those of stripped code have no line, and are left out.
fn positioned<T>(items: impl Iterator<Item = (u32, T)>) -> impl Iterator<Item = (Position, T)> {
    let mut seen = BTreeMap::new();
    items.filter(|(line, _)| *line > 0).map(move |(line, item)| {
        let earlier = *seen.entry(line).and_modify(|earlier| *earlier += 1).or_insert(0);
        ((line, earlier), item)
    })
}

impl Ratio {
    fn of<'a>(counts: impl Iterator<Item = &'a u64>) -> Self {
        counts.fold(Self { hit: 0, found: 0 }, |Self { hit, found }, count| Self {
            hit: hit + u64::from(*count > 0),
            found: found + 1,
        })
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{} {:>6}", self.hit, self.found, percent(self.hit, self.found))
    }
}
