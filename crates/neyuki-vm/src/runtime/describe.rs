//! Turns a [`Fault`] into the value that a script catches, worded for the dialect that raised it.

use neyuki_compiler::bytecode::{Op, Origin, Reg, Src};
use neyuki_messages::{Dialect, Message, proof, runtime};

use crate::native::{Fault, FaultKind};
use crate::{Cx, Frame, Frames, Stop, Thread, TraceEntry, Traceback, Value};

/// The frames that a traceback keeps from the start and from the end of a deep stack.
const KEPT_FRAMES: (usize, usize) = (20, 10);
const MAX_LABEL: usize = 59;

/// An error on its way to whatever catches it.
#[derive(Clone, Copy)]
pub(crate) enum Raised<'gc> {
    Value(Value<'gc>),
    Stop(Stop),
}

/// The frames of the thread where a fault arose.
pub(crate) struct Site<'gc> {
    pub cx: Cx<'gc>,
    pub frames: Frames<'gc>,
}

impl<'gc> Site<'gc> {
    pub fn describe(self, fault: Fault<'gc>) -> Raised<'gc> {
        let frame = self.frames.clone().next();
        let dialect = frame.map_or(Dialect::Neyuki, Frame::dialect);
        let kind = fault.into_kind();
        if let Some(native) = frame.and_then(|frame| frame.function().as_native())
            && let FaultKind::Message(it) | FaultKind::Unplaced(it) | FaultKind::Argument(_, it) =
                &kind
        {
            proof::note_raise(|| native.qualified_name(), native.info().raises, it.entry());
        }
        // A native's own errors are placed at its caller, as Lua's `luaL_error` places them.
        let is_own = matches!(kind, FaultKind::Message(_) | FaultKind::Argument(..));
        let level = usize::from(is_own && frame.is_some_and(|frame| frame.closure().is_none()));
        let message = match kind {
            FaultKind::Value(value) => return Raised::Value(value),
            FaultKind::Stop(stop) => return Raised::Stop(stop),
            FaultKind::Unplaced(message)
                if self.cx.collector.has_limit() && message == runtime::out_of_memory() =>
            {
                return Raised::Stop(Stop::MemoryLimit);
            }
            FaultKind::Unplaced(message) => return self.text(message.text(dialect)),
            FaultKind::Message(message) => message,
            FaultKind::Operand(word, culprit) => {
                let origin = frame.and_then(|frame| operand_origin(frame, culprit));
                word(self.cx.shown_type(dialect, culprit), note(origin))
            }
            FaultKind::NotCallable(callee) => {
                let text = self.cx.raw_tostring(dialect, callee).map(|text| text.to_text());
                let origin = note(frame.and_then(callee_origin));
                runtime::not_callable(
                    text.unwrap_or_default(),
                    self.cx.shown_type(dialect, callee),
                    origin,
                )
            }
            FaultKind::Argument(index, problem) => self.bad_argument(index, &problem.text(dialect)),
        };
        let place = self.frames.clone().nth(level).filter(|_| dialect.is_lua()).map(Frame::place);
        self.text(place.unwrap_or_default() + &message.text(dialect))
    }

    fn text(&self, text: String) -> Raised<'gc> {
        Raised::Value(self.cx.text_or_out_of_memory(&text))
    }

    fn bad_argument(&self, index: usize, problem: &str) -> Message {
        let mut frames = self.frames.clone();
        let native = frames.next().and_then(|frame| frame.function().as_native());
        match frames.next().and_then(callee_origin) {
            Some(Origin { kind: "method", name }) if index == 0 => runtime::bad_self(name, problem),
            Some(Origin { kind: "method", name }) => runtime::bad_argument(index, name, problem),
            Some(Origin { name, .. }) => runtime::bad_argument(index + 1, name, problem),
            None => runtime::bad_argument(
                index + 1,
                native.map_or("?".into(), |it| it.qualified_name()),
                problem,
            ),
        }
    }
}

fn note(origin: Option<Origin>) -> String {
    origin.map(|Origin { kind, name }| format!(" ({kind} '{name}')")).unwrap_or_default()
}

fn callee_origin(frame: Frame) -> Option<Origin> {
    frame.closure()?.proto().callee_origin(frame.pc()?).cloned()
}

/// The name of the first operand of the frame's instruction that holds `culprit`.
fn operand_origin<'gc>(frame: Frame<'gc>, culprit: Value<'gc>) -> Option<Origin> {
    let (closure, pc) = (frame.closure()?, frame.pc()?);
    let function = closure.proto().function();
    let operands: Vec<Src> = match function.code[pc] {
        Op::GetEnv { env, .. } | Op::SetEnv { env, .. } => {
            let name = function.upvalues[usize::from(env.0)].name.to_string();
            return closure
                .upvalue(env.0.into())?
                .get()
                .is(culprit)
                .then_some(Origin { kind: "upvalue", name });
        }
        Op::GetIndex { table, .. } | Op::SetIndex { table, .. } => vec![Src::Reg(table)],
        Op::GetMethod { object: src, .. } | Op::Unary { src, .. } | Op::Length { src, .. } => {
            vec![Src::Reg(src)]
        }
        Op::Binary { lhs, rhs, .. } => vec![lhs, rhs],
        Op::Concat { first, count, .. } => {
            (0..count).map(|offset| Src::Reg(Reg(first.0 + offset))).collect()
        }
        _ => return None,
    };
    let holds = |src: &&Src| match **src {
        Src::Reg(register) => frame.register_slot(register).get().is(culprit),
        Src::Const(constant) => closure.proto().constant(constant).is(culprit),
    };
    // `..` works from the right, and blames the left operand of the first pair that fails.
    let position = match function.code[pc] {
        Op::Concat { .. } => {
            let last = operands.iter().rposition(|src| holds(&src))?;
            last - usize::from(
                last + 1 == operands.len() && last > 0 && holds(&&operands[last - 1]),
            )
        }
        _ => operands.iter().position(|src| holds(&src))?,
    };
    function.origin(pc, operands[position])
}

/// A chunk's name as messages show it. As in Lua, `=name` is shown as it is and `@path` is a
/// file; any other name is the path of a Neyuki chunk, but the source text of a Lua chunk.
pub fn chunk_label(name: &str, dialect: Dialect) -> String {
    let head = |text: &str, length| text[..text.floor_char_boundary(length)].to_owned();
    if !dialect.is_lua() {
        name.strip_prefix(['=', '@']).unwrap_or(name).to_owned()
    } else if let Some(literal) = name.strip_prefix('=') {
        head(literal, MAX_LABEL)
    } else if let Some(path) = name.strip_prefix('@') {
        match path.len() {
            ..=MAX_LABEL => path.to_owned(),
            length => format!("...{}", &path[path.ceil_char_boundary(length + 3 - MAX_LABEL)..]),
        }
    } else {
        let room = MAX_LABEL - r#"[string "..."]"#.len();
        let line = name.split('\n').next().unwrap_or_default();
        let dots = if line.len() < room && line.len() == name.len() { "" } else { "..." };
        format!(r#"[string "{}{dots}"]"#, head(line, room))
    }
}

impl Frame<'_> {
    /// The `chunk:line: ` that Lua puts before a message, or nothing for a native frame.
    pub(crate) fn place(self) -> String {
        let Some(proto) = self.closure().map(|closure| closure.proto()) else {
            return String::new();
        };
        let label = proto.label();
        match self.line() {
            Some(line @ 1..) => format!("{label}:{line}: "),
            _ => format!("{label}:-1: "),
        }
    }

    fn trace_entry(self, level: usize) -> TraceEntry {
        let proto = self.closure().map(|closure| closure.proto());
        let function = proto.map(|proto| proto.function());
        let name = match (function, self.function().as_native()) {
            (Some(function), _) if function.first_line == 0 => "main chunk".into(),
            (Some(function), _) => function.name.as_deref().unwrap_or("anonymous").into(),
            (None, native) => native.map(|native| native.qualified_name()).unwrap_or_default(),
        };
        TraceEntry {
            level,
            name,
            chunk: proto.map(|proto| proto.chunk().program.name().into()),
            dialect: self.dialect(),
            line: self.line().unwrap_or(0),
            column: function.zip(self.pc()).map_or(0, |(function, pc)| function.column(pc)),
        }
    }
}

impl<'gc> Thread<'gc> {
    /// The `chunk:line: ` that Lua puts before a message, if the frame at `level` has a line.
    pub fn place(self, level: usize) -> Option<String> {
        let has_line = |frame: &Frame| frame.line().is_some_and(|line| line > 0);
        self.frames().nth(level).filter(has_line).map(Frame::place)
    }

    /// The calls in progress in this thread.
    pub fn traceback(self) -> Traceback {
        let (first, last) = KEPT_FRAMES;
        let skipped = first..self.frames().count().saturating_sub(last);
        let frames = self.frames().enumerate().filter(|(level, _)| !skipped.contains(level));
        Traceback { entries: frames.map(|(level, frame)| frame.trace_entry(level)).collect() }
    }
}

impl<'gc> Cx<'gc> {
    /// An error value as text, without running any script.
    pub fn error_text(self, error: Value<'gc>) -> String {
        match self.raw_tostring(Dialect::Neyuki, error) {
            Ok(text) if super::is_text(error) => text.to_text().into_owned(),
            _ => runtime::error_object(error.type_name()).to_string(),
        }
    }

    /// Text for an error that must be raised even if there is no memory left for it.
    pub(crate) fn text_or_out_of_memory(self, text: &str) -> Value<'gc> {
        self.string(text).or_else(|_| self.string(runtime::out_of_memory().to_string())).ok().into()
    }
}
