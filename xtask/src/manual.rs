//! The project's Markdown: the examples in it, the messages that it quotes and its figures.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex_lite::Regex;
use walkdir::WalkDir;

/// The lines around the measured figures of a page.
const FIGURES_START: &str = "<!-- Written by `cargo xtask bench`. -->";
const FIGURES_END: &str = "<!-- End of the written part. -->";

pub struct Page {
    pub path: PathBuf,
    text: String,
}

/// A fenced block of code.
pub struct Block {
    pub line: usize,
    /// What follows the opening fence, such as `nyk` or `lua,no_run`.
    pub tag: String,
    pub text: String,
}

/// The README, `docs/`, and each crate's README.
pub fn pages() -> Result<Vec<Page>> {
    let mut pages = Vec::new();
    for root in ["README.md", "docs", "crates"] {
        for entry in WalkDir::new(root).max_depth(2).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(Page::read(&path)?);
            }
        }
    }
    Ok(pages)
}

/// Puts `figures` in place of those of the page at `path`.
pub fn rewrite_figures(path: &str, figures: &str) -> Result<()> {
    let text = Page::read(path.as_ref())?.with_figures(figures);
    Ok(fs::write(path, text.with_context(|| format!("{path} has no place for figures"))?)?)
}

impl Page {
    fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), text: fs::read_to_string(path)? })
    }

    fn with_figures(&self, figures: &str) -> Option<String> {
        let (before, rest) = self.text.split_once(FIGURES_START)?;
        let (_, after) = rest.split_once(FIGURES_END)?;
        Some(format!("{before}{FIGURES_START}\n\n{figures}\n{FIGURES_END}{after}"))
    }

    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut events = Parser::new(&self.text).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) = event else { continue };
            let text = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            let line = self.text[..range.start].lines().count() + 1;
            blocks.push(Block { line, tag: tag.into_string(), text: text.collect() });
        }
        blocks
    }

    /// Each code span, and each line of an `sh` block, that calls Cargo, from that word on.
    pub fn cargo_lines(&self) -> Result<Vec<String>> {
        let spans = Parser::new(&self.text).filter_map(|event| match event {
            Event::Code(code) => Some(code.into_string()),
            _ => None,
        });
        let scripts = self.blocks().into_iter().filter(|it| it.tag == "sh").map(|it| it.text);
        let code = spans.chain(scripts).collect::<Vec<_>>().join("\n");
        let call = Regex::new(r"\bcargo [^#\n]*")?;
        Ok(call.find_iter(&code).map(|line| line.as_str().trim_end().into()).collect())
    }

    /// The code spans that follow "raises", "fails with" or "stops with" and hold several words.
    pub fn quoted_messages(&self) -> Result<Vec<String>> {
        let introduction = Regex::new(r"(?i)\b(raises?|(fail|stop)s?\s+with)\s*$")?;
        let (mut messages, mut prose) = (Vec::new(), String::new());
        for event in Parser::new(&self.text) {
            match event {
                Event::Text(text) => prose.push_str(&text),
                Event::SoftBreak => prose.push(' '),
                other => {
                    if let (Event::Code(code), true) = (other, introduction.is_match(&prose)) {
                        messages.extend(code.contains(' ').then(|| code.into_string()));
                    }
                    prose.clear();
                }
            }
        }
        Ok(messages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_blocks_and_quoted_messages() {
        let text = "`a b` raises\n`too big`, or raises `v`.\n\n```nyk\nf()\ng()\n```\n";
        let page = Page { path: PathBuf::new(), text: text.into() };
        assert_eq!(page.quoted_messages().unwrap(), ["too big"]);
        let [block] = &page.blocks()[..] else { panic!("there is one block") };
        assert_eq!((block.line, &*block.tag, &*block.text), (4, "nyk", "f()\ng()\n"));
    }

    #[test]
    fn finds_calls_of_cargo() {
        let text = "`A=1 cargo test`, `cargo-fuzz`\n\n```sh\nls\ncargo xtask docs # why\n```\n";
        let page = Page { path: PathBuf::new(), text: text.into() };
        assert_eq!(page.cargo_lines().unwrap(), ["cargo test", "cargo xtask docs"]);
    }

    #[test]
    fn new_figures_replace_only_the_old() {
        let text = |figures| format!("a\n{FIGURES_START}\n\n{figures}\n{FIGURES_END}\nb\n");
        let page = Page { path: PathBuf::new(), text: text("old\n") };
        assert_eq!(page.with_figures("new\n"), Some(text("new\n")));
    }
}
