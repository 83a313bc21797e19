//! The flame graph.

use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};
use maud::{PreEscaped, html};

use super::{Measure, Profile};
use crate::page::page;

impl Profile {
    /// A web page with a flame graph that zooms and searches. It needs no other file.
    pub fn flame_graph(&self) -> String {
        let body = match self.svg() {
            Some(svg) => PreEscaped(svg),
            None => html! { p { "The program ended before the first sample." } },
        };
        page(&self.title(), body)
    }

    /// The `svg` element, in which inferno has escaped the names. It draws no empty graph.
    fn svg(&self) -> Option<String> {
        let mut options = Options::default();
        options.title = "Click to zoom".into();
        options.direction = Direction::Inverted;
        options.deterministic = true;
        options.text_truncate_direction = TextTruncateDirection::Right;
        options.count_name = if self.measure == Measure::Time { "µs" } else { "bytes" }.into();
        let mut document = Vec::new();
        flamegraph::from_lines(&mut options, self.folded().lines(), &mut document).ok()?;
        let mut document = String::from_utf8(document).ok()?;
        Some(document.split_off(document.find("<svg")?))
    }
}
