//! Lua's `debug.debug`.

use std::io::{self, Write};

use neyuki_vm::introspect::Introspect;
use neyuki_vm::native::{Args, Builtin, Continuation, Result, Step};
use neyuki_vm::{Cx, Dialect, Trace, Value, native};

/// Runs each line of the standard input as a chunk, until one is `cont` or the input ends. The
/// prompt and any errors go to the standard error.
///
/// ```lua
/// local function inspect() debug.debug() end
/// assert(type(inspect) == "function")
/// ```
#[native]
pub fn debug<'gc>(cx: Cx<'gc>) -> Result<'gc, Step<'gc>> {
    loop {
        show(cx, "lua_debug> ");
        let mut line = String::new();
        if !matches!(io::stdin().read_line(&mut line), Ok(1..)) || line.trim_end() == "cont" {
            return Ok(Step::NOTHING);
        }
        match cx.inspect().load(line.as_bytes(), "=(debug command)", Dialect::Lua) {
            Ok(command) => {
                return Ok(cx.call_then(cx.builtin(Builtin::ProtectedCall), &[command], Prompt));
            }
            Err(problem) => show(cx, &format!("{problem}\n")),
        }
    }
}

#[derive(Trace)]
struct Prompt;

impl<'gc> Continuation<'gc> for Prompt {
    fn resume(
        &mut self,
        cx: Cx<'gc>,
        _: Args<'gc>,
        results: &'gc [Value<'gc>],
    ) -> Result<'gc, Step<'gc>> {
        if let [succeeded, error] = results
            && !succeeded.is_truthy()
        {
            show(cx, &format!("{}\n", cx.error_text(*error)));
        }
        debug(cx)
    }
}

/// Shows `text` after what the script has printed. A closed stream is no reason to stop.
fn show(cx: Cx, text: &str) {
    neyuki_stdlib::flush(cx).ok();
    io::stderr().write_all(text.as_bytes()).ok();
}
