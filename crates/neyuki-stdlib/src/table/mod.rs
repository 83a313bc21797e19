//! The `table` library. Each list function has a direct path for a table whose metamethods cannot
//! matter, and a [`Job`](crate::job::Job) for everything else.

mod edit;
mod list;
mod merge;
mod read;
mod sort;
mod whole;

use crate::Module;

pub static MODULE: Module = Module {
    name: "table",
    shared: &[&edit::INSERT, &edit::MOVE, &edit::REMOVE, &read::CONCAT, &read::PACK, &sort::SORT],
    neyuki: &[
        &read::UNPACK,
        &whole::CLEAR,
        &whole::CLONE,
        &whole::CREATE,
        &whole::FIND,
        &whole::FREEZE,
        &whole::ISFROZEN,
        &whole::KEYS,
        &whole::LENGTH,
        &whole::VALUES,
    ],
    lua: &[&read::LUA_UNPACK],
    complete: |_, _, _| Ok(()),
};
