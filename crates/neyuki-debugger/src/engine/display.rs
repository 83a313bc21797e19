//! Values as one line of text. No script runs to make it, so looking changes nothing.

use bstr::ByteSlice;
use neyuki_syntax::{TokenKind, tokens};
use neyuki_vm::introspect::{Entry, Inspector, Introspect, Key, Scope};
use neyuki_vm::{Dialect, Type, Value};

/// How many bytes of a string are shown by itself, and inside a table.
const LONGEST_STRING: usize = 10_000;
const LONGEST_FIELD: usize = 40;
const PREVIEWED_FIELDS: usize = 5;

/// A string's own text, or else the value's [`preview`].
pub fn plain<'gc>(vm: Inspector<'gc>, value: Value<'gc>) -> String {
    value.as_string().map_or_else(|| preview(vm, value), |string| string.to_text().into_owned())
}

/// The value as source text would spell it, with only the first fields of a table.
pub fn preview<'gc>(vm: Inspector<'gc>, value: Value<'gc>) -> String {
    if value.type_of() != Type::Table {
        return brief(vm, value, LONGEST_STRING);
    }
    let entries = vm.list(Scope::Fields(value), 0..PREVIEWED_FIELDS + 1).unwrap_or_default();
    let items = leading_items(&entries);
    let field = |(index, entry): (usize, &Entry<_>)| match entry.key {
        _ if index == PREVIEWED_FIELDS => "...".into(),
        Key::Value(key) if index >= items => {
            let name = field_name(vm, key, LONGEST_FIELD);
            format!("{name} = {}", brief(vm, entry.value, LONGEST_FIELD))
        }
        _ => brief(vm, entry.value, LONGEST_FIELD),
    };
    format!("{{{}}}", entries.iter().enumerate().map(field).collect::<Vec<_>>().join(", "))
}

/// How many of `entries` have the keys 1, 2, 3 and so on.
pub fn leading_items(entries: &[Entry<Inspector>]) -> usize {
    let is_item = |(index, entry): &(i64, &Entry<Inspector>)| matches!(entry.key, Key::Value(key) if key.as_small_integer() == Some(*index));
    (1..).zip(entries).take_while(is_item).count()
}

/// A key as a table constructor spells it.
pub fn key<'gc>(vm: Inspector<'gc>, key: Value<'gc>) -> String {
    field_name(vm, key, LONGEST_STRING)
}

fn field_name<'gc>(vm: Inspector<'gc>, key: Value<'gc>, room: usize) -> String {
    match key.as_string() {
        Some(name) if name.as_bytes().len() <= room && is_name(name.as_bytes()) => {
            name.to_text().into_owned()
        }
        // Keys must be told apart, which takes a table's address.
        None => format!("[{}]", vm.describe(key).text),
        Some(_) => format!("[{}]", brief(vm, key, room)),
    }
}

fn is_name(text: &[u8]) -> bool {
    let first = tokens(text, Dialect::Lua).next();
    first.is_some_and(|token| {
        token.kind == TokenKind::Name && token.span.range().len() == text.len()
    })
}

fn brief<'gc>(vm: Inspector<'gc>, value: Value<'gc>, room: usize) -> String {
    if let Some(string) = value.as_string() {
        let (shown, rest) = string.as_bytes().split_at(room.min(string.as_bytes().len()));
        let quoted = format!("{:?}", shown.as_bstr()).replace("\\'", "'");
        return if rest.is_empty() { quoted } else { quoted + "..." };
    }
    match vm.proto_of(value).map(|proto| vm.proto_info(proto)) {
        Ok(function) => format!("function {}", function.name.unwrap_or("anonymous")),
        _ if value.type_of() == Type::Table => "{...}".into(),
        _ if value.as_native().is_some() => format!("function {}", vm.describe(value).text),
        _ => vm.describe(value).text,
    }
}
