//! Source text run as if it stood in a frame.
//!
//! The text becomes a function inside a chunk that declares the frame's variables, and that
//! function's upvalues are then tied to the real ones. A local that no closure has captured has no
//! cell to share, so it gets one for the occasion, and is written back afterwards.

use neyuki_gc::Trace;
use neyuki_messages::runtime;

use super::scopes::Place;
use super::{Inspector, Introspect, Key, Scope};
use crate::{Cell, Chunk, Closure, Cx, Dialect, Frame, Proto, Thread, Value};

/// An evaluation in progress.
#[derive(Trace)]
pub(crate) struct Evaluation<'gc> {
    pub function: Value<'gc>,
    thread: Thread<'gc>,
    /// How many frames lie below the one in question, and the function and instruction that it has.
    height: usize,
    position: (Value<'gc>, Option<usize>),
    /// The index of each local that was given a cell, the cell, and the value that it started with.
    borrowed: Vec<(usize, Cell<'gc>, Value<'gc>)>,
}

struct Variable<'gc> {
    name: &'gc str,
    index: usize,
    place: Place<'gc>,
}

impl<'gc> Evaluation<'gc> {
    pub fn new(cx: Cx<'gc>, frame: Frame<'gc>, source: &str) -> Result<Self, String> {
        let variables = variables(cx.inspect(), frame, source);
        let declarations =
            variables.iter().map(|it| format!("local {}; ", it.name)).collect::<String>();
        let proto = compile(cx, frame.dialect(), &declarations, &format!("return {source}"))
            .or_else(|_| compile(cx, frame.dialect(), &declarations, source))?;
        let function = cx.inspect().instantiate(proto).map_err(out_of_memory)?;
        let closure: Closure = cx.inspect().open(function).map_err(out_of_memory)?;

        let mut borrowed = Vec::new();
        for (slot, upvalue) in proto.function().upvalues.iter().enumerate() {
            let Some(variable) = variables.iter().find(|it| it.name == &*upvalue.name) else {
                continue;
            };
            let cell = match variable.place {
                Place::Cell(cell) => cell,
                place => {
                    let cell = Cell::new(cx, place.read(cx));
                    borrowed.push((variable.index, cell, cell.get()));
                    cell
                }
            };
            closure.join_upvalue(cx, slot, cell);
        }
        let (height, position) = (frame.and_callers().count() - 1, (frame.function(), frame.pc()));
        Ok(Self { function, thread: frame.thread(), height, position, borrowed })
    }

    /// Writes back the locals that were assigned, unless the text has made their frame move on.
    pub fn finish(self, cx: Cx<'gc>) {
        let level = self.thread.frames().count().checked_sub(self.height + 1);
        let frame = level.and_then(|level| self.thread.frames().nth(level));
        let (function, pc) = self.position;
        let Some(frame) = frame.filter(|it| it.function().is(function) && it.pc() == pc) else {
            return;
        };
        for (index, cell, _) in self.borrowed.iter().filter(|(_, cell, old)| !cell.get().is(*old)) {
            cx.inspect().set(Scope::Locals(frame), *index, cell.get()).ok();
        }
    }
}

/// The variables of `frame` that `source` may use, without those that are shadowed.
fn variables<'gc>(vm: Inspector<'gc>, frame: Frame<'gc>, source: &str) -> Vec<Variable<'gc>> {
    let mut variables: Vec<Variable> = Vec::new();
    for scope in [Scope::Upvalues(frame.function()), Scope::Locals(frame)] {
        for (index, (key, place)) in
            (0..).map_while(|index| vm.locate(scope, index).ok()).enumerate()
        {
            if let Key::Name(name) = key
                && (name == "_ENV" || source.contains(name) && !name.starts_with('('))
            {
                variables.retain(|shadowed| shadowed.name != name);
                variables.push(Variable { name, index, place });
            }
        }
    }
    variables
}

fn compile<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    declarations: &str,
    body: &str,
) -> Result<Proto<'gc>, String> {
    let source = format!("{declarations}return function() {body}\nend");
    let program = neyuki_compiler::compile(source.as_bytes(), "=evaluation", dialect)
        .map_err(|error| error.one_line("evaluation"))?;
    let main =
        cx.globals(dialect).and_then(|_| Proto::load(cx, Chunk { program, is_sealed: false }));
    Ok(main.map_err(out_of_memory)?.children()[0])
}

fn out_of_memory<E>(_: E) -> String {
    runtime::out_of_memory().to_string()
}
