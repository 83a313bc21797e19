//! What each native function raised in the cases, against what it declares.

use std::collections::{BTreeMap, BTreeSet};

use super::case::Verdict;

/// The record of each native, by its name in scripts.
pub struct Functions(BTreeMap<String, Record>);

/// Names in the catalogue.
#[derive(Default)]
struct Record {
    /// Entries, and whole sections.
    declared: BTreeSet<String>,
    raised: BTreeSet<String>,
    undeclared: BTreeSet<String>,
}

impl Functions {
    pub fn of<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Self {
        Self::of_deeds(verdicts.flat_map(Verdict::deeds))
    }

    fn of_deeds<'a>(deeds: impl Iterator<Item = [&'a str; 3]>) -> Self {
        let mut records = BTreeMap::<_, Record>::new();
        for [verb, function, name] in deeds {
            let record = records.entry(function.to_owned()).or_default();
            let names = match verb {
                "declares" => &mut record.declared,
                "raises" => &mut record.raised,
                _ => &mut record.undeclared,
            };
            names.insert(name.to_owned());
        }
        Self(records)
    }

    /// Lists the functions that raised anything. `raised` counts the language's own errors too.
    pub fn print_table(&self) {
        println!("\n{:<28}{:>10}{:>8}{:>12}", "function", "declared", "raised", "undeclared");
        for (function, record) in &self.0 {
            let [declared, raised, undeclared] =
                [&record.declared, &record.raised, &record.undeclared].map(BTreeSet::len);
            if raised + undeclared > 0 {
                println!("{function:<28}{declared:>10}{:>8}{undeclared:>12}", raised + undeclared);
            }
        }
    }

    /// A complaint for each entry that a function raised without declaring it.
    pub fn strays(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(function, record)| {
            let complaint =
                move |name| format!("{function} raises {name}, but does not declare it");
            record.undeclared.iter().map(complaint)
        })
    }

    /// A complaint for each declaration that no case bears out.
    pub fn idle_declarations(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(function, record)| {
            let is_idle = |declared: &&String| {
                let section = format!("{declared}::");
                !record.raised.iter().any(|it| it == *declared || it.starts_with(&section))
            };
            let complaint = move |name| format!("no passing case has {function} raise {name}");
            record.declared.iter().filter(is_idle).map(complaint)
        })
    }
}

#[test]
fn declarations_and_deeds_must_agree() {
    let deeds = [
        ["declares", "find", "pattern"],
        ["raises", "find", "pattern::too_complex"],
        ["declares", "rep", "string::unused"],
        ["strays", "rep", "string::other"],
    ];
    let functions = Functions::of_deeds(deeds.into_iter());
    let gaps: Vec<_> = functions.strays().chain(functions.idle_declarations()).collect();
    let expected = [
        "rep raises string::other, but does not declare it",
        "no passing case has rep raise string::unused",
    ];
    assert_eq!(gaps, expected);
}
