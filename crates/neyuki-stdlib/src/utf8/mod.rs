//! The `utf8` library.

pub(crate) mod codec;
mod functions;
mod iterators;

use neyuki_vm::native::Args;

use crate::Module;
use codec::Repertoire;

pub static MODULE: Module = Module {
    name: "utf8",
    shared: &[
        &functions::CODEPOINT,
        &functions::FROM_CODES,
        &functions::LEN,
        &functions::OFFSET,
        &iterators::CODES,
    ],
    neyuki: &[&functions::SUB, &iterators::CHARS],
    lua: &[],
    complete: |cx, _, utf8| utf8.set_field(cx, "charpattern", cx.string(CHARACTER_PATTERN)?),
};

/// Matches one sequence of valid UTF-8.
const CHARACTER_PATTERN: &[u8] = b"[\0-\x7f\xc2-\xfd][\x80-\xbf]*";

/// What a call accepts, given where Lua has its argument `lax`.
fn repertoire(args: Args, lax_index: usize) -> Repertoire {
    Repertoire::extended_if(args.at(lax_index).is_truthy() && args.dialect().is_lua())
}
