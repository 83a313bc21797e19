//! How the reports spell names and amounts.

use neyuki_vm::Proto;
use neyuki_vm::introspect::{Inspector, Introspect};

/// `text` without the characters that would end a report's line, or that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// A function as the reports show it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionName {
    pub name: String,
    /// The chunk of a script function.
    pub file: Option<String>,
    /// Where it starts, or 0.
    pub line: u32,
}

impl FunctionName {
    pub fn of_script<'gc>(vm: Inspector<'gc>, proto: Proto<'gc>) -> Self {
        let (info, is_main) = (vm.proto_info(proto), vm.parent(proto).is_none());
        let name = info.name.unwrap_or(if is_main { "main chunk" } else { "anonymous" });
        let file = info.chunk.strip_prefix('@').unwrap_or(info.label);
        Self { name: printable(name), file: Some(printable(file)), line: info.first_line }
    }

    pub fn without_source(name: &str) -> Self {
        Self { name: printable(name), file: None, line: 0 }
    }

    /// The name, with the place `line` in the function's file.
    pub fn at_line(&self, line: u32) -> String {
        match (&self.file, line) {
            (None, _) => self.name.clone(),
            (Some(file), 0) => format!("{} ({file})", self.name),
            (Some(file), _) => format!("{} ({file}:{line})", self.name),
        }
    }

    /// The name, with the place where the function starts.
    pub fn label(&self) -> String {
        self.at_line(self.line)
    }
}

pub fn bytes(amount: u64) -> String {
    match amount {
        ..1024 => format!("{amount} B"),
        1024..1_048_576 => format!("{:.1} KiB", amount as f64 / 1024.0),
        _ => format!("{:.1} MiB", amount as f64 / 1_048_576.0),
    }
}

/// Rounded down, so that `100.0%` means all.
pub fn percent(part: u64, whole: u64) -> String {
    match (u128::from(part) * 1000).checked_div(whole.into()) {
        Some(permille) => format!("{}.{}%", permille / 10, permille % 10),
        None => "-".into(),
    }
}
