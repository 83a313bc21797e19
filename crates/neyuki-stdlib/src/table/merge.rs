//! A stable merge sort that asks for one comparison at a time, so that a script can answer.
//!
//! A comparison costs a call, so the aim is few of them. The sort first cuts the input into runs:
//! it takes each stretch that already ascends or strictly descends, and lengthens a short one by
//! binary insertion. Then it merges neighbouring runs, pass by pass, and gallops through a run
//! that keeps winning. Sorted or reversed input takes `n - 1` comparisons, input that is nearly so
//! not many more, and any other about `n log2 n - n`.
//!
//! It orders indices, not values, so the collector has nothing to trace here. Whatever the answers
//! are, it ends, and with a permutation.

use std::hint::select_unpredictable;
use std::mem;
use std::num::NonZeroU64;

/// A sort in progress.
pub struct MergeSort {
    order: Vec<u32>,
    /// Where the current pass merges to.
    merged: Vec<u32>,
    /// Where each run ends.
    run_ends: Vec<usize>,
    shortest_run: usize,
    pair: Pair,
    phase: Phase,
}

/// Asks whether the item at the first index belongs strictly before the one at the second.
/// The two differ, so a question or none fits one register.
#[derive(Clone, Copy)]
pub struct Question(NonZeroU64);

impl Question {
    #[inline(always)]
    fn about(first: u32, second: u32) -> Option<Self> {
        NonZeroU64::new(u64::from(second) << 32 | u64::from(first)).map(Self)
    }

    #[inline(always)]
    pub fn indices(self) -> [usize; 2] {
        [self.0.get() as u32 as usize, (self.0.get() >> 32) as usize]
    }
}

/// A history of answers that favours neither run.
const NO_STREAK: u8 = 0b0101_0101;

#[derive(Clone, Copy)]
enum Phase {
    /// Whether the item at `next` goes on with the run from `start`.
    Scan { start: usize, next: usize, descends: bool },
    /// The item at `next` belongs at a place from `low` to `high` in the run from `start`.
    Insert { start: usize, next: usize, low: usize, high: usize },
    /// Which run of the merge has the next item. Each bit of `history` is an earlier answer.
    Merge { history: u8 },
    /// The items of one run of the merge come next, at most up to `bound`.
    Gallop { is_right: bool, bound: usize, stride: usize },
}

/// What is left of two neighbouring runs.
#[derive(Clone, Copy, Default)]
struct Pair {
    /// The number of the first.
    index: usize,
    left: usize,
    middle: usize,
    right: usize,
    end: usize,
}

impl MergeSort {
    /// Starts to sort `count` items. The first question is about indices 1 and 0.
    pub fn new(count: u32) -> (Self, Option<Question>) {
        // A length from 16 to 32 that makes the number of runs a power of two, or just under.
        let halvings = (count / 32).checked_ilog2().map_or(0, |bits| bits + 1);
        let mut sort = Self {
            order: (0..count).collect(),
            merged: Vec::new(),
            run_ends: Vec::new(),
            shortest_run: count.div_ceil(1 << halvings) as usize,
            pair: Pair::default(),
            phase: Phase::Scan { start: 0, next: 0, descends: false },
        };
        let question = sort.start_run(0);
        (sort, question)
    }

    /// The indices in sorted order, once there is no question left.
    pub fn take_order(&mut self) -> Vec<u32> {
        (self.merged, self.run_ends) = Default::default();
        mem::take(&mut self.order)
    }

    /// Takes the answer to the last question, and gives the next.
    #[inline(always)]
    pub fn answer(&mut self, is_before: bool) -> Option<Question> {
        match self.phase {
            Phase::Merge { history } => {
                self.take_head(is_before);
                match history << 1 | u8::from(is_before) {
                    0 | u8::MAX => self.start_gallop(is_before),
                    history => self.merge(history),
                }
            }
            Phase::Insert { start, next, low, high } => {
                let middle = low.midpoint(high);
                let (low, high) =
                    select_unpredictable(is_before, (low, middle), (middle + 1, high));
                self.insert(start, next, low, high)
            }
            Phase::Scan { start, next, descends } => {
                let descends = if next == start + 1 { is_before } else { descends };
                self.scan(start, next, descends, is_before)
            }
            Phase::Gallop { is_right, bound, stride } => {
                self.leap(is_right, bound, stride, is_before == is_right)
            }
        }
    }

    fn start_run(&mut self, start: usize) -> Option<Question> {
        if start + 1 < self.order.len() {
            self.phase = Phase::Scan { start, next: start + 1, descends: false };
            return Question::about(self.order[start + 1], self.order[start]);
        }
        self.run_ends.extend((start < self.order.len()).then_some(start + 1));
        self.start_merge(0)
    }

    fn end_run(&mut self, end: usize) -> Option<Question> {
        if end == self.order.len() && self.run_ends.is_empty() {
            return None;
        }
        self.run_ends.push(end);
        self.start_run(end)
    }

    #[inline]
    fn scan(
        &mut self,
        start: usize,
        next: usize,
        descends: bool,
        is_before: bool,
    ) -> Option<Question> {
        let end = next + usize::from(is_before == descends);
        if end > next && end < self.order.len() {
            self.phase = Phase::Scan { start, next: end, descends };
            return Question::about(self.order[end], self.order[next]);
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

    #[inline(always)]
    fn insert(&mut self, start: usize, next: usize, low: usize, high: usize) -> Option<Question> {
        if low == high {
            return self.place(start, next, low);
        }
        self.phase = Phase::Insert { start, next, low, high };
        Question::about(self.order[next], self.order[low.midpoint(high)])
    }

    /// Moves the item at `next` to `place` in the run from `start`.
    fn place(&mut self, start: usize, next: usize, place: usize) -> Option<Question> {
        let (item, end) = (self.order[next], next + 1);
        self.order[place..end].iter_mut().fold(item, |carried, slot| mem::replace(slot, carried));
        if end == self.order.len() || end - start == self.shortest_run {
            return self.end_run(end);
        }
        self.insert(start, end, start, end)
    }

    #[inline(always)]
    fn take_head(&mut self, is_right: bool) {
        let Pair { left, right, .. } = &mut self.pair;
        self.merged.push(self.order[select_unpredictable(is_right, *right, *left)]);
        *right += usize::from(is_right);
        *left += usize::from(!is_right);
    }

    #[inline(always)]
    fn merge(&mut self, history: u8) -> Option<Question> {
        let Pair { left, middle, right, end, .. } = self.pair;
        if left == middle || right == end {
            return self.end_merge();
        }
        self.phase = Phase::Merge { history };
        Question::about(self.order[right], self.order[left])
    }

    fn start_gallop(&mut self, is_right: bool) -> Option<Question> {
        let Pair { left, middle, right, end, .. } = self.pair;
        if left == middle || right == end {
            return self.end_merge();
        }
        self.gallop(is_right, if is_right { end } else { middle }, 2)
    }

    /// Asks about an item some way into the winning run, unless that has come to `bound`.
    fn gallop(&mut self, is_right: bool, bound: usize, stride: usize) -> Option<Question> {
        let Pair { left, middle, right, end, .. } = self.pair;
        if bound == if is_right { right } else { left } {
            if bound < if is_right { end } else { middle } {
                self.take_head(!is_right);
            }
            return self.merge(NO_STREAK);
        }
        self.phase = Phase::Gallop { is_right, bound, stride };
        let probe = self.order[self.probe(is_right, bound, stride)];
        if is_right {
            Question::about(probe, self.order[left])
        } else {
            Question::about(self.order[right], probe)
        }
    }

    /// Goes on with a gallop, given whether the item that it asked about has won.
    fn leap(
        &mut self,
        is_right: bool,
        bound: usize,
        stride: usize,
        has_won: bool,
    ) -> Option<Question> {
        let probe = self.probe(is_right, bound, stride);
        if !has_won {
            return self.gallop(is_right, probe, stride);
        }
        let head = if is_right { &mut self.pair.right } else { &mut self.pair.left };
        self.merged.extend_from_slice(&self.order[mem::replace(head, probe + 1)..=probe]);
        self.gallop(is_right, bound, stride.saturating_mul(2))
    }

    /// Strides double until one goes too far. From then on this is a binary search.
    fn probe(&self, is_right: bool, bound: usize, stride: usize) -> usize {
        let head = if is_right { self.pair.right } else { self.pair.left };
        head.saturating_add(stride).min(head.midpoint(bound))
    }

    fn end_merge(&mut self) -> Option<Question> {
        let Pair { index, left, middle, right, end } = self.pair;
        self.merged.extend_from_slice(&self.order[left..middle]);
        self.merged.extend_from_slice(&self.order[right..end]);
        self.start_merge(index + 2)
    }

    /// Starts on the runs `pair` and `pair + 1`, or else on the next pass.
    fn start_merge(&mut self, pair: usize) -> Option<Question> {
        let left = self.merged.len();
        if let Some(&[middle, end]) = self.run_ends.get(pair..pair + 2) {
            self.merged.reserve_exact(self.order.len() - left);
            self.pair = Pair { index: pair, left, middle, right: middle, end };
            return self.merge(NO_STREAK);
        } else if pair == 0 {
            return None;
        }
        self.merged.extend_from_slice(&self.order[left..]);
        mem::swap(&mut self.order, &mut self.merged);
        self.merged.clear();
        self.run_ends = self.run_ends.chunks(2).map(|runs| runs[runs.len() - 1]).collect();
        self.start_merge(0)
    }
}

#[cfg(test)]
mod tests {
    use super::{MergeSort, Question};

    /// The order that the sort finds, and how many questions it asked.
    fn sort(count: usize, mut is_before: impl FnMut(usize, usize) -> bool) -> (Vec<u32>, usize) {
        let ((mut sort, mut question), mut asked) = (MergeSort::new(count as u32), 0);
        while let Some([a, b]) = question.map(Question::indices) {
            (question, asked) = (sort.answer(is_before(a, b)), asked + 1);
        }
        (sort.take_order(), asked)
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
        let nearly_sorted = |index| if index % 100 == 50 { index * 7 % 1000 } else { index };
        assert!(sort(1000, |a, b| nearly_sorted(a) < nearly_sorted(b)).1 < 2500);
    }

    #[test]
    fn any_answers_give_a_permutation() {
        let mut answers = scrambled(100_000, 2).into_iter();
        let (mut order, _) = sort(500, |_, _| answers.next() == Some(1));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..500));
    }
}
