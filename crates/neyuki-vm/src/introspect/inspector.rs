//! The VM's implementation of [`Introspect`].

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use neyuki_compiler::bytecode::Op;
use neyuki_messages::runtime;

use neyuki_gc::raw::Reach;

use super::probes::AnyObserver;
use super::{
    CallName, Counts, Description, Entry, FrameInfo, Hook, Introspect, Probe, ProbeId, ProtoId,
    ProtoInfo, Query, Refusal, Result, Scope,
};
use crate::dispatch::Caller;
use crate::{Cell, Closure, Cx, Dialect, Frame, Proto, Thread, Value};

/// A VM as [`Introspect`] shows it.
#[derive(Clone, Copy)]
pub struct Inspector<'gc>(pub(super) Cx<'gc>);

impl<'gc> Cx<'gc> {
    /// The view inside this VM.
    #[inline(always)]
    pub fn inspect(self) -> Inspector<'gc> {
        Inspector(self)
    }
}

impl<'gc> Inspector<'gc> {
    /// The VM's heap, for an observer that makes or keeps values.
    #[inline(always)]
    pub fn cx(self) -> Cx<'gc> {
        self.0
    }

    #[inline(always)]
    pub(super) fn open(self, function: Value<'gc>) -> Result<Closure<'gc>> {
        let closure = function.as_closure().ok_or(Refusal::Native)?;
        if closure.proto().is_sealed() {
            closure.model().ok_or(Refusal::Sealed)
        } else {
            Ok(closure)
        }
    }

    #[inline]
    fn variable(self, (function, index): (Value<'gc>, usize)) -> Result<Cell<'gc>> {
        self.open(function)?.upvalue(index).ok_or(Refusal::OutOfRange)
    }

    fn count(self, proto: Proto<'gc>, all: &mut Vec<Counts<Self>>) {
        all.push(proto.counts());
        proto.children().iter().for_each(|child| self.count(*child, all));
    }
}

impl<'gc> Introspect for Inspector<'gc> {
    type Value = Value<'gc>;
    type Frame = Frame<'gc>;
    type Proto = Proto<'gc>;
    type Text = &'gc str;
    type Observer = AnyObserver;

    #[inline]
    fn running_thread(self) -> Value<'gc> {
        self.0.running_thread().into()
    }

    #[inline]
    fn frames(self, thread: Value<'gc>) -> impl Iterator<Item = Frame<'gc>> {
        thread.as_thread().map(Thread::frames).unwrap_or_default()
    }

    #[inline(always)]
    fn frame_info(self, frame: Frame<'gc>) -> FrameInfo<Self> {
        let proto = code_of(frame);
        FrameInfo {
            function: frame.function(),
            line: frame.line().filter(|line| *line > 0 && proto.is_ok()),
            proto,
            is_tail_call: frame.is_tail_call(),
            event: frame.event(),
            height: frame.height(),
        }
    }

    fn call_name(self, frame: Frame<'gc>) -> Option<CallName<Self>> {
        let (kind, name) = match frame.caller()? {
            Caller::Hook => ("hook", "?"),
            Caller::Finalizer => ("metamethod", "__gc"),
            Caller::Unwinding => ("metamethod", "close"),
            Caller::Script(caller) => {
                let origin = code_of(caller).ok()?.callee_origin(caller.pc()?)?;
                (origin.kind, &*origin.name)
            }
        };
        Some(CallName { kind, name })
    }

    fn callee(self, frame: Frame<'gc>) -> Option<Value<'gc>> {
        code_of(frame).ok().and(frame.next_callee())
    }

    fn resumer(self, thread: Value<'gc>) -> Option<Value<'gc>> {
        thread.as_thread()?.0.resumer.get().map(Value::from)
    }

    fn used_memory(self) -> usize {
        self.0.used_memory()
    }

    #[inline(always)]
    fn proto_of(self, function: Value<'gc>) -> Result<Proto<'gc>> {
        self.open(function).map(Closure::proto)
    }

    #[inline(always)]
    fn proto_info(self, proto: Proto<'gc>) -> ProtoInfo<Self> {
        let function = proto.function();
        ProtoInfo {
            id: ProtoId(proto.id()),
            name: function.name.as_deref(),
            chunk: proto.chunk().program.name(),
            label: proto.label(),
            dialect: proto.dialect(),
            first_line: function.first_line,
            last_line: function.last_line,
            parameters: function.params.into(),
            is_variadic: function.is_variadic,
            upvalues: function.upvalues.len(),
            environment: proto.0.environment.map(usize::from),
        }
    }

    fn children(self, proto: Proto<'gc>) -> impl ExactSizeIterator<Item = Proto<'gc>> {
        proto.children().iter().copied()
    }

    fn parent(self, proto: Proto<'gc>) -> Option<Proto<'gc>> {
        proto.0.parent.get()
    }

    fn lines(self, proto: Proto<'gc>) -> Vec<u32> {
        let function = proto.function();
        let lines = (0..function.code.len()).map(|index| function.line(index));
        let mut lines: Vec<_> = lines.filter(|line| *line > 0).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    #[inline]
    fn stride(self, proto: Proto<'gc>) -> usize {
        let code = &proto.function().code;
        let polls = code.iter().enumerate().filter(|(index, op)| {
            matches!(op, Op::Call { .. } | Op::TailCall { .. })
                || op.jump_target().is_some_and(|to| to.0 as usize <= *index)
        });
        code.len().div_ceil(polls.count() + 1)
    }

    fn identity(self, value: Value<'gc>) -> Option<usize> {
        value.address()
    }

    fn describe(self, value: Value<'gc>) -> Description {
        let text = value.as_native().map(|native| native.qualified_name()).or_else(|| {
            let mut text = Vec::new();
            self.0.write_value(Dialect::Neyuki, &mut text, value).ok()?;
            Some(String::from_utf8_lossy(&text).into_owned())
        });
        Description {
            kind: value.type_of(),
            size: value.heap_size(),
            text: text.unwrap_or_default(),
        }
    }

    #[inline(always)]
    fn get(self, scope: Scope<Self>, index: usize) -> Result<Entry<Self>> {
        let (key, place) = self.locate(scope, index)?;
        Ok(Entry { key, value: place.read(self.0) })
    }

    fn list(self, scope: Scope<Self>, page: Range<usize>) -> Result<Vec<Entry<Self>>> {
        self.entries(scope, page)
    }

    #[inline]
    fn set(self, scope: Scope<Self>, index: usize, value: Value<'gc>) -> Result<()> {
        self.locate(scope, index)?.1.write(self.0, value)
    }

    #[inline]
    fn upvalue_id(self, function: Value<'gc>, index: usize) -> Result<u32> {
        Ok(self.variable((function, index))?.id(self.0))
    }

    fn join_upvalues(self, target: (Value<'gc>, usize), source: (Value<'gc>, usize)) -> Result<()> {
        let variable = self.variable(target).and(self.variable(source))?;
        self.open(target.0)?.join_upvalue(self.0, target.1, variable);
        Ok(())
    }

    fn instantiate(self, proto: Proto<'gc>) -> Result<Value<'gc>> {
        let closure = Closure::new(self.0, proto).or(Err(Refusal::OutOfMemory))?;
        let named = proto.function().upvalues.iter().position(|upvalue| &*upvalue.name == "_ENV");
        let environment = proto.0.environment.map(usize::from).or(named);
        if let Some(cell) = environment.and_then(|index| closure.upvalue(index))
            && proto.dialect().is_lua()
        {
            cell.set(self.0, self.0.existing_globals(Dialect::Lua).into());
        }
        Ok(closure.into())
    }

    fn replace_code(self, changes: &[(Value<'gc>, Value<'gc>)]) -> Result<()> {
        self.replace(changes)
    }

    fn load(
        self,
        source: &[u8],
        name: &str,
        dialect: Dialect,
    ) -> std::result::Result<Value<'gc>, String> {
        let program = neyuki_compiler::compile(source, name, dialect)
            .map_err(|error| error.one_line(&crate::chunk_label(name, dialect)))?;
        self.0.load(&program).map(Value::from).map_err(|_| runtime::out_of_memory().to_string())
    }

    fn find(self, query: Query<Self>) -> Vec<Value<'gc>> {
        let cx = self.0;
        let globals = |dialect| cx.existing_globals(dialect).map(Value::from);
        match query {
            Query::Registry => vec![cx.registry().into()],
            Query::Globals(dialect) => globals(dialect).into_iter().collect(),
            Query::Roots => {
                let mut roots = vec![cx.registry().into(), cx.main_thread().into()];
                roots.extend([Dialect::Neyuki, Dialect::Lua].into_iter().filter_map(globals));
                roots.extend(Some(self.running_thread()).filter(|it| !it.is(roots[1])));
                roots
            }
            Query::Threads => cx.reachable(Reach::Strong, |value| value.as_thread().is_some()),
            Query::ClosuresOf(proto) => self.objects(|value| self.proto_of(value) == Ok(proto)),
            Query::Objects => self.objects(|value| self.proto_of(value) != Err(Refusal::Sealed)),
        }
    }

    fn hook(self, thread: Option<Value<'gc>>) -> Option<Hook<Value<'gc>>> {
        self.0.current_hook(hook_owner(thread)?)
    }

    fn set_hook(self, thread: Option<Value<'gc>>, hook: Option<Hook<Value<'gc>>>) {
        hook_owner(thread).inspect(|owner| self.0.replace_hook(*owner, hook));
    }

    fn attach(self, probe: Probe, observer: Box<AnyObserver>) -> ProbeId {
        self.0.attach_probe(probe, observer)
    }

    fn detach(self, probe: ProbeId) {
        self.0.detach_probe(probe);
    }

    fn poll_again(self) {
        self.0.refill(self.0.fuel(), 1);
    }

    fn clock(self) -> Arc<AtomicU64> {
        self.0.probes.clock.clone()
    }

    fn start_counting(self) {
        self.0.probes.counted.borrow_mut().get_or_insert_default();
        self.0.lay_traps();
    }

    fn stop_counting(self) -> Vec<Counts<Self>> {
        let mut all = Vec::new();
        self.0.probes.counted.take().into_iter().flatten().for_each(|it| self.count(it, &mut all));
        all
    }
}

/// The code that a frame runs. That of a forwarder is its own, and sealed.
#[inline(always)]
pub(super) fn code_of(frame: Frame<'_>) -> Result<Proto<'_>> {
    let proto = frame.closure().ok_or(Refusal::Native)?.proto();
    if proto.is_sealed() { Err(Refusal::Sealed) } else { Ok(proto) }
}

/// A value that is no thread can have no hook.
fn hook_owner(thread: Option<Value<'_>>) -> Option<Option<Thread<'_>>> {
    thread.map_or(Some(None), |thread| thread.as_thread().map(Some))
}
