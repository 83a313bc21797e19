//! JSON, read straight into tables and written straight from them.
//!
//! Both directions keep their own stack, so no document can overflow the native one, and a
//! `__tojson` can yield. General JSON crates offer neither that, nor integers of any size.

mod decode;
mod encode;
mod strings;

use neyuki_vm::native::{Result, Step};
use neyuki_vm::{Cx, Dialect, Native, Rootable, Str, Table, Value, native};

use self::decode::Decoder;
use self::encode::Encoder;
use crate::Module;
use crate::fields::option;

pub static MODULE: Module = Module {
    name: "json",
    shared: &[&ENCODE, &DECODE, &ARRAY],
    neyuki: &[],
    lua: &[],
    complete: complete_module,
};

const MAX_DEPTH: usize = 256;

/// Names `json.null`, of which a VM has one.
struct Null;

impl Rootable for Null {
    type Root<'gc> = Table<'gc>;
}

fn null(cx: Cx) -> Table {
    *cx.traced_data::<Null>(|| Table::new(cx))
}

fn complete_module<'gc>(cx: Cx<'gc>, _: Dialect, module: Table<'gc>) -> Result<'gc, ()> {
    let null = null(cx);
    if !null.is_frozen() {
        let metatable = Table::new(cx);
        metatable.set_field(
            cx,
            "__tostring",
            Native::new(cx, &NULL_TEXT, "json", Dialect::Neyuki),
        )?;
        metatable.freeze();
        null.set_metatable(cx, Some(metatable))?;
        null.freeze();
    }
    module.set(cx, cx.name("null"), null)
}

#[native(name = "null")]
fn null_text<'gc>(cx: Cx<'gc>) -> Str<'gc> {
    cx.name("null")
}

/// Returns `v` as JSON text.
///
/// A table is an array if its only keys are 1 to `#t`, and it is not empty or is marked by
/// `json.array`. Any other table is an object, with its keys sorted. A `__tojson` metamethod
/// returns what to write in a table's place.
///
/// The option `indent`, a string or up to 16 spaces, puts each item on its own line.
/// `sortKeys = false` writes keys in the order of `table.keys`.
///
/// ```nyk
/// assert(json.encode({ b = { 1, 2.0 }, a = json.null }) == '{"a":null,"b":[1,2.0]}')
/// ```
#[native(
    returns = "string",
    raises(
        data::json_cycle,
        data::json_depth,
        data::json_indent,
        data::json_key,
        data::json_string,
        data::json_value,
        system::wrong_field
    )
)]
fn encode<'gc>(cx: Cx<'gc>, v: Value<'gc>, options: Option<Table<'gc>>) -> Result<'gc, Step<'gc>> {
    Encoder::new(cx, options)?.start(cx, v)
}

/// Returns the value that the JSON `text` spells.
///
/// Integers are exact, whatever their size. `null` becomes nil, or `json.null` with the option
/// `keepNull = true`. An error gives the line and column.
///
/// ```nyk
/// local user = json.decode('{"id": 12345678901234567890, "tags": ["a"]}')
/// assert(user.id == 12345678901234567890 and user.tags[1] == "a")
/// ```
#[native(returns = "any", raises(data::invalid_json, system::wrong_field))]
fn decode<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    text: Str<'gc>,
    options: Option<Table<'gc>>,
) -> Result<'gc, Value<'gc>> {
    let null = option(cx, options, "keepNull")?.unwrap_or(false).then(|| null(cx));
    Decoder::new(cx, dialect, text.as_bytes(), null.into()).document()
}

/// Marks `t`, or a new table, so that it is written as `[]` when empty, and returns it.
///
/// ```nyk
/// assert(json.encode({ json.array(), {} }) == "[[],{}]")
/// ```
#[native(returns = "table")]
fn array<'gc>(cx: Cx<'gc>, t: Option<Table<'gc>>) -> Table<'gc> {
    let table = t.unwrap_or_else(|| Table::new(cx));
    table.mark_as_array();
    table
}
