//! Hot reload: new code for the functions of a chunk, in a program that keeps running.
//!
//! The new text is compiled but never run, so the module's state stays as it is. Everything is
//! worked out on fresh closures first, and the program changes only when nothing can fail any more.

mod additions;
mod matching;
mod models;

use neyuki_messages::{Message, debug as errors, runtime};
use neyuki_stdlib::Module;
use neyuki_vm::introspect::{Introspect, Query};
use neyuki_vm::native::Args;
use neyuki_vm::{Cx, Str, Value, native};

use self::matching::Matches;
use self::models::Models;

type Result<T> = std::result::Result<T, Message>;

pub static MODULE: Module = Module {
    name: "reload",
    shared: &[&REPLACE],
    neyuki: &[],
    lua: &[],
    complete: |_, _, _| Ok(()),
};

/// Gives the functions of a loaded chunk the code that they have in `source`, which is not run.
/// `chunk` is the chunk's path, or any function written in it. Existing closures keep their
/// upvalues, matched by name. Returns how many functions were replaced or added; or `nil` and the
/// reason, and then none was.
///
/// ```nyk
/// local reload = require("@neyuki/reload")
/// local text = "local n = 0  return function() n += 1  return n end"
/// local count = load(text)()
/// count()
/// assert(reload.replace(count, (string.gsub(text, "1", "10"))) == 1 and count() == 11)
/// ```
#[native(returns = "(number?, string?)")]
fn replace<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    chunk: Value<'gc>,
    source: Str<'gc>,
) -> native::Result<'gc, (Option<usize>, Option<Str<'gc>>)> {
    let vm = cx.inspect();
    let name = match vm.proto_of(chunk) {
        Ok(proto) => vm.proto_info(proto).chunk.to_owned(),
        Err(_) if chunk.is_function() => return Err(errors::script_function_expected().into()),
        Err(_) => format!("@{}", args.check::<Str>(cx, 0, "chunk")?.to_text()),
    };
    Ok(match reload(cx, &name, &source) {
        Ok(count) => (Some(count), None),
        Err(reason) => (None, Some(cx.string(reason.to_string())?)),
    })
}

/// Gives each closure of the chunk called `name`, such as `@game.nyk`, the code that its function
/// has in `source`, and adds the top level's new functions. Returns how many were replaced or
/// added. After an error the program is as it was.
///
/// Calls in progress finish with the old code, and a function that `source` no longer has keeps it.
pub fn reload(cx: Cx, name: &str, source: &[u8]) -> std::result::Result<usize, Message> {
    let (vm, objects) = (cx.inspect(), cx.inspect().find(Query::Objects));
    let closures: Vec<_> = (objects.iter())
        .filter_map(|function| Some((*function, vm.proto_of(*function).ok()?)))
        .filter(|(_, proto)| vm.proto_info(*proto).chunk == name && vm.parent(*proto).is_some())
        .collect();
    let (_, any) = closures.first().ok_or_else(|| errors::chunk_not_loaded(name))?;
    let loaded = vm.load(source, name, vm.proto_info(*any).dialect).map_err(errors::bad_reload)?;
    let main = vm.proto_of(loaded).map_err(out_of_memory)?;

    let (mut matches, mut models) = (Matches::new(vm, main), Models::new(vm, main, &closures));
    let mut changes = Vec::new();
    for (function, old) in &closures {
        if let Some(new) = matches.counterpart(*old)? {
            changes.push((*function, models.make(new, Some(*function))?));
        }
    }
    let mut fields = Vec::new();
    for proto in matches.added() {
        if let Some((table, key)) = additions::home(cx, proto, &objects)? {
            fields.push((table, key, models.make(proto, None)?));
        }
    }
    models.bind_variables()?;
    fields
        .iter()
        .try_for_each(|(table, key, it)| table.set(cx, *key, *it))
        .map_err(out_of_memory)?;
    vm.replace_code(&changes).map_err(out_of_memory)?;
    Ok(changes.len() + fields.len())
}

fn out_of_memory<E>(_: E) -> Message {
    runtime::out_of_memory()
}
