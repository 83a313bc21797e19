//! An SVG chart of our speed on each program against LuaJIT's, with the suites side by side.

use maud::{Markup, html};

use super::program::Suite;
use super::results::{Results, Row};
use super::runtime::Runtime;

const TITLE: &str = "Speed as a multiple of LuaJIT's (longer is faster)";
const SUITES: [Suite; 2] = [Suite::Tuned, Suite::Newer];

const PANEL_WIDTH: f64 = 420.0;
/// Where the bars start in a panel, and the length of the longest.
const BARS_LEFT: f64 = 120.0;
const BARS_WIDTH: f64 = 250.0;
const ROWS_TOP: f64 = 66.0;
const ROW_HEIGHT: f64 = 19.0;
const BAR_HEIGHT: f64 = 13.0;

const STYLE: &str = "
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.heading { font-size: 14px; font-weight: 600 }
.ahead { fill: #3b82c4 }
.behind { fill: #d9822b }
line { stroke: #1f2328; stroke-dasharray: 3 2 }
";

pub fn draw(results: &Results) -> String {
    let scale = BARS_WIDTH / results.rows.iter().filter_map(speed).fold(1.0, f64::max);
    let most_rows = SUITES.map(|suite| results.rows_of(suite).count()).into_iter().max();
    let height = top_of_row(most_rows.unwrap_or_default()) + 2.0 * ROW_HEIGHT;
    let width = PANEL_WIDTH * SUITES.len() as f64;
    let chart = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) viewBox={ "0 0 " (width) " " (height) } {
            title { (TITLE) }
            style { (STYLE) }
            rect width=(width) height=(height) fill="white" {}
            text.heading x="16" y="24" { (TITLE) }
            @for (index, suite) in SUITES.into_iter().enumerate() {
                g transform={ "translate(" (index as f64 * PANEL_WIDTH) ")" } {
                    @if let Some(panel) = panel(results, suite, scale) { (panel) }
                }
            }
        }
    };
    chart.into_string() + "\n"
}

fn panel(results: &Results, suite: Suite, scale: f64) -> Option<Markup> {
    let bar = |row| Some((speed(row)?, &row.program.name));
    let mut bars = Vec::from_iter(results.rows_of(suite).filter_map(bar));
    bars.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mean = results.mean_speed(suite, Runtime::LUA, Runtime::LUAJIT)?;
    let (parity, bottom) = ((BARS_LEFT + scale).round(), top_of_row(bars.len()));
    Some(html! {
        text x="16" y="52" { (results.title(suite)?) (format!(": {mean:.2}× in geometric mean")) }
        line x1=(parity) x2=(parity) y1=(ROWS_TOP - 5.0) y2=(bottom + 2.0) {}
        text x=(parity) y=(bottom + 16.0) text-anchor="middle" { "LuaJIT" }
        @for (index, (speed, name)) in bars.into_iter().enumerate() {
            @let (top, length) = (top_of_row(index), (speed * scale).round());
            @let baseline = top + BAR_HEIGHT - 2.0;
            @let standing = if speed < 1.0 { "behind" } else { "ahead" };
            text x=(BARS_LEFT - 8.0) y=(baseline) text-anchor="end" { (name) }
            rect class=(standing) x=(BARS_LEFT) y=(top) width=(length) height=(BAR_HEIGHT) {}
            text x=(parity.max(BARS_LEFT + length) + 5.0) y=(baseline) { (format!("{speed:.2}")) }
        }
    })
}

fn speed(row: &Row) -> Option<f64> {
    row.speed(Runtime::LUA, Runtime::LUAJIT)
}

fn top_of_row(index: usize) -> f64 {
    ROWS_TOP + index as f64 * ROW_HEIGHT
}
