//! The manual's links lead to files that exist.

use std::fs;

use pulldown_cmark::{Event, Parser, Tag};

use crate::workspace;

#[test]
fn every_relative_link_leads_to_a_file() {
    let docs = fs::read_dir(workspace().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.is_file()).chain([workspace().join("README.md")]);
    let mut links = 0;
    for page in pages {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let (file, _) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
                assert!(page.with_file_name(file).exists(), "{}: {dest_url}", page.display());
                links += 1;
            }
        }
    }
    assert!(links > 0);
}
