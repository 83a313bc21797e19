//! `debug.traceback`, in each dialect's layout.

use std::borrow::Cow;

use neyuki_vm::introspect::{FrameInfo, Inspector, Introspect, ProtoInfo};
use neyuki_vm::native::{Rest, Result};
use neyuki_vm::{Cx, Dialect, Str, Value, native};

use crate::arguments::{Frame, OnThread};

/// How many frames a deep stack shows from its start, and from its end.
const FIRST_FRAMES: usize = 10;
const LAST_FRAMES: usize = 11;

/// `traceback(co?, message?, level?)` returns `message` followed by the call stack from `level` on,
/// which is 1 unless given, or 0 for another coroutine. A message that is neither a string nor
/// `nil` is returned untouched. Pass this to `xpcall` to keep the stack of an error.
///
/// ```nyk
/// local function risky() error("broken") end
/// local _, report = xpcall(risky, debug.traceback)
/// assert(string.find(report, "in risky", 1, true))
/// ```
#[native(returns = "any")]
pub fn traceback<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    arguments: Rest<'gc>,
) -> Result<'gc, Value<'gc>> {
    let (vm, OnThread { args, thread, start, .. }) = (cx.inspect(), OnThread::new(cx, arguments));
    let given = args.at(start);
    if !(given.is_nil() || given.as_string().is_some() || dialect.is_lua() && given.is_number()) {
        return Ok(given);
    }
    let message: Option<Str> = args.optional(cx, start, "message")?;
    let level =
        args.optional(cx, start + 1, "level")?.unwrap_or(i64::from(thread.is(vm.running_thread())));
    let frames = || vm.frames(thread).skip(level.try_into().unwrap_or(usize::MAX));

    // Leaving out a single frame would not make the text shorter.
    let skipped =
        Some(frames().count().saturating_sub(FIRST_FRAMES + LAST_FRAMES)).filter(|it| *it > 1);
    let is_shown =
        |index: usize| !(FIRST_FRAMES..FIRST_FRAMES + skipped.unwrap_or(0)).contains(&index);
    let shown: Vec<_> =
        frames().enumerate().filter(|(index, _)| is_shown(*index)).map(|(_, it)| it).collect();
    let exported = if dialect.is_lua() { exported_names(cx, &shown) } else { Vec::new() };

    let text = cx.build_string(|out| {
        if let Some(message) = message {
            cx.write_bytes(out, &message)?;
            out.push(b'\n');
        }
        let mut report = Report { vm, out };
        report.write(&["stack traceback:"]);
        for (index, frame) in shown.iter().enumerate() {
            if let Some(skipped) = skipped.filter(|_| index == FIRST_FRAMES) {
                let dots = if dialect.is_lua() { "\n\t...\t" } else { "\n    ... " };
                report.write(&[
                    dots,
                    "(skipping ",
                    itoa::Buffer::new().format(skipped),
                    " levels)",
                ]);
            }
            match dialect {
                Dialect::Neyuki => report.neyuki_entry(*frame),
                Dialect::Lua => report.lua_entry(*frame, exported[index]),
            }
        }
        Ok(())
    });
    text.map(Value::from)
}

/// The module and the field that hold a function. A global or a whole module has one name only.
type Export<'gc> = (Option<Str<'gc>>, Str<'gc>);

/// For each frame, where a loaded module holds its function.
fn exported_names<'gc>(cx: Cx<'gc>, frames: &[Frame<'gc>]) -> Vec<Option<Export<'gc>>> {
    let functions: Vec<_> = frames.iter().map(|it| cx.inspect().frame_info(*it).function).collect();
    let mut exports = vec![None; frames.len()];
    let mut note = |value: Value<'gc>, module: Option<Str<'gc>>, field: Value<'gc>| {
        for (_, export) in functions.iter().zip(&mut exports).filter(|(it, _)| it.is(value)) {
            *export = export.or(field.as_string().map(|field| (module, field)));
        }
    };
    let loaded = cx.registry().get_field(cx, "_LOADED").as_table();
    for (name, module) in loaded.into_iter().flat_map(|loaded| loaded.entries(cx)) {
        note(module, None, name);
        let Some((name, module)) = name.as_string().zip(module.as_table()) else { continue };
        for (field, value) in module.entries(cx).filter(|(_, value)| value.is_function()) {
            note(value, Some(name).filter(|name| **name != *b"_G"), field);
        }
    }
    exports
}

struct Report<'a, 'gc> {
    vm: Inspector<'gc>,
    out: &'a mut Vec<u8>,
}

impl<'gc> Report<'_, 'gc> {
    #[inline(always)]
    fn write(&mut self, pieces: &[&str]) {
        pieces.iter().for_each(|piece| self.out.extend_from_slice(piece.as_bytes()));
    }

    /// Writes `file:line`, or what is known of that.
    fn place(&mut self, label: &str, line: Option<u32>) {
        self.write(&[label]);
        line.inspect(|line| self.write(&[":", itoa::Buffer::new().format(*line)]));
    }

    fn look_at(
        &self,
        frame: Frame<'gc>,
    ) -> (FrameInfo<Inspector<'gc>>, Option<ProtoInfo<Inspector<'gc>>>) {
        let frame = self.vm.frame_info(frame);
        let proto = frame.proto.as_ref().ok().map(|proto| self.vm.proto_info(*proto));
        (frame, proto)
    }

    fn neyuki_entry(&mut self, frame: Frame<'gc>) {
        let (frame, proto) = self.look_at(frame);
        self.write(&["\n    "]);
        self.place(proto.as_ref().map_or("[native]", |proto| proto.label), frame.line);
        let name = match (proto, frame.function.as_native()) {
            (Some(proto), _) if proto.first_line == 0 => "main chunk".into(),
            (_, Some(native)) => Cow::from(native.qualified_name()),
            (proto, None) => proto.and_then(|proto| proto.name).unwrap_or("anonymous").into(),
        };
        self.write(&[" in ", &name]);
    }

    fn lua_entry(&mut self, frame: Frame<'gc>, export: Option<Export<'gc>>) {
        let (call, (frame, proto)) = (self.vm.call_name(frame), self.look_at(frame));
        self.write(&["\n\t"]);
        self.place(proto.as_ref().map_or("[C]", |proto| proto.label), frame.line);
        self.write(&[": in "]);
        match (export, call, proto) {
            (Some((None, name)), ..) => self.write(&["function '", &name.to_text(), "'"]),
            (Some((Some(module), field)), ..) => {
                self.write(&["function '", &module.to_text(), ".", &field.to_text(), "'"]);
            }
            (None, Some(call), _) => self.write(&[call.kind, " '", call.name, "'"]),
            (None, None, Some(proto)) if proto.first_line == 0 => self.write(&["main chunk"]),
            (None, None, Some(proto)) => {
                self.write(&["function <"]);
                self.place(proto.label, Some(proto.first_line));
                self.write(&[">"]);
            }
            (None, None, None) => self.write(&["?"]),
        }
        if frame.is_tail_call {
            self.write(&["\n\t(...tail calls...)"]);
        }
    }
}
