//! Values that hold Rust data.

use std::any::TypeId;
use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;

use neyuki_gc::raw::Object;
use neyuki_gc::{Gc, GcCell, Rootable, Static, Trace, Tracer};

use super::{Table, TableFlags, Value, boxed_value};
use crate::Cx;
use crate::native::{Fault, Result};
use crate::runtime::Metamethod;

boxed_value! {
    /// A Rust value with a metatable.
    UserData(UserDataBox<'gc>), Other, as_userdata
}

boxed_value! {
    /// Mutable bytes.
    Buffer(Static<RefCell<Vec<u8>>>), Other, as_buffer
}

#[derive(Trace)]
pub(crate) struct UserDataBox<'gc> {
    metatable: GcCell<Option<Table<'gc>>>,
    user_value: GcCell<Value<'gc>>,
    payload: Payload,
}

/// A `Gc` to the `Root` of the `Rootable` that `type_id` names.
struct Payload {
    type_id: TypeId,
    object: Object,
}

// SAFETY: the one pointer is reported, and never changes.
unsafe impl Trace for Payload {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.object);
    }
}

/// Names a type that holds no script values.
pub(crate) struct Plain<T>(PhantomData<T>);

impl<T: 'static> Rootable for Plain<T> {
    type Root<'gc> = Static<T>;
}

impl<'gc> UserData<'gc> {
    /// Userdata that holds `value`, and drops it when collected.
    pub fn new<T: 'static>(cx: Cx<'gc>, value: T) -> Self {
        Self::traced::<Plain<T>>(cx, Static(value))
    }

    /// Userdata whose content points into the heap. `R` names its type.
    pub fn traced<R: Rootable + 'static>(cx: Cx<'gc>, value: R::Root<'gc>) -> Self {
        // SAFETY: the payload is traced for as long as the userdata lives.
        let object = unsafe { Gc::new(cx.mutation(), value).object() };
        let payload = Payload { type_id: TypeId::of::<R>(), object };
        Self::allocate(
            &cx.collector,
            UserDataBox { metatable: GcCell::new(None), user_value: GcCell::default(), payload },
        )
    }

    /// The content, if [`new`](Self::new) made it from a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'gc T> {
        self.downcast_traced::<Plain<T>>().map(|content| &content.value().0)
    }

    /// The content, if [`traced`](Self::traced) made it with `R`.
    #[inline]
    pub fn downcast_traced<R: Rootable + 'static>(self) -> Option<Gc<'gc, R::Root<'gc>>> {
        let Payload { type_id, object } = self.0.payload;
        // SAFETY: the id is that of the `R` which gave the object its type.
        (type_id == TypeId::of::<R>()).then(|| unsafe { Gc::from_object(object) })
    }

    /// The metatable.
    #[inline(always)]
    pub fn metatable(self) -> Option<Table<'gc>> {
        self.0.metatable.get()
    }

    /// Sets the metatable, whose `__gc`, if it has one now, runs when this becomes unreachable.
    pub fn set_metatable(self, cx: Cx<'gc>, metatable: Option<Table<'gc>>) {
        self.0.set(cx.mutation(), &self.0.metatable, metatable);
        // SAFETY: the collector keeps a registered object alive, and the flag is the VM's own.
        let object = unsafe { self.0.object() };
        let has_finalizer = metatable.is_some_and(|it| !it.metamethod(cx, Metamethod::Gc).is_nil());
        if has_finalizer && !object.header().has(TableFlags::FINALIZABLE) {
            object.header().set(TableFlags::FINALIZABLE, true);
            cx.collector.finalize_later(object);
        }
    }

    /// The script value attached to this.
    pub fn user_value(self) -> Value<'gc> {
        self.0.user_value.get()
    }

    /// Attaches a script value.
    pub fn set_user_value(self, cx: Cx<'gc>, value: Value<'gc>) {
        self.0.set(cx.mutation(), &self.0.user_value, value);
    }
}

impl<'gc> Buffer<'gc> {
    /// A buffer that takes over `bytes`.
    pub fn new(cx: Cx<'gc>, bytes: Vec<u8>) -> Self {
        let size = bytes.capacity();
        let buffer = Self::allocate(&cx.collector, Static(RefCell::new(bytes)));
        buffer.0.set_external_size(cx.mutation(), size);
        buffer
    }

    /// Borrows the content.
    #[inline]
    pub fn bytes(self) -> Ref<'gc, [u8]> {
        Ref::map(self.0.value().borrow(), Vec::as_slice)
    }

    /// Borrows the content for writing.
    #[inline]
    pub fn bytes_mut(self) -> RefMut<'gc, [u8]> {
        RefMut::map(self.0.value().0.borrow_mut(), Vec::as_mut_slice)
    }

    /// Cuts the content, or extends it with zeros.
    pub fn resize(self, cx: Cx<'gc>, size: usize) -> Result<'gc, ()> {
        let bytes = &mut *self.0.value().0.borrow_mut();
        let extra = size.saturating_sub(bytes.len());
        if !cx.collector.has_room_for(extra) || bytes.try_reserve(extra).is_err() {
            return Err(Fault::out_of_memory());
        }
        bytes.resize(size, 0);
        bytes.shrink_to(size * 2);
        self.0.set_external_size(cx.mutation(), bytes.capacity());
        Ok(())
    }
}
