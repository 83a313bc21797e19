//! Widens an instruction to cover the operands that it is about to run on.

use neyuki_compiler::bytecode::{Comparison, Op, Src, UnaryOp};

use super::cache::{Entry, FieldCache, Lineage};
use super::execute::Operands;
use super::iteration::Cursor;
use super::tier::{Overload, TableShape};
use super::{Base, Cx, Form, Link, Pc, Proto, Value};
use crate::table::Shape;
use crate::{MetaCall, Metamethod, Str};

/// The kinds of operands that an instruction has met.
pub(super) struct Seen;

impl Seen {
    pub const INTEGER: u8 = 1;
    pub const FLOAT: u8 = 1 << 1;
    pub const OTHER: u8 = 1 << 2;
    /// The right operand's bits lie this far above the left's.
    pub const RIGHT: u32 = 3;
    /// An indexed table has had a metatable.
    pub const METATABLE: u8 = Self::OTHER;
    /// A store has added or removed an item, or has been no store of an item at all.
    pub const RESIZE: u8 = Self::INTEGER;
    /// A store to a field has met a watched table.
    pub const WATCHED: u8 = Self::FLOAT;
    /// The instruction has called a metamethod.
    pub const OVERLOADED: u8 = 1 << 6;
    /// No operand: the instruction is Lua's.
    pub const LUA: u8 = 1 << 7;

    #[inline(always)]
    pub fn of(lhs: Value, rhs: Value) -> u8 {
        let kind = |value: Value| match value {
            _ if value.is_small_integer() => Self::INTEGER,
            _ if value.as_float().is_some() => Self::FLOAT,
            _ => Self::OTHER,
        };
        kind(lhs) | kind(rhs) << Self::RIGHT
    }
}

/// Records the operands, and gives the instruction another handler if they call for one.
pub(super) unsafe fn observe(at: Operands) {
    let Operands { cx, pc, base, proto } = at;
    let old = pc.form.get();
    let new = match proto.op_at(pc) {
        Op::Unary { op: UnaryOp::Neg, src, .. } if old == Form::Any => {
            pc.note.update(|note| note | Seen::of(at.register(src), at.register(src)));
            note_metamethod(cx, pc, proto, Metamethod::Neg, [at.register(src); 2]);
            old
        }
        _ if old == Form::Any => old,
        Op::Length { src, .. } => {
            pc.note.update(|note| note | at.register(src).as_table().map_or(0, |_| Seen::OTHER));
            Form::Any
        }
        Op::Binary { lhs, rhs, .. }
        | Op::Compare { lhs, rhs, .. }
        | Op::JumpCompare { lhs, rhs, .. } => numbers(at, lhs, rhs),
        Op::Unary { src, .. } => numbers(at, Src::Reg(src), Src::Reg(src)),
        Op::Call { func, .. } | Op::TailCall { func, .. } => callee(pc, at.register(func)),
        Op::ForLoop { state, .. } => numeric_loop(old, base.add(state.0.into())),
        Op::IterCall { state, .. } => match Cursor::of(base.add(state.0.into())).form() {
            Some(form) => widen(old, form),
            None => callee(pc, at.register(state)),
        },
        op => match at.access(op) {
            Some(access) => match access.name {
                Some(name) if access.is_store => store(at, access.object, name),
                Some(name) => load(at, access.object, name),
                None => item(pc, access.object, access.key, access.is_store),
            },
            None => Form::Any,
        },
    };
    if new != old {
        pc.form.set(new);
        if matches!(proto.op_at(pc), Op::Binary { .. } | Op::Unary { .. }) {
            pc.y.set(0);
        }
        proto.refresh(cx, proto.index_of(pc));
    }
}

/// Records the operands of a jump that its own handler does not get to see.
pub(super) unsafe fn observe_steered(at: Operands) {
    if at.pc.form.get() == Form::Unseen {
        observe(at);
    } else if let Op::JumpCompare { lhs, rhs, .. } = at.proto.op_at(at.pc) {
        at.pc.note.update(|note| note | Seen::of(at.get(lhs), at.get(rhs)));
    }
}

fn widen(old: Form, new: Form) -> Form {
    match (old, new) {
        _ if old == Form::Unseen || old == new => new,
        (Form::SortedItems | Form::SortedKeys, Form::SortedItems | Form::SortedKeys) => {
            Form::SortedKeys
        }
        _ => Form::Any,
    }
}

unsafe fn numbers(at: Operands, lhs: Src, rhs: Src) -> Form {
    let (old, seen) = (at.pc.form.get(), Seen::of(at.get(lhs), at.get(rhs)));
    at.pc.note.update(|note| note | seen);
    // An integer constant is converted once, so it does not keep floats from their fast path.
    let is_float = |src| {
        at.get(src).as_float().is_some()
            || matches!(src, Src::Const(_)) && at.get(src).is_small_integer()
    };
    match old {
        Form::Unseen if seen == Seen::INTEGER | Seen::INTEGER << Seen::RIGHT => Form::Integers,
        Form::Unseen if is_float(lhs) && is_float(rhs) => Form::Floats,
        _ => Form::Any,
    }
}

fn callee(pc: Pc, function: Value) -> Form {
    let (form, identity) = match (function.as_closure(), function.as_native()) {
        (Some(closure), _) => (Form::OneFunction, closure.proto().id()),
        (_, Some(native)) => (Form::OneIntrinsic, native.0.intrinsic as u64),
        _ => return Form::Any,
    };
    match (pc.form.get(), form) {
        (Form::Unseen, _) => {
            pc.x.set(identity);
            form
        }
        (old, _) if old == form && pc.x.get() == identity => old,
        (Form::OneFunction | Form::Closures, Form::OneFunction) => Form::Closures,
        _ => Form::Any,
    }
}

unsafe fn numeric_loop(old: Form, state: Base) -> Form {
    match [0, 1, 2].map(|offset| state.get(offset).as_small_integer()) {
        [Some(_), Some(_), Some(step)] => {
            widen(old, if step > 0 { Form::Upward } else { Form::Downward })
        }
        _ => Form::Any,
    }
}

fn item(pc: Pc, object: Value, key: Value, is_store: bool) -> Form {
    let old = pc.form.get();
    if object.as_table().is_some_and(|table| table.metatable().is_some()) {
        pc.note.update(|note| note | Seen::METATABLE);
    }
    let index = key.unbiased() as usize;
    if object.as_table().and_then(|table| table.item(index)).is_none_or(Value::is_nil) {
        pc.note.update(|note| note | Seen::RESIZE);
    }
    // A store just past the end is how arrays grow, and no sign of other keys.
    let is_item = |table: super::Table| {
        index < table.item_capacity() || is_store && index <= table.item_capacity() + 1
    };
    widen(old, if object.as_table().is_some_and(is_item) { Form::Integers } else { Form::Any })
}

unsafe fn load(at: Operands, object: Value, name: Str<'static>) -> Form {
    let Operands { cx, pc, .. } = at;
    let table = object.as_table();
    let shape = table.map_or(Shape::NOT_A_TABLE, |table| table.shape());
    if shape.is_dictionary() {
        return widen(pc.form.get(), Form::HashedField);
    }
    let slot = cx.shapes.slot_of(shape, name);
    let mut entry = Entry::new(shape, slot.map_or(Entry::NO_SLOT, |slot| slot as u32));
    if table.zip(slot).is_none_or(|(table, slot)| table.field(slot).is_nil()) {
        let lineage = lineage_of(at, object);
        match cx.watch_inherited(lineage, name) {
            // Without an `__index`, only a table gives nil rather than an error.
            Some(value) if table.is_some() || !value.is_nil() => {
                (entry.lineage, entry.inherited) = (Some(lineage), value)
            }
            _ => return Form::Any,
        }
    }
    remember(at, name, entry)
}

/// A metatable is taken to be the object's own if it holds nothing but `__index`, or if the
/// instruction has met another just like it.
unsafe fn lineage_of(Operands { cx, pc, proto, .. }: Operands, object: Value) -> Lineage<'static> {
    let metatable = cx.metatable(proto.dialect(), object);
    let own = metatable.filter(|_| object.as_table().is_some());
    let by_parent = own.and_then(|it| Lineage::by_parent(cx, it));
    let is_alike = |entry: Entry<'static>| match entry.lineage {
        Some(Lineage::Metatable(Some(other))) => {
            own != Some(other) && Lineage::by_parent(cx, other) == by_parent
        }
        known => known == by_parent,
    };
    let is_own = own.is_some_and(|it| it.shape().field_count() == 1)
        || pc.form.get() == Form::CachedField && pc.cache().used().any(is_alike);
    by_parent.filter(|_| is_own).unwrap_or(Lineage::Metatable(metatable))
}

unsafe fn store(at: Operands, object: Value, name: Str<'static>) -> Form {
    let Operands { cx, pc, .. } = at;
    let Some(shape) = object.as_table().map(|table| table.shape()) else { return Form::Any };
    if shape.is_dictionary() {
        return widen(pc.form.get(), Form::HashedField);
    }
    let own = cx.shapes.slot_of(shape, name).map(|slot| Entry::new(shape, slot as u32));
    let added = || {
        let next_shape = cx.shapes.extend(cx, shape, name)?;
        Some(Entry { next_shape, ..Entry::new(shape, shape.field_count() as u32) })
    };
    own.or_else(added).map_or(Form::Any, |entry| remember(at, name, entry))
}

/// Keeps one plain entry in the instruction itself, and moves to a cache for anything more.
unsafe fn remember(
    Operands { cx, pc, proto, .. }: Operands,
    name: Str<'static>,
    entry: Entry<'static>,
) -> Form {
    let is_plain = entry.lineage.is_none() && entry.next_shape == entry.shape;
    let old = pc.form.get();
    if old == Form::Unseen && is_plain {
        pc.x.set(u64::from(entry.shape.to_bits()) | u64::from(entry.slot) << 32);
        return Form::OwnField;
    } else if matches!(old, Form::Unseen | Form::OwnField) {
        let cache = new_cache(proto, name);
        if old == Form::OwnField {
            let (shape, slot) = pc.own_field();
            cache.add(cx, Entry::new(shape, slot as u32));
        }
        pc.x.set(std::ptr::from_ref(cache).expose_provenance() as u64);
    } else if old != Form::CachedField {
        return Form::Any;
    }
    if pc.cache().add(cx, entry) { Form::CachedField } else { Form::Any }
}

/// A cache that lives until the function's instructions are next decoded afresh.
unsafe fn new_cache(proto: Proto, name: Str<'static>) -> &'static FieldCache<'static> {
    let mut caches = proto.code().caches.borrow_mut();
    caches.push(Box::new(FieldCache::new(name, proto.dialect())));
    &*std::ptr::from_ref(&*caches[caches.len() - 1])
}

/// Remembers the metamethod of the first operand that is a table, if the other has none.
#[cold]
pub(super) unsafe fn note_metamethod(
    cx: Cx,
    pc: Pc,
    proto: Proto,
    metamethod: Metamethod,
    operands: [Value; 2],
) {
    let (side, name) = (usize::from(operands[0].is_number()), cx.metamethod_name(metamethod));
    let Some(metatable) = operands[side].as_table().and_then(|table| table.metatable()) else {
        return;
    };
    let cache = pc.operator_cache().unwrap_or_else(|| {
        let cache = new_cache(proto, name);
        pc.y.update(|y| y | (std::ptr::from_ref(cache).expose_provenance() as u64) << 8);
        cache
    });
    let lineage = Some(Lineage::Metatable(Some(metatable)));
    let is_known =
        cache.used().any(|entry| entry.slot as usize == side && entry.lineage == lineage);
    if !is_known
        && !cache.is_spent()
        && let Some(function) = cx.watch_field(metatable, name).filter(|it| it.is_function())
    {
        remember_overload(cx, proto, pc, operands[side], metamethod);
        cache.add(
            cx,
            Entry { lineage, inherited: function, ..Entry::new(Shape::EMPTY, side as u32) },
        );
    }
}

/// Remembers the first metamethod that an instruction which indexes or compares has called.
#[cold]
pub(super) unsafe fn note_overload(cx: Cx, pc: Pc, base: Base, call: &MetaCall<'static>) {
    pc.note.update(|note| note | Seen::OVERLOADED);
    let at = Operands::new(cx, pc, base);
    let (object, metamethod) = match (at.proto.op_at(pc), at.access(at.proto.op_at(pc))) {
        (_, Some(access)) if access.is_store => (access.object, Metamethod::NewIndex),
        (_, Some(access)) => (access.object, Metamethod::Index),
        (Op::Compare { comparison, lhs, .. } | Op::JumpCompare { comparison, lhs, .. }, _) => (
            at.get(lhs),
            match comparison {
                Comparison::Equal => Metamethod::Eq,
                Comparison::Less => Metamethod::Less,
                Comparison::LessOrEqual => Metamethod::LessOrEqual,
            },
        ),
        _ => return,
    };
    if cx.metamethod(at.proto.dialect(), object, metamethod).is(call.function) {
        remember_overload(cx, at.proto, pc, object, metamethod);
    }
}

/// As [`note_overload`], for the call at `callee`, whose function is none.
pub(super) unsafe fn note_callable(cx: Cx, callee: Base) {
    let pc = callee.link();
    if pc.link() <= Link::Open && !callee.is_tail_call() {
        remember_overload(
            cx,
            callee.sub(pc.a() + 2).proto(),
            pc,
            callee.function(),
            Metamethod::Call,
        );
    }
}

fn remember_overload(cx: Cx, proto: Proto, pc: Pc, object: Value, metamethod: Metamethod) {
    let Some(metatable) = object.as_table().and_then(|table| table.metatable()) else { return };
    let Some(function) = metatable.metamethod(cx, metamethod).as_closure() else { return };
    let overloads = &mut *proto.code().standing.overloads.borrow_mut();
    overloads.entry(proto.index_of(pc)).or_insert_with(|| {
        let slot = cx.shapes.slot_of(metatable.shape(), cx.metamethod_name(metamethod));
        let place = slot.map(|slot| (TableShape(metatable.shape()), slot));
        Overload { metamethod, place, function: function.proto().id() }
    });
}

impl Pc {
    /// The metamethods that an operator of the form [`Form::Any`] has called. An entry's slot is
    /// the operand that had one. The address shares `y` with the operator.
    #[inline(always)]
    pub(super) unsafe fn operator_cache(self) -> Option<&'static FieldCache<'static>> {
        std::ptr::with_exposed_provenance::<FieldCache>((self.y.get() >> 8) as usize).as_ref()
    }

    /// The shape and slot of an instruction of the form [`Form::OwnField`].
    #[inline(always)]
    pub(super) fn own_field(self) -> (Shape, usize) {
        (Shape::from_bits(self.x.get() as u32), (self.x.get() >> 32) as usize)
    }

    /// The cache of an instruction of the form [`Form::CachedField`].
    #[inline(always)]
    pub(super) unsafe fn cache(self) -> &'static FieldCache<'static> {
        &*std::ptr::with_exposed_provenance(self.x.get() as usize)
    }
}
