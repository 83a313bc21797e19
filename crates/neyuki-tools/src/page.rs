//! The frame of the HTML reports, which need no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = "
body { font: 14px system-ui, sans-serif; margin: 1.5em; color: #1f2328; background: white }
h1 { font-size: 1.4em }
h2 { font-size: 1.1em; margin-top: 2em }
svg { width: 100% }
table { border-collapse: collapse }
th, td { padding: 0.2em 0.8em; text-align: right }
th { border-bottom: 1px solid #d1d9e0 }
.text { text-align: left }
.source { width: 100%; font: 13px ui-monospace, monospace }
.source td { padding-block: 0; white-space: pre; tab-size: 4; color: #59636e }
.source td.text { width: 100%; color: inherit }
.hit { background: #dafbe1 }
.partial { background: #fff1b3 }
.missed { background: #ffd8d3 }
";

pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}
