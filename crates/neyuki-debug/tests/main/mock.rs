//! An `Introspect` made of vectors. It runs nothing: it is a picture of one stopped program.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use neyuki_vm::introspect::*;
use neyuki_vm::{Dialect, Type};

use crate::contract::{SOURCE, STOP_LINE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Nil,
    Number(i64),
    Text(&'static str),
    Closure(usize),
    Table,
    Thread,
}

/// A name, which may be empty, and the index of its variable.
type Binding = (&'static str, usize);
type AnyObserver = dyn for<'a> Observer<&'a MockVm>;

pub struct MockVm {
    variables: RefCell<Vec<Value>>,
    protos: Vec<Proto>,
    /// The prototype and the upvalues of each.
    closures: RefCell<Vec<(usize, Vec<Binding>)>>,
    /// Innermost first.
    frames: Vec<Frame>,
    fields: Vec<Binding>,
    /// By whether it is the thread's own.
    hooks: [Cell<Option<Hook<Value>>>; 2],
    probes: RefCell<BTreeMap<ProbeId, (Probe, Box<AnyObserver>)>>,
    last_probe: Cell<u64>,
}

#[derive(Default)]
struct Proto {
    name: Option<&'static str>,
    parent: Option<usize>,
    span: (u32, u32),
    lines: Vec<u32>,
    parameters: Vec<Binding>,
    is_variadic: bool,
    constants: Vec<Binding>,
    upvalues: Vec<&'static str>,
}

struct Frame {
    closure: Cell<usize>,
    line: u32,
    locals: Vec<Binding>,
    varargs: Vec<Binding>,
}

/// The variable that is always nil.
const NIL: usize = 0;

impl MockVm {
    /// The contract's program, about to run its stop line.
    pub fn at_stop_line() -> Self {
        let mut variables = vec![Value::Nil];
        let mut bind = |name, value| {
            variables.push(value);
            (name, variables.len() - 1)
        };
        let limit = bind("limit", Value::Number(10));
        let main = Proto { lines: vec![1, 7, 8], is_variadic: true, ..Proto::default() };
        let inner = Proto {
            name: Some("inner"),
            parent: Some(0),
            span: (2, 7),
            lines: (3..=7).collect(),
            parameters: vec![("n", NIL)],
            is_variadic: true,
            constants: vec![bind("", Value::Number(2)), bind("", Value::Text("size"))],
            upvalues: vec!["limit"],
        };
        let (name, upvalues) = (Some("reader"), vec!["limit"]);
        let reader = Proto {
            name,
            parent: Some(1),
            span: (4, 4),
            lines: vec![4],
            upvalues,
            ..Proto::default()
        };
        let locals = vec![
            bind("n", Value::Number(21)),
            bind("twice", Value::Number(42)),
            bind("reader", Value::Closure(2)),
            bind("record", Value::Table),
        ];
        let frames = vec![
            Frame {
                closure: 1.into(),
                line: STOP_LINE,
                locals,
                varargs: vec![bind("", Value::Text("extra"))],
            },
            Frame {
                closure: 0.into(),
                line: 8,
                locals: vec![limit, bind("inner", Value::Closure(1))],
                varargs: vec![],
            },
        ];
        Self {
            fields: vec![bind("size", Value::Number(42))],
            variables: variables.into(),
            protos: vec![main, inner, reader],
            closures: vec![(0, vec![]), (1, vec![limit]), (2, vec![limit])].into(),
            frames,
            hooks: Default::default(),
            probes: RefCell::default(),
            last_probe: Cell::new(0),
        }
    }

    /// Tells the observers of the line that the innermost frame stands at.
    pub fn reach_line(&self) {
        let here = Probe::Line(ProtoId(self.frame_info(0).proto.unwrap() as u64), STOP_LINE);
        for (probe, observer) in self.probes.borrow_mut().values_mut() {
            if *probe == here
                || matches!(probe, Probe::Events(events) if events.contains(Events::LINE))
            {
                observer.observe(self, Event::Line(STOP_LINE));
            }
        }
    }

    fn closure(&self, function: Value) -> Result<(usize, Vec<Binding>)> {
        let Value::Closure(index) = function else { return Err(Refusal::Native) };
        Ok(self.closures.borrow()[index].clone())
    }

    fn add_closure(&self, closure: (usize, Vec<Binding>)) -> usize {
        self.closures.borrow_mut().push(closure);
        self.closures.borrow().len() - 1
    }

    fn bindings(&self, scope: Scope<&Self>) -> Result<Vec<Binding>> {
        Ok(match scope {
            Scope::Locals(at) | Scope::Slots(at) | Scope::Registers(at) => {
                self.frames[at].locals.clone()
            }
            Scope::Varargs(at) => self.frames[at].varargs.clone(),
            Scope::Parameters(proto) => self.protos[proto].parameters.clone(),
            Scope::Constants(proto) => self.protos[proto].constants.clone(),
            Scope::Upvalues(function) => self.closure(function)?.1,
            Scope::Fields(Value::Table) => self.fields.clone(),
            Scope::Metatable(..) => vec![("", NIL)],
            Scope::Results(_) | Scope::Fields(_) | Scope::UserValues(_) => vec![],
        })
    }

    fn binding(&self, scope: Scope<&Self>, index: usize) -> Result<Binding> {
        self.bindings(scope)?.get(index).copied().ok_or(Refusal::OutOfRange)
    }
}

impl Introspect for &MockVm {
    type Value = Value;
    type Frame = usize;
    type Proto = usize;
    type Text = &'static str;
    type Observer = AnyObserver;

    fn running_thread(self) -> Value {
        Value::Thread
    }

    fn frames(self, thread: Value) -> impl Iterator<Item = usize> {
        (0..self.frames.len()).filter(move |_| thread == Value::Thread)
    }

    fn frame_info(self, level: usize) -> FrameInfo<Self> {
        let function = Value::Closure(self.frames[level].closure.get());
        FrameInfo {
            function,
            proto: self.proto_of(function),
            line: Some(self.frames[level].line),
            is_tail_call: false,
            event: if level == 0 { Events::LINE } else { Events::empty() },
            height: self.frames.len() - level,
        }
    }

    fn call_name(self, level: usize) -> Option<CallName<Self>> {
        let name = self.protos[self.frame_info(level).proto.ok()?].name?;
        Some(CallName { kind: "local", name })
    }

    fn callee(self, _: usize) -> Option<Value> {
        None
    }

    fn resumer(self, _: Value) -> Option<Value> {
        None
    }

    fn stride(self, _: usize) -> usize {
        1
    }

    fn poll_again(self) {}

    fn clock(self) -> Arc<AtomicU64> {
        Arc::default()
    }

    fn used_memory(self) -> usize {
        0
    }

    fn proto_of(self, function: Value) -> Result<usize> {
        Ok(self.closure(function)?.0)
    }

    fn proto_info(self, index: usize) -> ProtoInfo<Self> {
        let proto = &self.protos[index];
        ProtoInfo {
            id: ProtoId(index as u64),
            name: proto.name,
            chunk: "=test",
            label: "test",
            dialect: Dialect::Neyuki,
            first_line: proto.span.0,
            last_line: proto.span.1,
            parameters: proto.parameters.len(),
            is_variadic: proto.is_variadic,
            upvalues: proto.upvalues.len(),
            environment: None,
        }
    }

    fn children(self, proto: usize) -> impl ExactSizeIterator<Item = usize> {
        let children = (0..self.protos.len()).filter(|it| self.parent(*it) == Some(proto));
        children.collect::<Vec<_>>().into_iter()
    }

    fn parent(self, proto: usize) -> Option<usize> {
        self.protos[proto].parent
    }

    fn lines(self, proto: usize) -> Vec<u32> {
        self.protos[proto].lines.clone()
    }

    fn identity(self, value: Value) -> Option<usize> {
        match value {
            Value::Table => Some(0),
            Value::Thread => Some(1),
            Value::Closure(index) => Some(2 + index),
            _ => None,
        }
    }

    fn describe(self, value: Value) -> Description {
        let (kind, text) = match value {
            Value::Nil => (Type::Nil, "nil".into()),
            Value::Number(number) => (Type::Number, number.to_string()),
            Value::Text(text) => (Type::String, text.into()),
            Value::Closure(_) => (Type::Function, "function".into()),
            Value::Table => (Type::Table, "table".into()),
            Value::Thread => (Type::Thread, "thread".into()),
        };
        Description { kind, size: size_of::<Value>(), text }
    }

    fn get(self, scope: Scope<Self>, index: usize) -> Result<Entry<Self>> {
        let (name, variable) = self.binding(scope, index)?;
        let key = match scope {
            Scope::Fields(_) => Key::Value(Value::Text(name)),
            _ if name.is_empty() => Key::Index,
            _ => Key::Name(name),
        };
        Ok(Entry { key, value: self.variables.borrow()[variable] })
    }

    fn list(self, scope: Scope<Self>, page: Range<usize>) -> Result<Vec<Entry<Self>>> {
        let end = page.end.min(self.bindings(scope)?.len());
        (page.start..end).map(|index| self.get(scope, index)).collect()
    }

    fn set(self, scope: Scope<Self>, index: usize, value: Value) -> Result<()> {
        let variable = Some(self.binding(scope, index)?.1).filter(|it| *it != NIL);
        self.variables.borrow_mut()[variable.ok_or(Refusal::ReadOnly)?] = value;
        Ok(())
    }

    fn upvalue_id(self, function: Value, index: usize) -> Result<u32> {
        Ok(self.binding(Scope::Upvalues(function), index)?.1 as u32)
    }

    fn join_upvalues(self, target: (Value, usize), source: (Value, usize)) -> Result<()> {
        let variable =
            self.upvalue_id(target.0, target.1).and(self.upvalue_id(source.0, source.1))?;
        let Value::Closure(closure) = target.0 else { return Err(Refusal::Native) };
        self.closures.borrow_mut()[closure].1[target.1].1 = variable as usize;
        Ok(())
    }

    fn instantiate(self, proto: usize) -> Result<Value> {
        let variables = &mut *self.variables.borrow_mut();
        let upvalues: Vec<_> =
            self.protos[proto].upvalues.iter().copied().zip(variables.len()..).collect();
        variables.resize(variables.len() + upvalues.len(), Value::Nil);
        Ok(Value::Closure(self.add_closure((proto, upvalues))))
    }

    fn replace_code(self, changes: &[(Value, Value)]) -> Result<()> {
        let look_up = |(old, new): &(Value, Value)| match old {
            Value::Closure(index) => Ok((*index, self.closure(*new)?)),
            _ => Err(Refusal::Native),
        };
        for (index, new) in changes.iter().map(look_up).collect::<Result<Vec<_>>>()? {
            let old = std::mem::replace(&mut self.closures.borrow_mut()[index], new);
            let copy = self.add_closure(old);
            self.frames
                .iter()
                .filter(|it| it.closure.get() == index)
                .for_each(|it| it.closure.set(copy));
        }
        Ok(())
    }

    fn load(self, source: &[u8], name: &str, _: Dialect) -> std::result::Result<Value, String> {
        (source == SOURCE.as_bytes())
            .then_some(Value::Closure(0))
            .ok_or(format!("{name} is not known"))
    }

    fn find(self, query: Query<Self>) -> Vec<Value> {
        let closures = (0..self.closures.borrow().len()).map(Value::Closure);
        match query {
            Query::Registry | Query::Globals(_) => vec![],
            Query::Roots | Query::Threads => vec![Value::Thread],
            Query::ClosuresOf(proto) => {
                closures.filter(|it| self.proto_of(*it) == Ok(proto)).collect()
            }
            Query::Objects => closures.chain([Value::Table, Value::Thread]).collect(),
        }
    }

    fn hook(self, thread: Option<Value>) -> Option<Hook<Value>> {
        self.hooks[usize::from(thread.is_some())].get()
    }

    fn set_hook(self, thread: Option<Value>, hook: Option<Hook<Value>>) {
        self.hooks[usize::from(thread.is_some())].set(hook);
    }

    fn attach(self, probe: Probe, observer: Box<AnyObserver>) -> ProbeId {
        let id = ProbeId(self.last_probe.replace(self.last_probe.get() + 1));
        self.probes.borrow_mut().insert(id, (probe, observer));
        id
    }

    fn detach(self, probe: ProbeId) {
        self.probes.borrow_mut().remove(&probe);
    }

    /// No chunk is ever loaded after this, so there is nothing to count.
    fn start_counting(self) {}

    fn stop_counting(self) -> Vec<Counts<Self>> {
        Vec::new()
    }
}
