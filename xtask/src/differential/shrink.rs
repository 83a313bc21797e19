//! Cuts a program down to the lines that a fault needs.

use anyhow::Result;

/// Drops statements, and the blocks around statements, for as long as `is_faulty` holds.
pub fn shrink(program: &str, mut is_faulty: impl FnMut(String) -> Result<bool>) -> Result<String> {
    let mut lines: Vec<_> = program.lines().collect();
    loop {
        let length = lines.len();
        for first in (0..length).rev() {
            for candidate in cuts(&lines, first) {
                if is_faulty(candidate.join("\n") + "\n")? {
                    lines = candidate;
                    break;
                }
            }
        }
        if lines.len() == length {
            return Ok(lines.join("\n") + "\n");
        }
    }
}

/// `lines` without the statement that starts at `first`, and with only the body of it.
fn cuts<'a>(lines: &[&'a str], first: usize) -> Vec<Vec<&'a str>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (before, rest) = lines.split_at(first);
    let Some((head, rest)) = rest.split_first() else { return Vec::new() };
    let body = rest.iter().take_while(|line| indent(line) > indent(head)).count();
    match rest.split_at(body) {
        ([], after) => vec![[before, after].concat()],
        (body, [_end, after @ ..]) => {
            vec![[before, after].concat(), [before, body, after].concat()]
        }
        (_, []) => Vec::new(),
    }
}
