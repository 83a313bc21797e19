//! Which object each other one depends on to stay alive.
//!
//! This is the algorithm of Lengauer and Tarjan, in its simple form. A heap can be a list of
//! millions, so nothing here recurses. Inside, nodes go by their place in a depth-first search.

/// Each node that can be reached from node 0, with its immediate dominator, which comes earlier.
/// Node 0 itself is left out.
pub fn dominators<Targets: Iterator<Item = usize>>(
    nodes: usize,
    targets: impl Fn(usize) -> Targets,
) -> Vec<(usize, usize)> {
    let Search { order, parents, sources } = Search::new(nodes, targets);
    let mut forest = Forest::new(order.len());
    let (mut dominator, mut waiting) = (vec![0; order.len()], vec![Vec::new(); order.len()]);
    for node in (1..order.len()).rev() {
        for &source in &sources[node] {
            let best = forest.best_above(source);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        let parent = parents[node];
        waiting[forest.semi[node]].push(node);
        forest.ancestor[node] = Some(parent);
        for waiter in std::mem::take(&mut waiting[parent]) {
            let best = forest.best_above(waiter);
            dominator[waiter] = if forest.semi[best] < forest.semi[waiter] { best } else { parent };
        }
    }
    let settle = |node: usize| {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node]];
        }
        (order[node], order[dominator[node]])
    };
    (1..order.len()).map(settle).collect()
}

/// The graph, renumbered in depth-first order.
struct Search {
    /// The original number of each node.
    order: Vec<usize>,
    parents: Vec<usize>,
    /// The nodes that refer to each.
    sources: Vec<Vec<usize>>,
}

impl Search {
    fn new<Targets: Iterator<Item = usize>>(
        nodes: usize,
        targets: impl Fn(usize) -> Targets,
    ) -> Self {
        let mut search = Self { order: vec![0], parents: vec![0], sources: vec![Vec::new()] };
        let mut places = vec![None; nodes];
        places[0] = Some(0);
        let mut stack = vec![(0, targets(0))];
        while let Some((source, rest)) = stack.last_mut() {
            let source = *source;
            let Some(target) = rest.next() else {
                stack.pop();
                continue;
            };
            let place = *places[target].get_or_insert_with(|| {
                stack.push((search.order.len(), targets(target)));
                search.order.push(target);
                search.parents.push(source);
                search.sources.push(Vec::new());
                search.order.len() - 1
            });
            search.sources[place].push(source);
        }
        search
    }
}

/// The part of the search tree that has been dealt with, its paths compressed.
struct Forest {
    /// Each node's semidominator.
    semi: Vec<usize>,
    ancestor: Vec<Option<usize>>,
    /// The node with the least semidominator on the way to each node's ancestor.
    best: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    fn new(nodes: usize) -> Self {
        let each: Vec<_> = (0..nodes).collect();
        Self { semi: each.clone(), ancestor: vec![None; nodes], best: each, path: Vec::new() }
    }

    /// The node with the least semidominator between `start` and the top of its tree.
    fn best_above(&mut self, start: usize) -> usize {
        let mut node = start;
        while let Some(above) = self.ancestor[node].filter(|it| self.ancestor[*it].is_some()) {
            self.path.push((node, above));
            node = above;
        }
        while let Some((node, above)) = self.path.pop() {
            if self.semi[self.best[above]] < self.semi[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const NODES: usize = 12;

    fn reached_without(graph: &[Vec<usize>], removed: Option<usize>) -> Vec<usize> {
        let (mut reached, mut stack) = (Vec::new(), vec![0]);
        while let Some(node) = stack.pop() {
            if Some(node) != removed && !reached.contains(&node) {
                reached.push(node);
                stack.extend(&graph[node]);
            }
        }
        reached
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn a_node_dominates_what_is_lost_with_it(graph in vec(vec(0..NODES, 1..4), NODES)) {
            let mut above = [None; NODES];
            for (node, dominator) in super::dominators(NODES, |it| graph[it].iter().copied()) {
                above[node] = Some(dominator);
            }
            for removed in 0..NODES {
                let left = reached_without(&graph, Some(removed));
                for node in reached_without(&graph, None) {
                    let mut chain = std::iter::successors(Some(node), |it| above[*it]);
                    prop_assert_eq!(chain.any(|it| it == removed), !left.contains(&node));
                }
            }
        }
    }
}
