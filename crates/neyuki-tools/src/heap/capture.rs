//! Copies the graph of objects out of a VM.

use foldhash::HashMap;
use neyuki_vm::introspect::{Entry, Inspector, Introspect, Key, ProtoId, Query, Refusal, Scope};
use neyuki_vm::{Dialect, Proto, Type, Value};

use super::{Edge, HOST, Kind, Label, Name, Node, ROOT, Snapshot};
use crate::text::{FunctionName, printable};

/// How many characters of a string make its name.
const MAX_NAME_LENGTH: usize = 80;

/// A snapshot whose nodes have no holders yet.
pub fn capture(vm: Inspector) -> Snapshot {
    let mut capture = Capture {
        vm,
        snapshot: Snapshot::default(),
        unexplored: Vec::new(),
        code: HashMap::default(),
        classes: HashMap::default(),
    };
    capture.add_node(Kind::Synthetic, "(roots)", 0);
    capture.add_node(Kind::Synthetic, "(host)", 0);
    capture.link_roots();
    for object in vm.find(Query::Objects) {
        capture.node_of(object);
    }
    while let Some((node, object)) = capture.unexplored.pop() {
        capture.explore(node, object);
    }
    capture.snapshot
}

struct Capture<'gc> {
    vm: Inspector<'gc>,
    snapshot: Snapshot,
    /// The nodes whose edges are still to be found.
    unexplored: Vec<(usize, Object<'gc>)>,
    code: HashMap<ProtoId, usize>,
    /// By the identity of the metatable.
    classes: HashMap<usize, Class>,
}

enum Object<'gc> {
    Value(Value<'gc>),
    Code(Proto<'gc>),
}

/// What a metatable says about its objects.
#[derive(Clone, Copy, Default)]
struct Class {
    name: Option<Name>,
    has_weak_keys: bool,
    has_weak_values: bool,
}

impl<'gc> Capture<'gc> {
    /// In the order in which their paths are preferred.
    fn link_roots(&mut self) {
        for (query, name) in [
            (Query::Globals(Dialect::Neyuki), "globals"),
            (Query::Globals(Dialect::Lua), "globals"),
            (Query::Roots, "stack"),
            (Query::Registry, "registry"),
        ] {
            let label = self.internal(name);
            for root in self.vm.find(query) {
                if !matches!(query, Query::Roots) || self.vm.describe(root).kind == Type::Thread {
                    self.link(ROOT, label, root, false);
                }
            }
        }
        let label = self.internal("host");
        self.snapshot.nodes[ROOT].edges.push(Edge { label, target: HOST, is_weak: false });
    }

    fn explore(&mut self, node: usize, object: Object<'gc>) {
        match (object, self.snapshot.nodes[node].kind) {
            (Object::Code(proto), _) => {
                self.link_all(node, Scope::Constants(proto), "constant");
                self.vm.children(proto).for_each(|child| self.link_code(node, child));
            }
            (Object::Value(function), Kind::Value(Type::Function)) => {
                self.link_all(node, Scope::Upvalues(function), "upvalue");
                self.vm.proto_of(function).into_iter().for_each(|code| self.link_code(node, code));
            }
            (Object::Value(thread), Kind::Value(Type::Thread)) => self.link_frames(node, thread),
            (Object::Value(object), Kind::Value(Type::Table | Type::UserData)) => {
                let class = self.link_metatable(node, object);
                self.link_all(node, Scope::UserValues(object), "user value");
                for field in self.entries(Scope::Fields(object)) {
                    self.link_field(node, field, class);
                }
            }
            _ => {}
        }
    }

    fn link_frames(&mut self, node: usize, thread: Value<'gc>) {
        let (vm, label) = (self.vm, self.internal("running function"));
        for frame in vm.frames(thread) {
            self.link_all(node, Scope::Registers(frame), "temporary");
            self.link_all(node, Scope::Varargs(frame), "...");
            self.link(node, label, vm.frame_info(frame).function, false);
        }
    }

    /// Also gives the node the name of its class.
    fn link_metatable(&mut self, node: usize, object: Value<'gc>) -> Class {
        let metatable = self.vm.get(Scope::Metatable(object, Dialect::Lua), 0).map(|it| it.value);
        let Some((metatable, identity)) =
            metatable.ok().and_then(|it| Some((it, self.vm.identity(it)?)))
        else {
            return Class::default();
        };
        let label = self.internal("metatable");
        self.link(node, label, metatable, false);
        let class = self.classes.get(&identity).copied().unwrap_or_else(|| self.class(metatable));
        self.classes.insert(identity, class);
        let name = &mut self.snapshot.nodes[node].name;
        *name = class.name.unwrap_or(*name);
        class
    }

    fn class(&mut self, metatable: Value<'gc>) -> Class {
        let mut class = Class::default();
        for Entry { key, value } in self.entries(Scope::Fields(metatable)) {
            let Key::Value(key) = key else { continue };
            let text = || Some(self.vm.describe(value)).filter(|it| it.kind == Type::String);
            match &*self.vm.describe(key).text {
                "__name" => class.name = text().map(|it| self.snapshot.intern(&short(&it.text))),
                "__mode" => {
                    let mode = text().map(|it| it.text).unwrap_or_default();
                    class.has_weak_keys = mode.contains('k');
                    class.has_weak_values = mode.contains('v');
                }
                _ => {}
            }
        }
        class
    }

    fn link_field(&mut self, node: usize, field: Entry<Inspector<'gc>>, class: Class) {
        let Entry { key: Key::Value(key), value } = field else { return };
        let is_weak_key = class.has_weak_keys && self.is_collectable(key);
        let is_weak_value = class.has_weak_values && self.is_collectable(value);
        if is_weak_key && !self.is_alive(key) || is_weak_value && !self.is_alive(value) {
            return;
        }
        if self.vm.identity(value).is_some() {
            let key = self.vm.describe(key);
            let label = match (key.kind, key.text.parse()) {
                (Type::Number, Ok(index)) => Label::Item(index),
                (Type::String, _) => Label::Field(self.snapshot.intern(&short(&key.text))),
                (kind, _) => self.internal(&format!("value of a {} key", kind.name())),
            };
            self.link(node, label, value, is_weak_value);
        }
        if self.vm.identity(key).is_some() {
            let label = self.internal("key");
            self.link(node, label, key, is_weak_key);
        }
    }

    /// Whether a weak table can lose the value.
    fn is_collectable(&self, value: Value<'gc>) -> bool {
        self.vm.identity(value).is_some()
            && !matches!(self.vm.describe(value).kind, Type::String | Type::Number)
    }

    /// Every living object got its node before any was explored.
    fn is_alive(&self, object: Value<'gc>) -> bool {
        self.vm.identity(object).is_some_and(|it| self.snapshot.by_identity.contains_key(&it))
    }

    /// `role` labels the entries that have no name.
    fn link_all(&mut self, node: usize, scope: Scope<Inspector<'gc>>, role: &str) {
        for entry in self.entries(scope) {
            let label = match entry.name() {
                Some(name) => Label::Variable(self.snapshot.intern(&short(name))),
                None => self.internal(role),
            };
            self.link(node, label, entry.value, false);
        }
    }

    fn link_code(&mut self, node: usize, proto: Proto<'gc>) {
        let id = self.vm.proto_info(proto).id;
        let target = self.code.get(&id).copied().unwrap_or_else(|| {
            let code =
                self.add_node(Kind::Code, &FunctionName::of_script(self.vm, proto).label(), 0);
            self.code.insert(id, code);
            self.unexplored.push((code, Object::Code(proto)));
            code
        });
        let label = self.internal("code");
        self.snapshot.nodes[node].edges.push(Edge { label, target, is_weak: false });
    }

    fn link(&mut self, node: usize, label: Label, value: Value<'gc>, is_weak: bool) {
        if let Some(target) = self.node_of(value) {
            self.snapshot.nodes[node].edges.push(Edge { label, target, is_weak });
        }
    }

    /// A value that is no object has none.
    fn node_of(&mut self, value: Value<'gc>) -> Option<usize> {
        let identity = self.vm.identity(value)?;
        if let Some(node) = self.snapshot.by_identity.get(&identity) {
            return Some(*node);
        }
        let object = self.vm.describe(value);
        let name = match (object.kind, self.vm.proto_of(value)) {
            (_, Ok(proto)) => FunctionName::of_script(self.vm, proto).label(),
            (_, Err(Refusal::Sealed)) => "[sealed]".into(),
            (Type::String | Type::Function, _) => short(&object.text),
            (kind, _) => kind.name().into(),
        };
        let node = self.add_node(Kind::Value(object.kind), &name, object.size);
        self.snapshot.by_identity.insert(identity, node);
        self.unexplored.push((node, Object::Value(value)));
        Some(node)
    }

    fn add_node(&mut self, kind: Kind, name: &str, size: usize) -> usize {
        let (name, size) = (self.snapshot.intern(name), size as u64);
        self.snapshot.nodes.push(Node { kind, name, size, edges: Vec::new(), holder: None });
        self.snapshot.nodes.len() - 1
    }

    fn internal(&mut self, role: &str) -> Label {
        Label::Internal(self.snapshot.intern(role))
    }

    /// Native and sealed functions show none.
    fn entries(&self, scope: Scope<Inspector<'gc>>) -> Vec<Entry<Inspector<'gc>>> {
        self.vm.list(scope, 0..usize::MAX).unwrap_or_default()
    }
}

fn short(text: &str) -> String {
    match text.char_indices().nth(MAX_NAME_LENGTH) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
