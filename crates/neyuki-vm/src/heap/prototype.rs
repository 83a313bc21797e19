//! A compiled function as one VM holds it: its constants as values, and its private code.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use neyuki_compiler::Program;
use neyuki_compiler::bytecode::{Capture, Const, Constant, Function, Origin, Upvalue};
use neyuki_gc::raw::Object;
use neyuki_gc::{Gc, Trace, Tracer};
use neyuki_messages::Dialect;

use super::{Unpacked, Value};
use crate::Cx;
use crate::dispatch::tier::{NativeCode, call_interpreted};
use crate::dispatch::{Code, Pc};
use crate::native::Result;

/// The code that the closures of one function share, as
/// [`Introspect`](crate::introspect::Introspect) names it.
#[derive(Clone, Copy, Debug, Trace)]
#[repr(transparent)]
pub struct Proto<'gc>(pub(crate) Gc<'gc, Prototype<'gc>>);

/// A program as it was loaded into a VM.
#[derive(Debug)]
pub struct Chunk {
    /// The compiled code, with its name and dialect.
    pub program: Program,
    /// Whether the debug functions see its functions as native.
    pub is_sealed: bool,
}

#[repr(C)]
pub(crate) struct Prototype<'gc> {
    /// The instruction that a call starts at.
    pub entry: Cell<Pc>,
    /// Never reused within a VM, so call sites can remember it without keeping anything alive.
    pub id: u64,
    pub frame_size: usize,
    pub params: usize,
    /// What native code calls.
    pub native_code: Cell<NativeCode>,
    pub closures_made: Cell<u64>,
    /// Made at the first call.
    pub code: OnceCell<Code<'gc>>,
    pub function: Arc<Function>,
    pub dialect: Dialect,
    constants: Box<[Cell<Value<'gc>>]>,
    children: Box<[Proto<'gc>]>,
    pub parent: Cell<Option<Proto<'gc>>>,
    is_sealed: bool,
    /// Whether its closures only pass their calls on to one with newer code.
    pub is_forwarder: Cell<bool>,
    /// The upvalue that is a Lua chunk's implicit `_ENV`.
    pub environment: Option<u16>,
    /// By instruction, once asked for: finding one means searching the code.
    callee_origins: OnceCell<Box<[LazyOrigin]>>,
    source: Rc<Source>,
}

type LazyOrigin = OnceCell<Option<Box<Origin>>>;

struct Source {
    chunk: Chunk,
    label: OnceCell<String>,
}

impl<'gc> Proto<'gc> {
    /// Loads a chunk's main function. It recurses as deep as functions nest, which is verified.
    pub(crate) fn load(cx: Cx<'gc>, chunk: Chunk) -> Result<'gc, Self> {
        let main = chunk.program.main().clone();
        let (dialect, label) = (chunk.program.dialect(), OnceCell::new());
        let named = main.upvalues.iter().position(|it| main.is_stripped() || &*it.name == "_ENV");
        let environment = named.filter(|_| dialect.is_lua()).map(|index| index as u16);
        Self::new(cx, &main, &Rc::new(Source { chunk, label }), environment)
    }

    fn new(
        cx: Cx<'gc>,
        function: &Arc<Function>,
        source: &Rc<Source>,
        environment: Option<u16>,
    ) -> Result<'gc, Self> {
        let constant = |constant: &Constant| {
            Ok(Cell::new(match constant {
                Constant::Nil => Value::NIL,
                Constant::Bool(flag) => (*flag).into(),
                Constant::Number(number) => cx.number(number.clone()),
                Constant::String(bytes) => cx.string(bytes)?.into(),
            }))
        };
        let child = |child: &Arc<Function>| {
            let outer = environment.map(|index| Capture::Upvalue(Upvalue(index)));
            let inner = child.upvalues.iter().position(|upvalue| Some(upvalue.from) == outer);
            Self::new(cx, child, source, inner.map(|index| index as u16))
        };
        cx.last_proto_id.update(|id| id + 1);
        let prototype = Prototype {
            entry: Cell::new(Pc::unprepared()),
            id: cx.last_proto_id.get(),
            frame_size: function.frame_size.into(),
            params: function.params.into(),
            native_code: Cell::new(call_interpreted),
            closures_made: Cell::new(0),
            code: OnceCell::new(),
            function: function.clone(),
            dialect: source.chunk.program.dialect(),
            constants: convert_each(&function.constants, constant)?,
            children: convert_each(&function.children, child)?,
            parent: Cell::new(None),
            is_sealed: source.chunk.is_sealed,
            is_forwarder: Cell::new(false),
            environment,
            callee_origins: OnceCell::new(),
            source: source.clone(),
        };
        let proto = Gc::new(cx.mutation(), prototype);
        proto.set_external_size(
            cx.mutation(),
            64 * (function.code.len() + function.constants.len()),
        );
        // The children are as new as their parent, so no barrier is due.
        proto.children.iter().for_each(|child| child.0.parent.set(Some(Self(proto))));
        Ok(Self(proto))
    }

    /// A number that no other prototype of this VM has, or will have.
    #[inline(always)]
    pub(crate) fn id(self) -> u64 {
        self.0.id
    }

    /// The portable code and its debug tables.
    #[inline(always)]
    pub(crate) fn function(self) -> &'gc Arc<Function> {
        &self.0.value().function
    }

    /// The chunk that the function is written in.
    #[inline]
    pub(crate) fn chunk(self) -> &'gc Chunk {
        &self.0.value().source.chunk
    }

    #[inline(always)]
    pub(crate) fn is_sealed(self) -> bool {
        self.0.is_sealed
    }

    /// The chunk's name as messages show it.
    #[inline]
    pub(crate) fn label(self) -> &'gc str {
        let Source { chunk: Chunk { program, .. }, label } = &*self.0.value().source;
        label.get_or_init(|| crate::chunk_label(program.name(), program.dialect()))
    }

    /// How the instruction at `index` names the function that it calls.
    pub(crate) fn callee_origin(self, index: usize) -> Option<&'gc Origin> {
        let (function, origins) = (self.function(), &self.0.value().callee_origins);
        let origins = origins.get_or_init(|| vec![OnceCell::new(); function.code.len()].into());
        origins[index].get_or_init(|| function.callee_origin(index).map(Box::new)).as_deref()
    }

    /// The dialect that the function is written in.
    #[inline(always)]
    pub(crate) fn dialect(self) -> Dialect {
        self.0.dialect
    }

    /// The functions written directly inside this one.
    #[inline]
    pub(crate) fn children(self) -> &'gc [Self] {
        &self.0.value().children
    }

    /// The current value of a constant.
    #[inline]
    pub(crate) fn constant(self, index: Const) -> Value<'gc> {
        self.0.constants[index.0 as usize].get()
    }

    /// The function with the constants that it has now, if a pool can hold them all. This recurses
    /// as deep as [`load`](Self::load) does.
    pub(crate) fn current_function(self) -> Option<Arc<Function>> {
        let constant = |slot: &Cell<Value>| match slot.get().unpack() {
            Unpacked::Nil => Some(Constant::Nil),
            Unpacked::Bool(flag) => Some(Constant::Bool(flag)),
            Unpacked::Number(number) => Some(Constant::Number(number)),
            Unpacked::String(text) => Some(Constant::String(text.as_bytes().into())),
            _ => None,
        };
        let mut function = Function::clone(self.function());
        function.constants = self.0.constants.iter().map(constant).collect::<Option<_>>()?;
        function.children =
            self.children().iter().map(|child| child.current_function()).collect::<Option<_>>()?;
        Some(Arc::new(function))
    }

    /// Replaces a constant, in running frames too.
    pub(crate) fn set_constant(self, cx: Cx<'gc>, index: Const, value: Value<'gc>) {
        cx.collector.remember(self.object());
        self.0.constants[index.0 as usize].set(value);
        self.forget_specialisation(cx, "a constant was changed");
    }

    #[inline(always)]
    pub(super) fn count_closure(self) {
        self.0.closures_made.update(|made| made + 1);
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Object {
        // SAFETY: the object is used only under this heap's brand.
        unsafe { self.0.object() }
    }
}

/// Collecting results would grow a vector step by step, and then shrink it.
fn convert_each<'gc, A, B>(
    items: &[A],
    convert: impl Fn(&A) -> Result<'gc, B>,
) -> Result<'gc, Box<[B]>> {
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(convert(item)?);
    }
    Ok(converted.into())
}

impl PartialEq for Proto<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(other.0)
    }
}

// SAFETY: constants change only under the barrier in `set_constant`. The code holds copies of
// constants and children, and caches that `Code::forget_dead` clears.
unsafe impl Trace for Prototype<'_> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.charge(self.constants.len());
        self.constants.iter().for_each(|constant| constant.get().trace(tracer));
        self.children.trace(tracer);
        self.parent.get().trace(tracer);
    }
}
