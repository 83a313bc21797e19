//! The proof that the cases check every error message.
//!
//! The catalogue's `proof` feature logs each entry that a case puts into words, and can make one
//! entry's text wrong. An entry is proven when a case that passes with its text fails without it.

use std::collections::BTreeMap;

use anyhow::Result;
use neyuki_messages::{Dialect, Entry, entries};
use rayon::prelude::*;
use regex_lite::{Regex, escape};

use super::case::{Case, Verdict};
use crate::manual::Page;

/// Texts that scripts match on, one on each line. A word in capitals stands for any value.
const PROMISED_MESSAGES: &str = include_str!("promised.txt");

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Proven,
    NeverRaised,
    NeverChecked,
}

/// Prints a table. Gives the entries that are not proven and the quoted messages that are no entry.
pub fn gaps(passes: &mut [(&Case, Verdict)], pages: &[Page]) -> Result<Vec<String>> {
    // The quickest cases are tried first.
    passes.sort_by_key(|(_, verdict)| verdict.time);
    let entries: Vec<_> = entries().collect();
    let standings = entries.par_iter().with_max_len(1).map(|&it| Ok((it, standing(it, passes)?)));
    let standings = standings.collect::<Result<Vec<_>>>()?;
    print_table(&standings);
    let mut gaps = unknown_quotations(pages)?;
    gaps.extend(standings.iter().filter_map(|(entry, standing)| match standing {
        Standing::Proven => None,
        Standing::NeverRaised => Some(format!("no passing case raises {}", entry.name())),
        Standing::NeverChecked => Some(format!("no case checks the text of {}", entry.name())),
    }));
    Ok(gaps)
}

fn standing(entry: &Entry, passes: &[(&Case, Verdict)]) -> Result<Standing> {
    let mut standing = Standing::NeverRaised;
    for (case, _) in passes.iter().filter(|(_, verdict)| verdict.has_worded(entry)) {
        // An entry that only passes on another text has no words to get wrong.
        if worded_templates(entry).next().is_none()
            || case.run(Some(entry.name()))?.failure.is_some()
        {
            return Ok(Standing::Proven);
        }
        standing = Standing::NeverChecked;
    }
    Ok(standing)
}

fn print_table(standings: &[(&Entry, Standing)]) {
    let mut sections = BTreeMap::<_, [usize; 3]>::new();
    for (entry, standing) in standings {
        sections.entry(entry.section()).or_default()[*standing as usize] += 1;
    }
    println!("\n{:<12}{:>8}{:>14}{:>15}", "messages", "proven", "never raised", "never checked");
    for (section, [proven, never_raised, never_checked]) in sections {
        println!("{section:<12}{proven:>8}{never_raised:>14}{never_checked:>15}");
    }
    println!();
}

fn unknown_quotations(pages: &[Page]) -> Result<Vec<String>> {
    let mut quotations: Vec<_> =
        PROMISED_MESSAGES.lines().map(|it| ("promised.txt".into(), it.into())).collect();
    for page in pages {
        let place = page.path.display().to_string();
        quotations.extend(page.quoted_messages()?.into_iter().map(|it| (place.clone(), it)));
    }
    let catalogue = catalogue_pattern()?;
    quotations.retain(|(_, message): &(String, String)| !catalogue.is_match(message));
    let describe =
        |(place, message)| format!("{place} has `{message}`, but the catalogue does not");
    Ok(quotations.into_iter().map(describe).collect())
}

/// Matches any entry's text, with anything in its fields.
fn catalogue_pattern() -> Result<Regex> {
    let pattern = |template| literal_parts(template).map(escape).collect::<Vec<_>>().join(".*");
    let patterns: Vec<_> = entries().flat_map(worded_templates).map(pattern).collect();
    Ok(Regex::new(&format!("^(?:{})$", patterns.join("|")))?)
}

/// The texts of `entry` that have words of their own, outside the fields.
fn worded_templates(entry: &Entry) -> impl Iterator<Item = &'static str> {
    let templates = [Dialect::Neyuki, Dialect::Lua].map(|dialect| entry.template(dialect));
    templates.into_iter().filter(|it| literal_parts(it).any(|it| it.contains(char::is_alphabetic)))
}

fn literal_parts(template: &str) -> impl Iterator<Item = &str> {
    template.split(['{', '}']).step_by(2)
}

#[test]
fn a_quotation_must_have_an_entrys_words() {
    let catalogue = catalogue_pattern().unwrap();
    assert!(catalogue.is_match("attempted to index a TYPE value"));
    assert!(!catalogue.is_match("attempted to index some value"));
}
