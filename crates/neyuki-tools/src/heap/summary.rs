//! What holds memory, as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use neyuki_vm::Type;

use super::dominators::dominators;
use super::{Kind, Node, ROOT, Snapshot};
use crate::text::{bytes, percent};

const MAX_ROWS: usize = 20;
/// The tree of holders goes this deep, and leaves out those with less than this share of the heap.
const MAX_DEPTH: usize = 5;
const MIN_PERCENT: u64 = 2;

/// What each node keeps alive: the nodes to which there is no other way.
struct Retention {
    bytes: Vec<u64>,
    /// Each node but the root, with the nearest one that it depends on.
    dominators: Vec<(usize, usize)>,
}

impl Snapshot {
    /// The heap's size by type, and a tree of the objects that keep the most alive, with their paths.
    pub fn summary(&self) -> String {
        let retention = self.retention();
        let whole = retention.bytes[ROOT];
        let is_large = |node: usize| retention.bytes[node] * 100 >= whole * MIN_PERCENT;
        let mut large: Vec<_> = retention.dominators.iter().filter(|it| is_large(it.0)).collect();
        large.sort_by_key(|(node, _)| retention.bytes[*node]);

        let mut out = format!("Heap: {}\n\n{}\n{}", bytes(whole), self.types(), heading());
        let mut stack = vec![(ROOT, 0)];
        while let Some((node, depth)) = stack.pop() {
            if node != ROOT {
                out += &self.row(&retention, node, depth - 1);
            }
            let held =
                large.iter().filter(|(_, dominator)| *dominator == node && depth < MAX_DEPTH);
            stack.extend(held.map(|(held, _)| (*held, depth + 1)));
        }
        out
    }

    /// The paths to the largest objects whose name contains `text`. A string's name is its start, a
    /// function's is the declared one, and that of another object is its `__name` or its type.
    pub fn search(&self, text: &str) -> String {
        let retention = self.retention();
        let matches = |node: &Node| node.type_of().is_some() && self.name(node.name).contains(text);
        let mut found: Vec<_> =
            (0..self.nodes.len()).filter(|it| matches(&self.nodes[*it])).collect();
        found.sort_by_key(|node| Reverse(retention.bytes[*node]));
        let rows = found.iter().take(MAX_ROWS).map(|node| self.row(&retention, *node, 0));
        format!("Objects found: {}\n\n{}{}", found.len(), heading(), rows.collect::<String>())
    }

    fn types(&self) -> String {
        let mut totals = BTreeMap::<&str, (u64, u64)>::new();
        for node in &self.nodes {
            let name = match node.type_of() {
                Some(Type::Table | Type::UserData) => self.name(node.name),
                Some(kind) => kind.name(),
                None => continue,
            };
            let (size, count) = totals.entry(name).or_default();
            *size += node.size;
            *count += 1;
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|(_, total)| Reverse(*total));
        let mut table = format!("{:>11} {:>9}  type\n", "size", "objects");
        for (name, (size, count)) in totals.into_iter().take(MAX_ROWS) {
            table += &format!("{:>11} {count:>9}  {name}\n", bytes(size));
        }
        table
    }

    fn row(&self, retention: &Retention, node: usize, depth: usize) -> String {
        let (size, name) = (retention.bytes[node], self.name(self.nodes[node].name));
        let name = match self.nodes[node].type_of() {
            Some(Type::String) => format!("{name:?}"),
            _ => name.into(),
        };
        let (share, indent) = (percent(size, retention.bytes[ROOT]), "  ".repeat(depth));
        format!("{:>11} {share:>9}  {indent}{}: {name}\n", bytes(size), self.path(node))
    }

    fn retention(&self) -> Retention {
        let targets = |node: usize| self.nodes[node].strong_edges().map(|edge| edge.target);
        let dominators = dominators(self.nodes.len(), targets);
        let mut bytes: Vec<_> = self.nodes.iter().map(|node| node.size).collect();
        dominators.iter().rev().for_each(|&(node, dominator)| bytes[dominator] += bytes[node]);
        Retention { bytes, dominators }
    }
}

impl Node {
    fn type_of(&self) -> Option<Type> {
        if let Kind::Value(kind) = self.kind { Some(kind) } else { None }
    }
}

fn heading() -> String {
    format!("{:>11} {:>9}  path: object\n", "retained", "share")
}
