//! Random changes to a graph, made both in a heap under stress and in plain vectors.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use neyuki_gc::{Ephemeron, Gc, GcCell, GcRefCell, Heap, Mutation, Rootable, Trace, Weak};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const EDGES: usize = 3;

type Pointer<'gc> = Gc<'gc, Node<'gc>>;

#[derive(Trace)]
struct Node<'gc> {
    #[trace(skip)]
    life: Life,
    edges: [GcCell<Option<Pointer<'gc>>>; EDGES],
    weak: GcRefCell<Option<Weak<'gc, Node<'gc>>>>,
    entry: GcRefCell<Option<Ephemeron<'gc, Node<'gc>, Node<'gc>>>>,
    /// Makes a node slow to scan, so that a major cycle takes many steps.
    ballast: Vec<u8>,
}

/// Keeps a node's id in a set until it is dropped.
struct Life(usize, Rc<RefCell<BTreeSet<usize>>>);

impl Drop for Life {
    fn drop(&mut self) {
        assert!(self.1.borrow_mut().remove(&self.0), "a node was dropped twice");
    }
}

struct Graph;

impl Rootable for Graph {
    type Root<'gc> = Node<'gc>;
}

#[derive(Clone, Default)]
struct Model {
    edges: [Option<usize>; EDGES],
    weak: Option<usize>,
    entry: Option<(usize, usize)>,
}

/// Nodes are picked by their rank among those that can be reached.
#[derive(Clone, Debug)]
enum Change {
    /// Puts a new node in an edge, in front of what was there.
    Insert(usize, usize),
    Link(usize, usize, usize),
    /// Moves an edge to another node, which hides it from a collector without a barrier.
    Move(usize, usize, usize),
    Weaken(usize, usize),
    /// Maps a key to a new node.
    Associate(usize, usize),
    Collect,
}

fn change() -> impl Strategy<Value = Change> {
    let (node, edge) = (|| 0..1000_usize, || 0..EDGES);
    prop_oneof![
        12 => (node(), edge()).prop_map(|(a, edge)| Change::Insert(a, edge)),
        2 => (node(), edge(), node()).prop_map(|(a, edge, b)| Change::Link(a, edge, b)),
        4 => (node(), edge(), node()).prop_map(|(a, edge, b)| Change::Move(a, edge, b)),
        3 => (node(), node()).prop_map(|(a, b)| Change::Weaken(a, b)),
        3 => (node(), node()).prop_map(|(a, b)| Change::Associate(a, b)),
        1 => Just(Change::Collect),
    ]
}

#[derive(Default)]
struct World {
    models: Vec<Model>,
    alive: Rc<RefCell<BTreeSet<usize>>>,
}

impl World {
    fn node<'gc>(&mut self) -> Node<'gc> {
        let life = Life(self.models.len(), self.alive.clone());
        self.alive.borrow_mut().insert(life.0);
        self.models.push(Model::default());
        let (edges, weak, entry) = Default::default();
        Node { life, edges, weak, entry, ballast: vec![0; 200] }
    }

    fn set_edge<'gc>(
        &mut self,
        mc: Mutation<'gc>,
        from: Pointer<'gc>,
        edge: usize,
        to: Option<Pointer<'gc>>,
    ) {
        from.set(mc, &from.edges[edge], to);
        self.models[from.life.0].edges[edge] = to.map(|to| to.life.0);
    }

    fn apply<'gc>(&mut self, mc: Mutation<'gc>, nodes: &[Pointer<'gc>], change: &Change) {
        let pick = |rank: usize| nodes[rank % nodes.len()];
        match *change {
            Change::Insert(from, edge) => {
                let new = Gc::new(mc, self.node());
                self.set_edge(mc, new, edge, pick(from).edges[edge].get());
                self.set_edge(mc, pick(from), edge, Some(new));
            }
            Change::Link(from, edge, to) => self.set_edge(mc, pick(from), edge, Some(pick(to))),
            Change::Move(from, edge, to) => {
                self.set_edge(mc, pick(to), edge, pick(from).edges[edge].get());
                self.set_edge(mc, pick(from), edge, None);
            }
            Change::Weaken(from, to) => {
                *pick(from).borrow_mut(mc, &pick(from).value().weak) = Some(Weak::new(pick(to)));
                self.models[pick(from).life.0].weak = Some(pick(to).life.0);
            }
            Change::Associate(holder, key) => {
                let (holder, key, value) = (pick(holder), pick(key), Gc::new(mc, self.node()));
                *holder.borrow_mut(mc, &holder.value().entry) = Some(Ephemeron::new(key, value));
                self.models[holder.life.0].entry = Some((key.life.0, value.life.0));
            }
            Change::Collect => {}
        }
    }

    /// The nodes that must be alive.
    fn reachable(&self) -> BTreeSet<usize> {
        let mut found = BTreeSet::from([0]);
        loop {
            let held = found.iter().map(|id| &self.models[*id]).flat_map(
                |Model { edges, entry, .. }| {
                    let value =
                        entry.filter(|(key, _)| found.contains(key)).map(|(_, value)| value);
                    edges.iter().copied().chain([value]).flatten()
                },
            );
            let new: Vec<_> = held.filter(|id| !found.contains(id)).collect();
            if new.is_empty() {
                return found;
            }
            found.extend(new);
        }
    }

    /// Checks every node that any pointer leads to, weak ones too, and lists them.
    fn explore<'gc>(&mut self, root: Pointer<'gc>) -> Vec<Pointer<'gc>> {
        let (mut seen, mut pending, alive) = (BTreeMap::new(), vec![root], self.alive.borrow());
        while let Some(node) = pending.pop() {
            if seen.insert(node.life.0, node).is_some() {
                continue;
            }
            assert!(alive.contains(&node.life.0));
            let edges = node.edges.each_ref().map(GcCell::get);
            let weak = node.weak.borrow().as_ref().and_then(Weak::upgrade);
            let entry = node.entry.borrow().as_ref().and_then(Ephemeron::get);
            let model = &mut self.models[node.life.0];
            model.weak.take_if(|target| !alive.contains(target));
            model.entry.take_if(|(key, _)| !alive.contains(key));
            assert_eq!(edges.map(|edge| edge.map(|to| to.life.0)), model.edges);
            assert_eq!(weak.map(|target| target.life.0), model.weak);
            assert_eq!(entry.map(|(key, value)| (key.life.0, value.life.0)), model.entry);
            pending.extend(edges.into_iter().chain([weak]).flatten());
            pending.extend(entry.into_iter().flat_map(<[_; 2]>::from));
        }
        seen.into_values().collect()
    }
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_heap_keeps_what_the_model_reaches(changes in prop::collection::vec(change(), 1..300)) {
        let mut world = World::default();
        let mut heap = Heap::<Graph>::new(|_| world.node());
        heap.set_stress(true);
        for change in &changes {
            heap.enter(|mc, root| {
                let nodes = world.explore(root);
                world.apply(mc, &nodes, change);
            });
            if let Change::Collect = change {
                heap.collect();
                prop_assert_eq!(&world.reachable(), &*world.alive.borrow());
            }
            prop_assert!(world.reachable().is_subset(&world.alive.borrow()));
        }
        drop(heap);
        prop_assert!(world.alive.borrow().is_empty());
    }
}
