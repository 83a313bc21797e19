//! Tables as the REPL shows them: like the constructor that would make them.

use neyuki_syntax::{TokenKind, tokens};
use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, Metamethod, Table, Value};

/// A table that is wider than this gets a line for each entry.
const WIDTH: usize = 72;
const MAX_DEPTH: usize = 6;
/// How many entries of one table, and of one value with all that it holds, are shown.
const MAX_ENTRIES: usize = 100;
const MAX_TOTAL_ENTRIES: usize = 1000;

/// What to print for `value`: the text of a table that has no `__tostring`, else `value` itself.
pub fn readable<'gc>(cx: Cx<'gc>, dialect: Dialect, value: Value<'gc>) -> Result<'gc, Value<'gc>> {
    match value.as_table() {
        Some(table) if cx.metamethod(dialect, value, Metamethod::ToString).is_nil() => {
            let mut printer = Printer { cx, dialect, open: Vec::new(), budget: MAX_TOTAL_ENTRIES };
            Ok(cx.string(printer.table(table)?)?.into())
        }
        _ => Ok(value),
    }
}

struct Printer<'gc> {
    cx: Cx<'gc>,
    dialect: Dialect,
    /// The tables around the one being shown.
    open: Vec<Table<'gc>>,
    budget: usize,
}

impl<'gc> Printer<'gc> {
    fn value(&mut self, value: Value<'gc>) -> Result<'gc, String> {
        if let Some(table) = value.as_table() {
            self.table(table)
        } else if let Some(string) = value.as_string() {
            Ok(quoted(string.as_bytes()))
        } else {
            Ok(self.cx.raw_tostring(self.dialect, value)?.to_text().into_owned())
        }
    }

    fn table(&mut self, table: Table<'gc>) -> Result<'gc, String> {
        if self.open.contains(&table) {
            return Ok("<cycle>".into());
        } else if self.open.len() == MAX_DEPTH {
            return Ok("{ ... }".into());
        }
        self.open.push(table);
        let entries = self.entries(table)?;
        self.open.pop();
        let line = entries.join(", ");
        Ok(if entries.is_empty() {
            "{}".into()
        } else if line.len() <= WIDTH && !line.contains('\n') {
            format!("{{ {line} }}")
        } else {
            format!("{{\n    {},\n}}", entries.join(",\n").replace('\n', "\n    "))
        })
    }

    fn entries(&mut self, table: Table<'gc>) -> Result<'gc, Vec<String>> {
        let (mut entries, mut previous, mut items) = (Vec::new(), Value::NIL, 0);
        while let Some((key, value)) = table.next_sorted(self.cx, previous)? {
            if entries.len() == MAX_ENTRIES || self.budget == 0 {
                entries.push("...".into());
                break;
            }
            self.budget -= 1;
            let label = if key.as_small_integer() == Some(items + 1) {
                items += 1;
                String::new()
            } else {
                self.label(key)?
            };
            entries.push(label + &self.value(value)?);
            previous = key;
        }
        Ok(entries)
    }

    fn label(&mut self, key: Value<'gc>) -> Result<'gc, String> {
        Ok(match key.as_string().filter(|name| is_name(name.as_bytes(), self.dialect)) {
            Some(name) => format!("{} = ", name.to_text()),
            None => format!("[{}] = ", self.value(key)?),
        })
    }
}

/// Whether `text` could be written after a dot.
pub fn is_name(text: &[u8], dialect: Dialect) -> bool {
    let first = tokens(text, dialect).next();
    first.is_some_and(|it| it.kind == TokenKind::Name && it.span.range() == (0..text.len()))
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        text.push_str(&chunk.valid().escape_debug().to_string().replace("\\'", "'"));
        text.push_str(&chunk.invalid().escape_ascii().to_string());
    }
    text + "\""
}
