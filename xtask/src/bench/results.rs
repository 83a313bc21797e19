//! What was measured, and the ratios that follow from it.

use std::collections::HashMap;
use std::num::NonZero;

use super::program::{Program, Suite};
use super::runtime::{Cost, Runtime};

pub struct Results {
    pub rows: Vec<Row>,
    /// How many runs each figure is the best of.
    pub runs: NonZero<usize>,
}

/// One program's fastest run on each runtime.
pub struct Row {
    pub program: Program,
    costs: HashMap<Runtime, Cost>,
}

impl Results {
    pub fn rows_of(&self, suite: Suite) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.program.is_in(suite))
    }

    /// Such as "16 tuned programs", if any of the suite ran.
    pub fn title(&self, suite: Suite) -> Option<String> {
        let count = self.rows_of(suite).count();
        let plural = if count == 1 { "" } else { "s" };
        (count > 0).then(|| format!("{count} {} program{plural}", suite.adjective()))
    }

    /// The geometric mean of [`Row::speed`] over a suite.
    pub fn mean_speed(&self, suite: Suite, subject: Runtime, peer: Runtime) -> Option<f64> {
        let speeds = self.rows_of(suite).filter_map(|row| row.speed(subject, peer));
        let logarithms: Vec<_> = speeds.map(f64::ln).collect();
        let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
        (!logarithms.is_empty()).then(|| mean.exp())
    }
}

impl Row {
    pub fn new(program: Program) -> Self {
        Self { program, costs: HashMap::new() }
    }

    pub fn record(&mut self, runtime: Runtime, cost: Cost) {
        if self.cost(runtime).is_none_or(|best| cost.seconds < best.seconds) {
            self.costs.insert(runtime, cost);
        }
    }

    pub fn cost(&self, runtime: Runtime) -> Option<Cost> {
        self.costs.get(&runtime).copied()
    }

    /// How many times faster than `peer` the subject ran.
    pub fn speed(&self, subject: Runtime, peer: Runtime) -> Option<f64> {
        Some(self.cost(peer)?.seconds / self.cost(subject)?.seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(name: &str, ours: &[f64], luajit: f64) -> Row {
        let mut row = Row::new(Program { name: name.into(), path: name.into() });
        let runs = ours.iter().map(|&seconds| (Runtime::LUA, seconds));
        for (runtime, seconds) in runs.chain([(Runtime::LUAJIT, luajit)]) {
            row.record(runtime, Cost { seconds, peak_mib: 1.0 });
        }
        row
    }

    #[test]
    fn each_suite_has_the_geometric_mean_of_its_fastest_runs() {
        let rows = [
            ("sorting", &[2.0, 1.0, 3.0][..], 8.0),
            ("widgets", &[2.0], 1.0),
            ("new", &[1.0], 3.0),
        ];
        let rows = rows.map(|(name, ours, luajit)| row(name, ours, luajit)).into();
        let results = Results { rows, runs: NonZero::<usize>::MIN };
        let mean = |suite| results.mean_speed(suite, Runtime::LUA, Runtime::LUAJIT);
        let means = [Suite::Tuned, Suite::Newer, Suite::HeldOut].map(mean);
        assert_eq!(format!("{means:.3?}"), "[Some(2.000), Some(3.000), None]");
    }
}
