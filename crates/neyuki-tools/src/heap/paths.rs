//! The shortest path from a root to each object.

use std::collections::VecDeque;
use std::iter;

use super::{Edge, HOST, Label, ROOT, Snapshot};

/// How many steps are shown at each end of a long path.
const STEPS_AT_EACH_END: usize = 6;

impl Snapshot {
    /// How the object with this [identity] is reached, such as `stack > cache.users[3]`. There is
    /// no path if it was not alive.
    ///
    /// [identity]: neyuki_vm::introspect::Introspect::identity
    pub fn path_to(&self, identity: usize) -> Option<String> {
        self.by_identity.get(&identity).map(|node| self.path(*node))
    }

    pub(super) fn path(&self, node: usize) -> String {
        let steps = iter::successors(self.nodes[node].holder, |(from, _)| self.nodes[*from].holder);
        let mut labels: Vec<_> = steps.map(|(_, label)| label).collect();
        labels.reverse();
        let spell = |labels: &[Label]| labels.iter().map(|it| self.step(*it)).collect::<String>();
        let path = match labels.len().saturating_sub(2 * STEPS_AT_EACH_END) {
            0 | 1 => spell(&labels),
            skipped => {
                let (first, rest) = labels.split_at(STEPS_AT_EACH_END);
                format!("{} … {skipped} more … {}", spell(first), spell(&rest[skipped..]))
            }
        };
        path.trim_start_matches(" > ").into()
    }

    fn step(&self, label: Label) -> String {
        match label {
            Label::Item(index) => format!("[{index}]"),
            Label::Field(name) if is_identifier(self.name(name)) => format!(".{}", self.name(name)),
            Label::Field(name) => format!("[{:?}]", self.name(name)),
            Label::Variable(name) | Label::Internal(name) => format!(" > {}", self.name(name)),
        }
    }

    /// Gives every node but the root its holder. What the roots do not reach is the host's: first
    /// the objects that nothing refers to, and then one of each cycle that is left.
    pub(super) fn find_holders(&mut self) {
        self.spread_from(ROOT);
        let mut is_referred_to = vec![false; self.nodes.len()];
        for edge in self.nodes.iter().flat_map(|node| node.strong_edges()) {
            is_referred_to[edge.target] = true;
        }
        let label = Label::Internal(self.intern("value"));
        let objects = HOST + 1..self.nodes.len();
        for target in objects.clone().filter(|node| !is_referred_to[*node]).chain(objects) {
            if self.nodes[target].holder.is_none() {
                self.nodes[HOST].edges.push(Edge { label, target, is_weak: false });
                self.nodes[target].holder = Some((HOST, label));
                self.spread_from(target);
            }
        }
    }

    fn spread_from(&mut self, start: usize) {
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for index in 0..self.nodes[node].edges.len() {
                let Edge { label, target, is_weak } = self.nodes[node].edges[index];
                if !is_weak && self.nodes[target].holder.is_none() {
                    self.nodes[target].holder = Some((node, label));
                    queue.push_back(target);
                }
            }
        }
    }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric())
}
