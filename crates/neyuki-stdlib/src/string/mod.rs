//! The `string` library.

pub(crate) mod arguments;
pub(crate) mod bytes;
mod cache;
pub(crate) mod characters;
mod coercion;
mod dump;
mod format;
mod pack;
mod search;
mod substitute;
mod text;

use neyuki_vm::native::Result;
use neyuki_vm::{Cx, Dialect, MAX_STRING_LENGTH, Native, Table};

use crate::Module;

pub static MODULE: Module = Module {
    name: "string",
    shared: &[
        &bytes::BYTE,
        &bytes::FROM_BYTES,
        &bytes::LEN,
        &bytes::REP,
        &bytes::SUB,
        &dump::DUMP,
        &format::FORMAT,
        &pack::PACK,
        &pack::PACKSIZE,
        &pack::UNPACK,
        &search::FIND,
        &search::FIRST_MATCH,
        &search::GMATCH,
        &substitute::GSUB,
        &text::LOWER,
        &text::REVERSE,
        &text::UPPER,
    ],
    neyuki: &[
        &bytes::ENDSWITH,
        &bytes::STARTSWITH,
        &text::COUNT,
        &text::LTRIM,
        &text::RTRIM,
        &text::SPLIT,
        &text::TRIM,
    ],
    lua: &[],
    complete: set_string_metatable,
};

fn set_string_metatable<'gc>(cx: Cx<'gc>, dialect: Dialect, string: Table<'gc>) -> Result<'gc, ()> {
    let metatable = Table::new(cx);
    metatable.set_field(cx, "__index", string)?;
    if dialect.is_lua() {
        for info in coercion::METAMETHODS {
            metatable.set_field(cx, info.name, Native::new(cx, info, "", dialect))?;
        }
    }
    cx.set_metatable(dialect, cx.empty_string().into(), Some(metatable))
}

/// The longest string that a size may ask for. Lua programs count on 2^31 bytes being refused.
fn longest_result(dialect: Dialect) -> usize {
    MAX_STRING_LENGTH - usize::from(dialect.is_lua())
}
