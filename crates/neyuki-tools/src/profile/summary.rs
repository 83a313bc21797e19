//! The heaviest functions and lines, as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Location, Profile};
use crate::text::percent;

#[derive(Default)]
struct Cost {
    own: u64,
    /// With the functions that it calls.
    total: u64,
}

impl Profile {
    /// Tables of the `rows` heaviest functions and lines. A line's own cost includes that of the
    /// natives that it calls, and of the collections that it sets off.
    pub fn summary(&self, rows: usize) -> String {
        let functions = self.table("function", rows, |call| {
            Some(Location { line: self.functions[call.function].line, ..call })
        });
        let lines = self.table("line", rows, |call| (call.line > 0).then_some(call));
        format!("{}\n\n{functions}\n{lines}", self.title())
    }

    /// Adds up the samples by the row that `row_of` gives each call.
    fn table(
        &self,
        title: &str,
        rows: usize,
        row_of: impl Fn(Location) -> Option<Location>,
    ) -> String {
        let mut costs = BTreeMap::<Location, Cost>::new();
        for (calls, weight) in self.weighted_stacks() {
            let mut places: Vec<_> = calls.into_iter().filter_map(&row_of).collect();
            let Some(innermost) = places.first() else { continue };
            costs.entry(*innermost).or_default().own += weight;
            // Recursion counts once.
            places.sort_unstable();
            places.dedup();
            places.into_iter().for_each(|place| costs.entry(place).or_default().total += weight);
        }
        let mut costs = Vec::from_iter(costs);
        costs.sort_by_key(|(_, cost)| Reverse((cost.own, cost.total)));

        let whole = self.total();
        let show =
            |weight| format!("{:>11} {:>6}", self.measure.show(weight), percent(weight, whole));
        let mut table = format!("{:>18} {:>18}  {title}\n", "self", "total");
        for (place, cost) in costs.iter().take(rows) {
            let name = self.functions[place.function].at_line(place.line);
            table += &format!("{} {}  {name}\n", show(cost.own), show(cost.total));
        }
        table
    }
}
