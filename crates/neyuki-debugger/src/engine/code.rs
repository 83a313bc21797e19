//! An outline of the loaded files, in which breakpoints find their places. It keeps no code alive.

use std::collections::{HashMap, HashSet};
use std::path::{self, Path, PathBuf};
use std::{fs, iter};

use neyuki_vm::Proto;
use neyuki_vm::introspect::{Inspector, Introspect, ProtoId, ProtoInfo, Query};

/// The outline is not searched for collected functions until it has this many.
const SMALL_OUTLINE: usize = 128;

#[derive(Default)]
pub struct Code {
    /// By canonical path, so that any spelling of a file finds it.
    files: HashMap<PathBuf, Vec<Function>>,
    /// Where each chunk name led when it was first seen.
    paths: HashMap<String, PathBuf>,
    known: HashSet<ProtoId>,
    /// How many functions the latest survey found.
    surveyed: usize,
}

struct Function {
    id: ProtoId,
    name: Option<String>,
    /// From the `function` keyword to the `end`.
    span: (u32, u32),
    /// Those that have code, ascending.
    lines: Vec<u32>,
}

impl Code {
    /// Finds the code that is alive in the heap, and forgets the rest.
    pub fn survey(&mut self, vm: Inspector) {
        self.files.clear();
        self.known.clear();
        for proto in vm.find(Query::Objects).into_iter().filter_map(|it| vm.proto_of(it).ok()) {
            self.outline(vm, proto);
        }
        self.surveyed = self.known.len();
    }

    /// Takes in a chunk that has just been loaded, and tells whether it is a file's.
    pub fn add<'gc>(&mut self, vm: Inspector<'gc>, main: Proto<'gc>) -> bool {
        // A program that loads the same files again and again must not fill the outline.
        if self.known.len() > SMALL_OUTLINE.max(2 * self.surveyed) {
            self.survey(vm);
        }
        self.outline(vm, main);
        self.known.contains(&vm.proto_info(main).id)
    }

    /// Adds the whole chunk that `member` is in, if that is a file's and is new.
    fn outline<'gc>(&mut self, vm: Inspector<'gc>, member: Proto<'gc>) {
        let info = vm.proto_info(member);
        let Some(path) = self.path_of(&info).filter(|_| !self.known.contains(&info.id)) else {
            return;
        };
        let functions = self.files.entry(canonical(&path)).or_default();
        let main = iter::successors(Some(member), |proto| vm.parent(*proto)).last();
        let mut protos = Vec::from_iter(main);
        while let Some(proto) = protos.pop() {
            let ProtoInfo { id, name, first_line, last_line, .. } = vm.proto_info(proto);
            if self.known.insert(id) {
                let span = (first_line, if first_line == 0 { u32::MAX } else { last_line });
                let (name, lines) = (name.map(str::to_owned), vm.lines(proto));
                functions.push(Function { id, name, span, lines });
                protos.extend(vm.children(proto));
            }
        }
    }

    /// The absolute path of the file that a function is written in, if it is in one.
    pub fn path_of(&mut self, function: &ProtoInfo<Inspector>) -> Option<PathBuf> {
        let name = function.chunk;
        let is_bare_path = !function.dialect.is_lua() && !name.starts_with('=');
        let path = name.strip_prefix('@').or(is_bare_path.then_some(name))?;
        let absolute = || path::absolute(path).unwrap_or_else(|_| path.into());
        Some(self.paths.entry(name.into()).or_insert_with(absolute).clone())
    }

    pub fn has_file(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    /// The line on which a breakpoint at `line` stops, and the functions that have code there. A
    /// line without code gives way to the next one of the innermost function around it.
    pub fn find_line(&self, file: &Path, line: u32) -> Option<(u32, Vec<ProtoId>)> {
        let functions = self.files.get(file)?;
        let having = |line: u32| {
            let has_line = |it: &&Function| it.lines.binary_search(&line).is_ok();
            let ids: Vec<_> = functions.iter().filter(has_line).map(|it| it.id).collect();
            (!ids.is_empty()).then_some((line, ids))
        };
        having(line).or_else(|| {
            let around = functions.iter().filter(|it| (it.span.0..=it.span.1).contains(&line));
            let next = |it: &Function| Some((it.span.0, *it.lines.iter().find(|it| **it > line)?));
            having(around.filter_map(next).max()?.1)
        })
    }

    /// The functions that are declared as `name`, or as a field or method of that name.
    pub fn find_functions(&self, name: &str) -> Vec<ProtoId> {
        let name = name.replace(':', ".");
        let is_named = |function: &&Function| {
            let owner = function.name.as_ref().and_then(|it| it.strip_suffix(&name));
            owner.is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
        };
        self.files.values().flatten().filter(is_named).map(|function| function.id).collect()
    }
}

/// The one spelling of `path`. A host may name a chunk after a file that does not exist.
pub fn canonical(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| path::absolute(path)).unwrap_or_else(|_| path.into())
}
