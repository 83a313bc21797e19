//! Heap snapshots: a copy of the graph of living objects, which outlives the VM.
//!
//! [`capture`] copies the graph, [`paths`] finds the shortest way to each object, and
//! [`dominators`] finds what would be freed with it.

mod capture;
mod chrome;
mod dominators;
mod ending;
mod paths;
mod summary;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use neyuki_vm::introspect::Inspector;
use neyuki_vm::{Type, Vm};

/// The node that refers to the VM's roots.
const ROOT: usize = 0;
/// The node that holds what no script can reach: the values of the host, natives and sealed code.
const HOST: usize = 1;

/// The objects that were alive at one moment, and the references between them.
#[derive(Debug, Default)]
pub struct Snapshot {
    nodes: Vec<Node>,
    names: IndexSet<String, RandomState>,
    by_identity: HashMap<usize, usize>,
}

#[derive(Debug)]
struct Node {
    kind: Kind,
    name: Name,
    size: u64,
    edges: Vec<Edge>,
    /// The last step of the shortest path from the root: where it starts, and its label.
    holder: Option<(usize, Label)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Value(Type),
    /// What the closures of one function share.
    Code,
    /// [`ROOT`] or [`HOST`].
    Synthetic,
}

/// An index into a snapshot's names.
#[derive(Clone, Copy, Debug)]
struct Name(usize);

#[derive(Clone, Copy, Debug)]
struct Edge {
    label: Label,
    target: usize,
    is_weak: bool,
}

#[derive(Clone, Copy, Debug)]
enum Label {
    Field(Name),
    Item(u32),
    /// A local or an upvalue.
    Variable(Name),
    /// A reference that the source does not spell, such as that to a metatable.
    Internal(Name),
}

impl Snapshot {
    /// The heap of `vm` now. Inside a host function, that includes the script's locals.
    pub fn take(vm: &Vm) -> Self {
        vm.enter(|cx| Self::of(cx.inspect()))
    }

    fn of(vm: Inspector) -> Self {
        let mut snapshot = capture::capture(vm);
        snapshot.find_holders();
        snapshot
    }

    fn intern(&mut self, name: &str) -> Name {
        Name(self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0))
    }

    fn name(&self, name: Name) -> &str {
        &self.names[name.0]
    }
}

impl Node {
    fn strong_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| !edge.is_weak)
    }
}
