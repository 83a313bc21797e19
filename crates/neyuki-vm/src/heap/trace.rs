//! The roots, and how the collector looks inside the objects that are not boxed.

use std::ops::Range;

use neyuki_gc::raw::{Client, Effort, Liveness, Object, Reach};
use neyuki_gc::{Clearing, Gc, Trace, Tracer};

use super::string::LongString;
use super::{Cell, Closure, Kind, SortedKeys, Table, TableFlags, Tag, Unpacked, UserData, Value};
use crate::Cx;
use crate::runtime::Metamethod;

impl<'gc> Cx<'gc> {
    /// Collects, and returns whether a major cycle ended.
    ///
    /// # Safety
    /// The running thread's position is up to date, and no value outside the heap and the roots is
    /// used afterwards.
    pub(crate) unsafe fn collect(self, effort: Effort) -> bool {
        self.stores_into_big_tables.set(0);
        // SAFETY: passed on to the caller.
        unsafe { self.collector.step(&self, effort) }
    }

    /// The tables, functions, threads, userdata and buffers that are within `reach` and `is_wanted`.
    pub(crate) fn reachable(
        self,
        reach: Reach,
        is_wanted: impl Fn(Value<'gc>) -> bool,
    ) -> Vec<Value<'gc>> {
        const TAGS: [(Kind, Tag); 6] = [
            (Kind::Table, Tag::Table),
            (Kind::Closure, Tag::Closure),
            (Kind::Native, Tag::Native),
            (Kind::Thread, Tag::Other),
            (Kind::UserData, Tag::Other),
            (Kind::Buffer, Tag::Other),
        ];
        let mut found = Vec::new();
        let mut visit = |object: Object| {
            let tag = TAGS.iter().find(|(kind, _)| *kind as u8 == object.header().kind());
            // SAFETY: the tag is the one for the object's kind.
            let value = tag.map(|(_, tag)| unsafe { Value::from_object(*tag, object) });
            found.extend(value.filter(|value| is_wanted(*value)));
        };
        // SAFETY: a `Cx` exists only while the running thread's position is up to date.
        unsafe { self.collector.survey(&self, reach, &mut visit) };
        found
    }

    /// The next unreachable table or userdata whose `__gc` is due.
    pub(crate) fn take_finalizable(self) -> Option<Value<'gc>> {
        let object = self.collector.take_finalizable()?;
        object.header().set(TableFlags::FINALIZABLE, false);
        // SAFETY: only tables and userdata are registered.
        Some(unsafe {
            if object.header().kind() == Kind::Table as u8 {
                Table::from_object(object).into()
            } else {
                UserData(Gc::from_object(object)).into()
            }
        })
    }
}

// SAFETY: `State::trace` lists the roots, and each kind's arm reports all that its layout holds.
unsafe impl Client for Cx<'_> {
    fn trace_roots(&self, tracer: &mut Tracer) {
        self.strings.trace(tracer);
        self.roots.trace(tracer);
        self.trace_state(tracer);
        // Its stack changes without a barrier.
        self.running_thread().0.trace_content(tracer);
    }

    #[inline(always)]
    unsafe fn trace(&self, object: Object, tracer: &mut Tracer) {
        const TABLE: u8 = Kind::Table as u8;
        const CLOSURE: u8 = Kind::Closure as u8;
        const CELL: u8 = Kind::Cell as u8;
        const LONG_STRING: u8 = Kind::LongString as u8;
        const SORTED_KEYS: u8 = Kind::SortedKeys as u8;
        // SAFETY: the kind names the layout.
        unsafe {
            match object.header().kind() {
                TABLE => trace_table(*self, Table::from_object(object), tracer),
                CLOSURE => Closure::from_object(object).trace_content(tracer),
                CELL => Cell::from_object(object).get().trace(tracer),
                LONG_STRING => object.cast::<LongString>().as_ref().trace(tracer),
                SORTED_KEYS => SortedKeys::from_object(object).trace_content(tracer),
                _ => {}
            }
        }
    }

    unsafe fn clear_dead(&self, object: Object, clearing: Clearing) {
        // SAFETY: of the objects that are not boxed, only tables report weak references.
        clear_table(*self, unsafe { Table::from_object(object) }, clearing);
    }

    fn forget_dead(&self, liveness: Liveness) {
        self.strings.forget_dead(&self.collector, liveness);
        self.roots.forget_dead(liveness);
        self.forget_dead_code(liveness);
    }

    fn forget_more(&self, liveness: Liveness) -> bool {
        self.strings.forget_more(liveness)
    }
}

impl Value<'_> {
    /// About how many bytes the value's own object and storage take up.
    pub(crate) fn heap_size(self) -> usize {
        const SMALL_OBJECT: usize = 32;
        match self.unpack() {
            _ if !self.is_object() => 0,
            Unpacked::String(string) => SMALL_OBJECT + string.len(),
            Unpacked::Buffer(buffer) => SMALL_OBJECT + buffer.bytes().len(),
            Unpacked::Closure(closure) => Closure::size(closure.proto().function().upvalues.len()),
            Unpacked::Thread(thread) => size_of_val(&*thread.0) + 8 * thread.0.capacity.get(),
            Unpacked::Table(table) => {
                let blobs =
                    table.blobs().into_iter().flatten().map(|(_, size)| size).sum::<usize>();
                size_of_val(table.data())
                    + blobs.max(8 * (table.fields().len() + table.item_capacity()))
            }
            _ => SMALL_OBJECT,
        }
    }
}

/// The object behind a value that weak tables can lose. Strings and numbers are not such values.
#[inline]
fn collectable(value: Value) -> Option<Object> {
    value.object().filter(|_| value.as_string().is_none() && !value.is_boxed_integer())
}

#[inline(always)]
fn trace_table<'gc>(cx: Cx<'gc>, table: Table<'gc>, tracer: &mut Tracer) {
    for (blob, size) in table.blobs().into_iter().flatten() {
        // SAFETY: these are the table's own blobs.
        unsafe { tracer.keep_blob(blob, size) };
    }
    let mode = table.metatable().and_then(|metatable| {
        metatable.trace(tracer);
        metatable.metamethod(cx, Metamethod::Mode).as_string()
    });
    if let Some(mode) = mode {
        tracer.holds_weak_references();
        let visit_value = |value: Value<'gc>, tracer: &mut Tracer| match collectable(value) {
            Some(object) if mode.contains(&b'v') => tracer.weak(object),
            _ => value.trace(tracer),
        };
        trace_parts(table, tracer, visit_value, |key, value, tracer| {
            match (collectable(key).filter(|_| mode.contains(&b'k')), collectable(value)) {
                (Some(key), Some(value)) if !mode.contains(&b'v') => {
                    return tracer.ephemeron(key, value);
                }
                (Some(key), _) => tracer.weak(key),
                // A long key goes in the same cycle as its value.
                (None, Some(value)) if mode.contains(&b'v') && key.has_tag(Tag::LongString) => {
                    return key.object().into_iter().for_each(|key| tracer.ephemeron(value, key));
                }
                (None, _) => key.trace(tracer),
            }
            visit_value(value, tracer);
        });
    } else {
        trace_parts(
            table,
            tracer,
            #[inline(always)]
            |value, tracer| value.trace(tracer),
            #[inline(always)]
            |key, value, tracer| {
                key.trace(tracer);
                value.trace(tracer);
            },
        );
    }
}

#[inline(always)]
fn trace_parts<'gc>(
    table: Table<'gc>,
    tracer: &mut Tracer,
    visit_value: impl Fn(Value<'gc>, &mut Tracer),
    visit_entry: impl Fn(Value<'gc>, Value<'gc>, &mut Tracer),
) {
    table.fields().iter().for_each(|value| visit_value(value.get(), tracer));
    // SAFETY: a visit resizes nothing.
    let (items, entries) = unsafe { (table.items(), table.data().hash.entries()) };
    let Range { start, end } = tracer.portion(items.len().max(entries.len()));
    let within = |length: usize| start.min(length)..end.min(length);
    items[within(items.len())].iter().for_each(|value| visit_value(value.get(), tracer));
    for entry in &entries[within(entries.len())] {
        let (key, value) = (entry.key.get(), entry.value.get());
        if !value.is_nil() {
            visit_entry(key, value, tracer);
        } else if let Some(object) = key.object().filter(|_| key.is_kept_as_dead_key()) {
            tracer.holds_weak_references();
            tracer.weak(object);
        }
    }
    if let Some(order) = table.order() {
        // The list may name objects whose entries have gone, and must not keep those alive.
        if tracer.is_major() && order.has_objects() {
            table.drop_order();
        } else {
            order.trace(tracer);
        }
    }
}

/// A strongly held object is never dead, so this need not know which sides are weak.
fn clear_table<'gc>(cx: Cx<'gc>, table: Table<'gc>, clearing: Clearing) {
    let is_dead =
        |value: Value<'gc>| value.object().is_some_and(|it| clearing.liveness.is_dead(it));
    let mode = table.metatable().and_then(|it| it.metamethod(cx, Metamethod::Mode).as_string());
    let has_weak_values = mode.is_some_and(|mode| mode.contains(&b'v'));
    // SAFETY: the loops resize nothing.
    let (items, entries) = unsafe { (table.items(), table.data().hash.entries()) };
    for slot in table.fields().iter().chain(items).filter(|slot| is_dead(slot.get())) {
        slot.set(Value::NIL);
    }
    for entry in entries {
        let (key, value) = (entry.key.get(), entry.value.get());
        if value.is_nil() && !key.is_kept_as_dead_key() {
            continue;
        }
        if clearing.includes_keys && is_dead(key) {
            entry.key.set(Value::NIL);
            entry.value.set(Value::NIL);
        } else if has_weak_values && is_dead(value) {
            entry.value.set(Value::NIL);
        }
    }
    table.lower_border(cx);
}
