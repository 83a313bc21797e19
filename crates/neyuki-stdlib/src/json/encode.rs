//! From values to JSON text.

use std::io::Write;
use std::ops::Range;

use neyuki_messages::data;
use neyuki_vm::native::{Args, Continuation, Result, Step};
use neyuki_vm::{Cx, Dialect, Str, Table, Trace, Value};

use super::strings::{make_room, write_quoted};
use super::{MAX_DEPTH, null};
use crate::fields::option;

const SPACES: &[u8; 16] = b"                ";
/// Where the float printer's own choice is the positional form, as ours is.
const PLAIN_FLOATS: Range<f64> = 1e-4..1e15;
/// The room that is made before each value: enough for any scalar but a string or a big integer,
/// and for all the punctuation up to the next value.
const SLACK: usize = 64 + MAX_DEPTH;

/// A walk over a value, which pauses whenever a `__tojson` must be called.
#[derive(Trace)]
pub struct Encoder<'gc> {
    #[trace(skip)]
    out: Vec<u8>,
    indent: Option<Str<'gc>>,
    sorts_keys: bool,
    null: Table<'gc>,
    /// The tables being written, outermost first.
    open: Vec<Open<'gc>>,
    /// How many of those are arrays or objects.
    depth: usize,
    /// The members still to be written of all open objects, the next one last.
    members: Vec<(Str<'gc>, Value<'gc>)>,
}

#[derive(Trace)]
struct Open<'gc> {
    table: Table<'gc>,
    #[trace(skip)]
    form: Form,
    written: usize,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Array,
    Object,
    /// The table's stand-in is being written. It is listed only so that cycles are seen.
    Replaced,
}

/// A `__tojson` and the table to call it with.
type Conversion<'gc> = (Value<'gc>, Table<'gc>);

impl<'gc> Encoder<'gc> {
    pub fn new(cx: Cx<'gc>, options: Option<Table<'gc>>) -> Result<'gc, Self> {
        let indent = options.map_or(Value::NIL, |options| options.get_field(cx, "indent"));
        Ok(Self {
            out: Vec::with_capacity(2 * SLACK),
            indent: indentation(cx, indent)?.filter(|indent| !indent.is_empty()),
            sorts_keys: option(cx, options, "sortKeys")?.unwrap_or(true),
            null: null(cx),
            open: Vec::new(),
            depth: 0,
            members: Vec::new(),
        })
    }

    pub fn start(mut self, cx: Cx<'gc>, value: Value<'gc>) -> Result<'gc, Step<'gc>> {
        Ok(match self.write_from(cx, value)? {
            Some((function, table)) => cx.call_then(function, &[table.into()], self),
            None => Step::value(cx.string(&self.out)?),
        })
    }

    /// Writes `value` and all that follows it, up to the end or the next conversion.
    fn write_from(
        &mut self,
        cx: Cx<'gc>,
        mut value: Value<'gc>,
    ) -> Result<'gc, Option<Conversion<'gc>>> {
        loop {
            cx.charge(1)?;
            make_room(cx, &mut self.out, SLACK)?;
            match value.as_table() {
                Some(table) if table == self.null => self.out.extend_from_slice(b"null"),
                Some(table) => {
                    if let Some(function) = self.open_table(cx, table)? {
                        return Ok(Some((function, table)));
                    }
                }
                None => write_scalar(cx, &mut self.out, value)?,
            }
            let Some(next) = self.next_value(cx)? else { return Ok(None) };
            value = next;
        }
    }

    /// Starts on `table`, and gives its `__tojson` if it has one.
    fn open_table(&mut self, cx: Cx<'gc>, table: Table<'gc>) -> Result<'gc, Option<Value<'gc>>> {
        if self.open.iter().any(|open| open.table == table) {
            return Err(data::json_cycle().into());
        }
        let conversion = metafield(cx, table, "__tojson");
        let nesting = if conversion.is_some() { self.open.len() - self.depth } else { self.depth };
        if nesting >= MAX_DEPTH + usize::from(conversion.is_some()) {
            return Err(data::json_depth().into());
        }
        let (form, count) = if conversion.is_some() {
            (Form::Replaced, 0)
        } else if is_array(cx, table) {
            self.out.push(b'[');
            (Form::Array, table.raw_len())
        } else {
            self.out.push(b'{');
            (Form::Object, self.list_members(cx, table)?)
        };
        self.depth += usize::from(form != Form::Replaced);
        self.open.push(Open { table, form, written: 0, count });
        Ok(conversion)
    }

    fn list_members(&mut self, cx: Cx<'gc>, table: Table<'gc>) -> Result<'gc, usize> {
        let first = self.members.len();
        if let Some(fields) = table.sorted_fields(cx) {
            self.members.reserve(fields.len());
            for (name, value) in fields.rev() {
                if !value.is_nil() {
                    self.members.push((name, value));
                }
            }
            return Ok(self.members.len() - first);
        }
        let mut list = |key: Value<'gc>, value| {
            let name = key.as_string().map_or_else(|| number_key(cx, key), Ok)?;
            cx.reserve(&mut self.members, 1).map(|()| self.members.push((name, value)))
        };
        if self.sorts_keys {
            table.entries(cx).try_for_each(|(key, value)| list(key, value))?;
            // Most keys differ in their first byte, which spares the call that compares the rest.
            self.members[first..].sort_unstable_by(|(a, _), (b, _)| {
                b.first().cmp(&a.first()).then_with(|| b.as_bytes().cmp(a))
            });
        } else {
            let mut previous = Value::NIL;
            while let Some((key, value)) = table.next_sorted(cx, previous)? {
                list(key, value)?;
                previous = key;
            }
            self.members[first..].reverse();
        }
        Ok(self.members.len() - first)
    }

    /// Closes the tables that are complete, and writes what comes before the next value.
    #[inline(always)]
    fn next_value(&mut self, cx: Cx<'gc>) -> Result<'gc, Option<Value<'gc>>> {
        while let Some(open) = self.open.last_mut() {
            let Open { table, form, written, count } = *open;
            if written < count {
                open.written += 1;
                if written > 0 {
                    self.out.push(b',');
                }
                self.break_line(cx)?;
                return match form {
                    Form::Array => Ok(Some(table.get_index(cx, written as i64 + 1))),
                    _ => self.next_member(cx),
                };
            }
            self.open.pop();
            if form != Form::Replaced {
                self.depth -= 1;
                if count > 0 {
                    self.break_line(cx)?;
                }
                self.out.push(if form == Form::Array { b']' } else { b'}' });
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn next_member(&mut self, cx: Cx<'gc>) -> Result<'gc, Option<Value<'gc>>> {
        let Some((key, value)) = self.members.pop() else { return Ok(None) };
        write_quoted(cx, &mut self.out, &key)?;
        self.out.push(b':');
        if self.indent.is_some() {
            self.out.push(b' ');
        }
        Ok(Some(value))
    }

    #[inline(always)]
    fn break_line(&mut self, cx: Cx<'gc>) -> Result<'gc, ()> {
        let Some(indent) = self.indent else { return Ok(()) };
        cx.write_bytes(&mut self.out, b"\n")?;
        (0..self.depth).try_for_each(|_| cx.write_bytes(&mut self.out, &indent))
    }
}

impl<'gc> Continuation<'gc> for Encoder<'gc> {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        Ok(match self.write_from(cx, results.first().copied().unwrap_or_default())? {
            Some((function, table)) => cx.call_again(function, &[table.into()]),
            None => Step::value(cx.string(&self.out)?),
        })
    }
}

fn indentation<'gc>(cx: Cx<'gc>, option: Value<'gc>) -> Result<'gc, Option<Str<'gc>>> {
    if option.is_nil() || option.as_string().is_some() {
        return Ok(option.as_string());
    }
    let spaces = option.to_integer().and_then(|count| SPACES.get(..count.try_into().ok()?));
    cx.string(spaces.ok_or_else(data::json_indent)?).map(Some)
}

#[inline]
fn metafield<'gc>(cx: Cx<'gc>, table: Table<'gc>, name: &'static str) -> Option<Value<'gc>> {
    Some(table.metatable()?.get_field(cx, name)).filter(|field| field.is_truthy())
}

fn is_array<'gc>(cx: Cx<'gc>, table: Table<'gc>) -> bool {
    let is_marked = || table.is_marked_as_array() || metafield(cx, table, "__jsonarray").is_some();
    (table.raw_len() > 0 || is_marked()) && table.has_only_items(cx)
}

fn number_key<'gc>(cx: Cx<'gc>, key: Value<'gc>) -> Result<'gc, Str<'gc>> {
    if !key.is_number() {
        return Err(data::json_key(key.type_name()).into());
    }
    cx.build_string(|out| write_scalar(cx, out, key))
}

#[inline(always)]
fn write_scalar<'gc>(cx: Cx<'gc>, out: &mut Vec<u8>, value: Value<'gc>) -> Result<'gc, ()> {
    if let Some(string) = value.as_string() {
        write_quoted(cx, out, &string)
    } else if let Some(integer) = value.as_small_integer() {
        neyuki_number::write_integer(out, integer);
        Ok(())
    } else if let Some(float) = value.as_float() {
        write_float(out, float)
    } else if let Some(flag) = value.as_bool() {
        cx.write_bytes(out, if flag { b"true" } else { b"false" })
    } else if value.is_nil() {
        cx.write_bytes(out, b"null")
    } else if value.is_number() {
        cx.write_value(Dialect::Neyuki, out, value)
    } else {
        Err(data::json_value(format_args!("a {}", value.type_name())).into())
    }
}

fn write_float<'gc>(out: &mut Vec<u8>, float: f64) -> Result<'gc, ()> {
    if PLAIN_FLOATS.contains(&float.abs()) {
        out.extend_from_slice(zmij::Buffer::new().format_finite(float).as_bytes());
    } else if float.is_finite() {
        write!(out, "{float:?}").expect("a vector takes any text");
    } else {
        return Err(data::json_value(float).into());
    }
    Ok(())
}
