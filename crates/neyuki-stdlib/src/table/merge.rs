//! A stable merge sort that asks for one comparison at a time, so that a script can answer.
//!
//! A comparison costs a call, so the aim is few of them. The sort first cuts the input into runs:
//! it takes each stretch that already ascends or strictly descends, and lengthens a short one by
//! binary insertion. Then it merges neighbouring runs, pass by pass. Sorted or reversed input
//! takes `n - 1` comparisons, and any other about `n log2 n - n`.
//!
//! It orders indices, not values, so the collector has nothing to trace here. Whatever the answers
//! are, it ends, and with a permutation.

/// A sort in progress.
pub struct MergeSort {
    order: Vec<u32>,
    /// Where the current pass merges to.
    merged: Vec<u32>,
    /// Where each run ends.
    run_ends: Vec<usize>,
    shortest_run: usize,
    phase: Phase,
}

/// Asks whether the item at the first index belongs strictly before the one at the second.
pub type Question = Option<(u32, u32)>;

#[derive(Clone, Copy)]
enum Phase {
    /// Whether the item at `next` goes on with the run from `start`.
    Scan { start: usize, next: usize, descends: bool },
    /// The item at `next` belongs at a place from `low` to `high` in the run from `start`.
    Insert { start: usize, next: usize, low: usize, high: usize },
    /// What is left of the run `pair` and the one after it.
    Merge { pair: usize, left: usize, middle: usize, right: usize, end: usize },
}

impl MergeSort {
    /// Starts to sort `count` items. The first question is about indices 1 and 0.
    pub fn new(count: u32) -> (Self, Question) {
        // A length from 16 to 32 that makes the number of runs a power of two, or just under.
        let halvings = (count / 32).checked_ilog2().map_or(0, |bits| bits + 1);
        let mut sort = Self {
            order: (0..count).collect(),
            merged: Vec::new(),
            run_ends: Vec::new(),
            shortest_run: count.div_ceil(1 << halvings) as usize,
            phase: Phase::Scan { start: 0, next: 0, descends: false },
        };
        let question = sort.start_run(0);
        (sort, question)
    }

    /// The indices in sorted order, once there is no question left.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Takes the answer to the last question, and gives the next.
    #[inline(always)]
    pub fn answer(&mut self, is_before: bool) -> Question {
        match &mut self.phase {
            Phase::Merge { pair, left, middle, right, end } => {
                let taken = if is_before { *right } else { *left };
                self.merged.push(self.order[taken]);
                *right += usize::from(is_before);
                *left += usize::from(!is_before);
                if left < middle && right < end {
                    return Some((self.order[*right], self.order[*left]));
                }
                self.merged.extend_from_slice(&self.order[*left..*middle]);
                self.merged.extend_from_slice(&self.order[*right..*end]);
                let following = *pair + 2;
                self.start_merge(following)
            }
            &mut Phase::Insert { start, next, low, high } => {
                let middle = low.midpoint(high);
                let (low, high) = if is_before { (low, middle) } else { (middle + 1, high) };
                self.insert(start, next, low, high)
            }
            &mut Phase::Scan { start, next, descends } => self.scan(
                start,
                next,
                if next == start + 1 { is_before } else { descends },
                is_before,
            ),
        }
    }

    fn start_run(&mut self, start: usize) -> Question {
        if start + 1 < self.order.len() {
            self.phase = Phase::Scan { start, next: start + 1, descends: false };
            return Some((self.order[start + 1], self.order[start]));
        }
        self.run_ends.extend((start < self.order.len()).then_some(start + 1));
        self.start_merge(0)
    }

    fn end_run(&mut self, end: usize) -> Question {
        self.run_ends.push(end);
        self.start_run(end)
    }

    #[inline]
    fn scan(&mut self, start: usize, next: usize, descends: bool, is_before: bool) -> Question {
        let end = next + usize::from(is_before == descends);
        if end > next && end < self.order.len() {
            self.phase = Phase::Scan { start, next: end, descends };
            return Some((self.order[end], self.order[next]));
        }
        if descends {
            self.order[start..end].reverse();
        }
        if end > next || end - start >= self.shortest_run {
            return self.end_run(end);
        }
        // The answer that ended the run already rules out one end of it.
        let (low, high) = if descends { (start + 1, end) } else { (start, end - 1) };
        self.insert(start, end, low, high)
    }

    #[inline]
    fn insert(
        &mut self,
        start: usize,
        mut next: usize,
        mut low: usize,
        mut high: usize,
    ) -> Question {
        if low == high {
            let item = self.order[next];
            self.order.copy_within(low..next, low + 1);
            self.order[low] = item;
            next += 1;
            if next == self.order.len() || next - start == self.shortest_run {
                return self.end_run(next);
            }
            (low, high) = (start, next);
        }
        self.phase = Phase::Insert { start, next, low, high };
        Some((self.order[next], self.order[low.midpoint(high)]))
    }

    /// Starts on the runs `pair` and `pair + 1`, or else on the next pass.
    fn start_merge(&mut self, pair: usize) -> Question {
        let left = self.merged.len();
        if let Some(&[middle, end]) = self.run_ends.get(pair..pair + 2) {
            self.merged.reserve_exact(self.order.len() - left);
            self.phase = Phase::Merge { pair, left, middle, right: middle, end };
            return Some((self.order[middle], self.order[left]));
        } else if pair == 0 {
            return None;
        }
        self.merged.extend_from_slice(&self.order[left..]);
        std::mem::swap(&mut self.order, &mut self.merged);
        self.merged.clear();
        self.run_ends = self.run_ends.chunks(2).map(|runs| runs[runs.len() - 1]).collect();
        self.start_merge(0)
    }
}

#[cfg(test)]
mod tests {
    use super::MergeSort;

    /// The order that the sort finds, and how many questions it asked.
    fn sort(count: usize, mut is_before: impl FnMut(usize, usize) -> bool) -> (Vec<u32>, usize) {
        let ((mut sort, mut question), mut asked) = (MergeSort::new(count as u32), 0);
        while let Some((a, b)) = question {
            (question, asked) = (sort.answer(is_before(a as usize, b as usize)), asked + 1);
        }
        (sort.order().to_vec(), asked)
    }

    fn scrambled(count: usize, modulus: u64) -> Vec<u64> {
        let step = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
        std::iter::successors(Some(7), step).map(|it| (it >> 33) % modulus).take(count).collect()
    }

    #[test]
    fn agrees_with_a_stable_sort() {
        for (count, modulus) in (0..300).flat_map(|count| [(count, 3), (count, 1000)]) {
            let keys = scrambled(count, modulus);
            let mut expected: Vec<u32> = (0..count as u32).collect();
            expected.sort_by_key(|index| keys[*index as usize]);
            assert_eq!(sort(count, |a, b| keys[a] < keys[b]).0, expected);
        }
    }

    #[test]
    fn asks_few_questions() {
        assert_eq!(sort(1000, |a, b| a < b).1, 999);
        assert_eq!(sort(1000, |a, b| a > b).1, 999);
        let keys = scrambled(1000, 1 << 30);
        assert!(sort(1000, |a, b| keys[a] < keys[b]).1 < 8800);
    }

    #[test]
    fn any_answers_give_a_permutation() {
        let mut answers = scrambled(100_000, 2).into_iter();
        let (mut order, _) = sort(500, |_, _| answers.next() == Some(1));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..500));
    }
}
