//! What every implementation of `Introspect` must do. The same checks run on the VM and on the
//! mock, each stopped at line 6 of [`SOURCE`].

use std::cell::Cell;
use std::rc::Rc;

use neyuki_vm::introspect::{
    Event, Events, Hook, Introspect, Observer, Probe, Query, Refusal, Resume, Scope,
};
use neyuki_vm::{Dialect, Type};

use crate::mock::MockVm;

pub const SOURCE: &str = "local limit = 10
local function inner(n: any, ...: any): any
    local twice = n * 2
    local function reader() return limit end
    local record = { size = twice }
    return limit
end
return (inner(21, 'extra'))";
pub const STOP_LINE: u32 = 6;

#[test]
fn the_vm_keeps_the_contract() {
    let stops = Rc::new(Cell::new(0));
    let results = crate::run(Dialect::Neyuki, SOURCE, |vm, main| {
        vm.attach(breakpoint(vm, main), Box::new(Contract(stops.clone())));
    });
    assert_eq!((results.unwrap(), stops.get()), (vec!["42".into()], 1));
}

#[test]
fn the_mock_keeps_the_contract() {
    let (stops, vm) = (Rc::new(Cell::new(0)), &MockVm::at_stop_line());
    let main = vm.load(SOURCE.as_bytes(), "=test", Dialect::Neyuki).unwrap();
    vm.attach(breakpoint(vm, main), Box::new(Contract(stops.clone())));
    vm.reach_line();
    assert_eq!(stops.get(), 1);
}

fn breakpoint<I: Introspect>(vm: I, main: I::Value) -> Probe {
    let inner = vm.children(vm.proto_of(main).unwrap()).next().unwrap();
    Probe::Line(vm.proto_info(inner).id, STOP_LINE)
}

struct Contract(Rc<Cell<u32>>);

impl<I: Introspect> Observer<I> for Contract {
    fn observe(&mut self, vm: I, event: Event<I>) -> Resume<I> {
        assert!(matches!(event, Event::Line(STOP_LINE)));
        let frame = vm.frames(vm.running_thread()).next().unwrap();
        let (info, value) =
            (vm.frame_info(frame), |index| vm.get(Scope::Locals(frame), index).unwrap().value);
        let stop = Stop {
            vm,
            frame,
            inner: info.function,
            proto: info.proto.unwrap(),
            number: value(1),
            reader: value(2),
            record: value(3),
        };
        stop.frames_are_listed_outward();
        stop.prototypes_tell_what_the_source_says();
        stop.scopes_are_lists();
        stop.wrong_requests_are_refused();
        stop.writes_are_seen_at_once();
        stop.variables_can_be_shared();
        stop.code_can_be_replaced();
        stop.hooks_are_remembered();
        self.0.update(|stops| stops + 1);
        Resume::Continue
    }
}

struct Stop<I: Introspect> {
    vm: I,
    frame: I::Frame,
    inner: I::Value,
    proto: I::Proto,
    /// 42.
    number: I::Value,
    reader: I::Value,
    record: I::Value,
}

impl<I: Introspect> Stop<I> {
    /// The first entries of `scope` as `name=value`, with objects shown by their type.
    fn show(&self, scope: Scope<I>) -> String {
        let show = |entry: &neyuki_vm::introspect::Entry<I>| {
            let value = self.vm.describe(entry.value);
            let is_plain = matches!(value.kind, Type::Nil | Type::Number | Type::String);
            let name = entry.name().map_or(String::new(), |name| format!("{}=", &*name));
            name + if is_plain { &value.text } else { value.kind.name() }
        };
        self.vm.list(scope, 0..10).unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
    }

    fn is_same(&self, a: I::Value, b: I::Value) -> bool {
        self.vm.identity(a).is_some() && self.vm.identity(a) == self.vm.identity(b)
    }

    fn frames_are_listed_outward(&self) {
        let vm = self.vm;
        let frames: Vec<_> = vm.frames(vm.running_thread()).map(|it| vm.frame_info(it)).collect();
        assert_eq!(frames.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(STOP_LINE), Some(8)]);
        assert_eq!([frames[0].event, frames[1].event], [Events::LINE, Events::empty()]);
        assert!(frames[0].height > frames[1].height && !frames[0].is_tail_call);
        let call = vm.call_name(self.frame).unwrap();
        assert_eq!((call.kind, &*call.name), ("local", "inner"));
        assert_eq!(vm.frames(self.number).count(), 0);
        assert!(self.is_same(vm.find(Query::Threads)[0], vm.running_thread()));
    }

    fn prototypes_tell_what_the_source_says(&self) {
        let (vm, info) = (self.vm, self.vm.proto_info(self.proto));
        assert_eq!(
            (info.name.as_deref(), &*info.chunk, &*info.label),
            (Some("inner"), "=test", "test")
        );
        assert_eq!((info.first_line, info.last_line, info.parameters, info.upvalues), (2, 7, 1, 1));
        assert!(info.is_variadic && info.environment.is_none());
        assert_eq!(vm.lines(self.proto), [3, 4, 5, 6, 7]);
        let children: Vec<_> = vm.children(self.proto).map(|it| vm.proto_info(it).id).collect();
        assert_eq!(children, [vm.proto_info(vm.proto_of(self.reader).unwrap()).id]);
        let main = vm.parent(self.proto).unwrap();
        assert!(vm.proto_info(main).first_line == 0 && vm.parent(main).is_none());
    }

    fn scopes_are_lists(&self) {
        for scope in [Scope::Locals, Scope::Slots, Scope::Registers] {
            assert_eq!(self.show(scope(self.frame)), "n=21 twice=42 reader=function record=table");
        }
        assert_eq!(self.show(Scope::Varargs(self.frame)), "extra");
        assert_eq!(self.show(Scope::Results(self.frame)), "");
        assert_eq!(self.show(Scope::Parameters(self.proto)), "n=nil");
        assert_eq!(self.show(Scope::Constants(self.proto)), "2 size");
        assert_eq!(self.show(Scope::Upvalues(self.inner)), "limit=10");
        assert_eq!(self.show(Scope::Fields(self.record)), "42");
        assert_eq!(self.show(Scope::Metatable(self.record, Dialect::Neyuki)), "nil");
        assert_eq!(self.show(Scope::UserValues(self.record)), "");
        let page = self.vm.list(Scope::Locals(self.frame), 1..2).unwrap();
        assert_eq!((page.len(), page[0].name().as_deref()), (1, Some("twice")));
    }

    fn wrong_requests_are_refused(&self) {
        let Self { vm, number, .. } = *self;
        assert_eq!(vm.get(Scope::Locals(self.frame), 4).err(), Some(Refusal::OutOfRange));
        assert_eq!(
            vm.set(Scope::Varargs(self.frame), usize::MAX, number),
            Err(Refusal::OutOfRange)
        );
        assert_eq!(vm.set(Scope::Parameters(self.proto), 0, number), Err(Refusal::ReadOnly));
        assert_eq!(vm.list(Scope::Upvalues(number), 0..1).err(), Some(Refusal::Native));
        assert_eq!(vm.upvalue_id(self.inner, 1), Err(Refusal::OutOfRange));
        assert!(vm.load(b"local = 1", "=bad", Dialect::Neyuki).is_err());
    }

    fn writes_are_seen_at_once(&self) {
        for scope in
            [Scope::Locals(self.frame), Scope::Varargs(self.frame), Scope::Constants(self.proto)]
        {
            self.vm.set(scope, 0, self.number).unwrap();
            assert_eq!(self.vm.describe(self.vm.get(scope, 0).unwrap().value).text, "42");
        }
        self.vm.set(Scope::Upvalues(self.reader), 0, self.number).unwrap();
        assert_eq!(self.show(Scope::Upvalues(self.inner)), "limit=42");
    }

    fn variables_can_be_shared(&self) {
        let (vm, proto) = (self.vm, self.vm.proto_of(self.reader).unwrap());
        assert_eq!(vm.find(Query::ClosuresOf(proto)).len(), 1);
        let fresh = vm.instantiate(proto).unwrap();
        assert_eq!(self.show(Scope::Upvalues(fresh)), "limit=nil");
        assert_ne!(vm.upvalue_id(fresh, 0), vm.upvalue_id(self.inner, 0));
        vm.join_upvalues((fresh, 0), (self.inner, 0)).unwrap();
        assert_eq!(vm.upvalue_id(fresh, 0), vm.upvalue_id(self.reader, 0));
    }

    fn code_can_be_replaced(&self) {
        let vm = self.vm;
        let name =
            |function| vm.proto_info(vm.proto_of(function).unwrap()).name.unwrap().to_string();
        let refused = vm.replace_code(&[(self.reader, self.inner), (self.number, self.inner)]);
        assert_eq!((refused, &*name(self.reader)), (Err(Refusal::Native), "reader"));
        vm.replace_code(&[(self.inner, self.reader)]).unwrap();
        assert_eq!(name(self.inner), "reader");
        assert_eq!(name(vm.frame_info(self.frame).function), "inner");
    }

    fn hooks_are_remembered(&self) {
        let (vm, thread) = (self.vm, Some(self.vm.running_thread()));
        let hook =
            Hook { function: self.reader, events: Events::LINE, count: 5, names: [self.number; 5] };
        vm.set_hook(thread, Some(hook));
        assert!(
            vm.hook(thread)
                .is_some_and(|it| it.count == 5 && self.is_same(it.function, self.reader))
        );
        assert!(vm.hook(None).is_none());
        vm.set_hook(thread, None);
        assert!(vm.hook(thread).is_none());
    }
}
