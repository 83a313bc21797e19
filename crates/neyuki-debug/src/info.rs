//! The three `getinfo`s: the global one, and that of each dialect's `debug` table.

use neyuki_messages::debug as errors;
use neyuki_vm::introspect::{Events, FrameInfo, Inspector, Introspect, ProtoInfo, Refusal, Scope};
use neyuki_vm::native::{Args, Fault, Rest, Result};
use neyuki_vm::{Cx, Str, Table, Value, native};

use crate::arguments::{Frame, OnThread, Proto};
use crate::locals::count_before_results;
use crate::reflection::{Target, existing_frame};

const MAX_FIELDS: usize = 16;

/// Describes a function, or the frame at a level: `func`, `name`, `what` (`"Lua"` or `"C"`),
/// `source`, `short_src`, `linedefined`, `currentline`, `nups`, `numparams`, `is_vararg` (1 or 0)
/// and, for a script function given as a value, `sizep`. A level past the stack is an error.
///
/// ```nyk
/// local function add(a: any, b: any) return a + b end
/// assert(getinfo(add).name == "add" and getinfo(add).numparams == 2)
/// ```
#[native(
    name = "getinfo",
    returns = "table",
    raises(debug::bad_target, debug::level_out_of_range, debug::invalid_level)
)]
pub fn reflect<'gc>(
    cx: Cx<'gc>,
    args: Args<'gc>,
    _target: Option<Value<'gc>>,
) -> Result<'gc, Table<'gc>> {
    let subject = match Target::of(args)? {
        Target::Function(function) => Subject::of_function(cx, function),
        Target::Level(level) => {
            let frame = existing_frame(cx, level)?;
            if cx.inspect().frame_info(frame).proto == Err(Refusal::Sealed) {
                return Err(errors::invalid_level().into());
            }
            Subject::of_frame(cx, frame)
        }
    };
    let mut fields = Fields::new(cx);
    fields.add("name", subject.declared_name()?.unwrap_or(cx.name("")));
    fields.text("what", if subject.proto.is_some() { "Lua" } else { "C" })?;
    fields.add("currentline", subject.current_line());
    subject.add_declaration(&mut fields, "[C]")?;
    fields.finish()
}

/// `getinfo(co?, target)` describes a function, or the frame at a level: `func`, `name`, `what`
/// (`"Neyuki"`, `"main"` or `"native"`), `source`, `short_src`, `linedefined`, `lastlinedefined`,
/// `currentline` (frames only), `nups`, `numparams`, `isvararg`, `is_vararg` (1 or 0) and, for a
/// script function given as a value, `sizep`. Returns `nil` for a level past the stack.
///
/// ```nyk
/// local function whoami() return debug.getinfo(1).name end
/// assert(whoami() == "whoami" and debug.getinfo(1000) == nil)
/// ```
#[native(returns = "table?", raises(debug::bad_target))]
pub fn getinfo<'gc>(cx: Cx<'gc>, arguments: Rest<'gc>) -> Result<'gc, Option<Table<'gc>>> {
    let arguments = OnThread::new(cx, arguments);
    if !arguments.at(0).is_function() && !arguments.at(0).is_number() {
        return Err(errors::bad_target(arguments.at(0).type_name()).into());
    }
    let Some(subject) = Subject::of_target(cx, arguments)? else { return Ok(None) };
    let mut fields = Fields::new(cx);
    fields.add("name", subject.declared_name()?);
    fields.text("what", subject.what("Neyuki", "native"))?;
    fields.add("lastlinedefined", subject.lines().1);
    fields.add("currentline", subject.frame.map(|_| subject.current_line()));
    fields.add("isvararg", subject.parameters().1);
    subject.add_declaration(&mut fields, "[native]")?;
    fields.finish().map(Some)
}

/// `getinfo(co?, target, what?)` describes a function, or the frame at a level. The letters of
/// `what` select the fields: `S` the source, `l` the current line, `n` the name, `u` the parameters
/// and upvalues, `t` `istailcall`, `r` the values being transferred, `f` the function and `L` the
/// lines with code. The default is all but `L`. Returns `nil` for a level past the stack.
///
/// ```lua
/// local function whoami() return debug.getinfo(1, "n").name end
/// assert(whoami() == "whoami")
/// ```
#[native(name = "getinfo", returns = "table?", raises(debug::invalid_option))]
pub fn lua_getinfo<'gc>(cx: Cx<'gc>, arguments: Rest<'gc>) -> Result<'gc, Option<Table<'gc>>> {
    const OPTIONS: &[u8] = b"SlunrtfL";
    let arguments = OnThread::new(cx, arguments);
    let what = arguments.args.optional(cx, arguments.start + 1, "what")?;
    let Some(subject) = Subject::of_target(cx, arguments)? else { return Ok(None) };
    let (mut fields, mut done) = (Fields::new(cx), 0);
    for letter in what.map_or(&OPTIONS[..OPTIONS.len() - 1], Str::as_bytes) {
        let position = OPTIONS.iter().position(|option| option == letter);
        let refuse = || Fault::argument(arguments.start + 1, errors::invalid_option());
        let bit = 1 << position.ok_or_else(refuse)?;
        if done & bit == 0 {
            subject.add_lua_fields(&mut fields, *letter)?;
        }
        done |= bit;
    }
    fields.finish().map(Some)
}

/// A function, perhaps as it runs in a frame. A sealed one is described as a native without a name.
struct Subject<'gc> {
    cx: Cx<'gc>,
    function: Value<'gc>,
    proto: Option<Proto<'gc>>,
    frame: Option<Frame<'gc>>,
}

impl<'gc> Subject<'gc> {
    fn of_function(cx: Cx<'gc>, function: Value<'gc>) -> Self {
        Self { cx, function, proto: cx.inspect().proto_of(function).ok(), frame: None }
    }

    #[inline]
    fn of_frame(cx: Cx<'gc>, frame: Frame<'gc>) -> Self {
        Self {
            frame: Some(frame),
            ..Self::of_function(cx, cx.inspect().frame_info(frame).function)
        }
    }

    #[inline]
    fn of_target(cx: Cx<'gc>, arguments: OnThread<'gc>) -> Result<'gc, Option<Self>> {
        if arguments.at(0).is_function() {
            return Ok(Some(Self::of_function(cx, arguments.at(0))));
        }
        Ok(arguments.frame()?.map(|frame| Self::of_frame(cx, frame)))
    }

    #[inline(always)]
    fn info(&self) -> Option<ProtoInfo<Inspector<'gc>>> {
        self.proto.map(|proto| self.cx.inspect().proto_info(proto))
    }

    #[inline(always)]
    fn frame_info(&self) -> Option<FrameInfo<Inspector<'gc>>> {
        self.frame.map(|frame| self.cx.inspect().frame_info(frame))
    }

    fn what(&self, script: &'static str, native: &'static str) -> &'static str {
        self.info().map_or(native, |info| if info.first_line == 0 { "main" } else { script })
    }

    fn current_line(&self) -> Value<'gc> {
        self.frame_info().and_then(|frame| frame.line).map_or((-1).into(), Value::from)
    }

    fn lines(&self) -> (Value<'gc>, Value<'gc>) {
        let lines = self.info().map(|info| (info.first_line.into(), info.last_line.into()));
        lines.unwrap_or(((-1).into(), (-1).into()))
    }

    /// How many are named, and whether there may be more.
    fn parameters(&self) -> (u32, bool) {
        self.info().map_or((0, true), |info| (info.parameters as u32, info.is_variadic))
    }

    fn declared_name(&self) -> Result<'gc, Option<Str<'gc>>> {
        match self.function.as_native() {
            Some(native) => Some(self.cx.string(native.qualified_name())),
            None => self.info().and_then(|info| info.name).map(|name| self.cx.cached_string(name)),
        }
        .transpose()
    }

    /// The fields that the global `getinfo` and Neyuki's have in common.
    fn add_declaration(
        &self,
        fields: &mut Fields<'gc>,
        native_source: &'static str,
    ) -> Result<'gc, ()> {
        let (source, short) =
            self.info().map_or((native_source, native_source), |info| paths(&info));
        fields.text("source", source)?;
        fields.text("short_src", short)?;
        fields.add("linedefined", self.lines().0);
        fields.add("func", self.function);
        let explicit = |info: ProtoInfo<_>| info.upvalues - usize::from(info.environment.is_some());
        fields.add("nups", self.info().map_or(0, explicit) as u32);
        fields.add("numparams", self.parameters().0);
        fields.add("is_vararg", u32::from(self.parameters().1));
        let as_value = self.proto.filter(|_| self.frame.is_none());
        fields.add("sizep", as_value.map(|proto| self.cx.inspect().children(proto).len() as u32));
        Ok(())
    }

    #[inline]
    fn add_lua_fields(&self, fields: &mut Fields<'gc>, option: u8) -> Result<'gc, ()> {
        match option {
            b'S' => {
                let (source, short) =
                    self.info().map_or(("=[C]", "[C]"), |it| (it.chunk, it.label));
                fields.text("source", source)?;
                fields.text("short_src", short)?;
                fields.add("linedefined", self.lines().0);
                fields.add("lastlinedefined", self.lines().1);
                fields.text("what", self.what("Lua", "C"))?;
            }
            b'l' => fields.add("currentline", self.current_line()),
            b'u' => {
                fields.add("nups", self.info().map_or(0, |info| info.upvalues as u32));
                fields.add("nparams", self.parameters().0);
                fields.add("isvararg", self.parameters().1);
            }
            b'n' => {
                let call = self.frame.and_then(|frame| self.cx.inspect().call_name(frame));
                fields.text("namewhat", call.as_ref().map_or("", |call| call.kind))?;
                fields.add("name", call.map(|call| self.cx.cached_string(call.name)).transpose()?);
            }
            b'r' => {
                let (first, count) = self.frame.map_or((0, 0), |frame| self.transfer(frame));
                fields.add("ftransfer", first as u32);
                fields.add("ntransfer", count as u32);
            }
            b't' => fields.add("istailcall", self.frame_info().is_some_and(|it| it.is_tail_call)),
            b'f' => fields.add("func", self.function),
            _ => fields.add("activelines", self.active_lines()?),
        }
        Ok(())
    }

    /// The first of the locals that a call or return event is passing on, and their number.
    fn transfer(&self, frame: Frame<'gc>) -> (usize, usize) {
        let (vm, frame_info) = (self.cx.inspect(), self.cx.inspect().frame_info(frame));
        let count = |scope| vm.list(scope, 0..usize::MAX).map_or(0, |values| values.len());
        match frame_info.event {
            events if events.intersects(Events::RETURN | Events::NATIVE_RETURN) => {
                (count_before_results(self.cx, frame) + 1, count(Scope::Results(frame)))
            }
            events if events.intersects(Events::CALL) => (1, self.parameters().0 as usize),
            events if events.intersects(Events::NATIVE_CALL) => (1, count(Scope::Registers(frame))),
            _ => (0, 0),
        }
    }

    fn active_lines(&self) -> Result<'gc, Option<Table<'gc>>> {
        let Some(proto) = self.proto else { return Ok(None) };
        let table = Table::new(self.cx);
        let mut lines = self.cx.inspect().lines(proto).into_iter();
        lines.try_for_each(|line| table.set_index(self.cx, line.into(), true))?;
        Ok(Some(table))
    }
}

/// The chunk's path as it was given, and its file name alone. A chunk that is no file has its name.
fn paths<'gc>(info: &ProtoInfo<Inspector<'gc>>) -> (&'gc str, &'gc str) {
    let is_bare_path = !info.dialect.is_lua() && !info.chunk.starts_with('=');
    match info.chunk.strip_prefix('@').or(is_bare_path.then_some(info.chunk)) {
        Some(path) => (path, path.rsplit(std::path::is_separator).next().unwrap_or(path)),
        None => (info.chunk.strip_prefix('=').unwrap_or(info.chunk), info.label),
    }
}

/// The fields of a table that is about to be made.
struct Fields<'gc> {
    cx: Cx<'gc>,
    names: [&'static str; MAX_FIELDS],
    values: [Value<'gc>; MAX_FIELDS],
    count: usize,
}

impl<'gc> Fields<'gc> {
    #[inline(always)]
    fn new(cx: Cx<'gc>) -> Self {
        Self { cx, names: [""; MAX_FIELDS], values: [Value::NIL; MAX_FIELDS], count: 0 }
    }

    #[inline(always)]
    fn add(&mut self, name: &'static str, value: impl Into<Value<'gc>>) {
        (self.names[self.count], self.values[self.count]) = (name, value.into());
        self.count += 1;
    }

    #[inline(always)]
    fn text(&mut self, name: &'static str, text: &'gc str) -> Result<'gc, ()> {
        self.cx.cached_string(text).map(|text| self.add(name, text))
    }

    #[inline(always)]
    fn finish(&self) -> Result<'gc, Table<'gc>> {
        Table::record(self.cx, &self.names[..self.count], &self.values[..self.count])
    }
}
