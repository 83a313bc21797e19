//! Folded stacks, which flame graph tools read.

use std::collections::BTreeMap;

use super::Profile;

impl Profile {
    /// One `outer;inner weight` line for each stack, in microseconds or bytes.
    pub fn folded(&self) -> String {
        let names: Vec<_> = self.functions.iter().map(|it| it.label().replace(';', ",")).collect();
        let mut weights = BTreeMap::<String, u64>::new();
        for (calls, weight) in self.weighted_stacks() {
            let calls: Vec<_> = calls.iter().rev().map(|call| &*names[call.function]).collect();
            *weights.entry(calls.join(";")).or_default() += weight;
        }
        weights.iter().map(|(stack, weight)| format!("{stack} {weight}\n")).collect()
    }
}
