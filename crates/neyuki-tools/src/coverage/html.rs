//! The coverage page.

use std::path::Path;

use maud::{Markup, html};

use super::{Coverage, File, Ratio};
use crate::page::page;

impl Coverage {
    /// A web page that shows each file with its counts. `read` gives a file's text, if it can.
    pub fn html(&self, read: impl Fn(&Path) -> Option<Vec<u8>>) -> String {
        let cells = |ratios: [Ratio; 3]| html! { @for ratio in ratios { td { (ratio) } } };
        let body = html! {
            table {
                tr { th.text { "File" } th { "Lines" } th { "Branches" } th { "Functions" } }
                @for (index, file) in self.files.values().enumerate() {
                    tr { td.text { a href={ "#file" (index) } { (file.name) } } (cells(file.ratios())) }
                }
                tr { td.text { b { "Total" } } (cells(self.ratios())) }
            }
            @for (index, (path, file)) in self.files.iter().enumerate() {
                h2 id={ "file" (index) } { (file.name) }
                (missed_functions(file))
                @match read(path).filter(|_| !file.lines.is_empty()) {
                    Some(source) => (listing(file, &String::from_utf8_lossy(&source))),
                    None => p { "The source is not available." },
                }
            }
        };
        page("Coverage", body)
    }
}

fn missed_functions(file: &File) -> Markup {
    let missed = file.functions.iter().filter(|(_, (_, calls))| *calls == 0);
    let names: Vec<_> =
        missed.map(|((line, _), (name, _))| format!("{name} (line {line})")).collect();
    html! { @if !names.is_empty() { p { "Never called: " (names.join(", ")) } } }
}

fn listing(file: &File, source: &str) -> Markup {
    html! {
        table.source {
            tr { th { "Line" } th { "Runs" } th { "Branches" } th {} }
            @for (line, text) in (1..).zip(source.lines()) { (row(file, line, text)) }
        }
    }
}

fn row(file: &File, line: u32, text: &str) -> Markup {
    let hits = file.lines.get(&line);
    let tests = file.branches.range((line, 0)..=(line, usize::MAX));
    let branches = Ratio::of(tests.flat_map(|(_, ways)| ways));
    let class = hits.map(|hits| match hits {
        0 => "missed",
        _ if branches.hit < branches.found => "partial",
        _ => "hit",
    });
    html! {
        tr class=[class] {
            td { (line) }
            td { @if let Some(hits) = hits { (hits) } }
            td { @if branches.found > 0 { (branches.hit) "/" (branches.found) } }
            td.text { (text) }
        }
    }
}
