//! Objects that hold an ordinary Rust value and carry their own methods.

use std::ptr::NonNull;

use super::{Clearing, Header, Object, Tracer};
use crate::Trace;

/// Where the value starts inside a boxed object.
pub const PAYLOAD_OFFSET: usize = 16;

/// The header's `word` counts the bytes that the value owns outside the heap.
#[repr(C)]
pub(crate) struct Boxed<T> {
    pub header: Header,
    methods: &'static Methods,
    _aligned: [Aligned; 0],
    pub value: T,
}

#[repr(align(16))]
struct Aligned;

pub(crate) struct Methods {
    pub trace: unsafe fn(Object, &mut Tracer),
    pub clear_dead: unsafe fn(Object, Clearing),
    pub drop: unsafe fn(Object),
}

impl<T: Trace> Boxed<T> {
    const METHODS: Methods = {
        assert!(align_of::<T>() <= PAYLOAD_OFFSET, "cells are aligned to 16 bytes");
        // SAFETY: these methods are stored only in a `Boxed<T>`, and called on that object.
        unsafe {
            Methods {
                trace: |object, tracer| object.cast::<Self>().as_ref().value.trace(tracer),
                clear_dead: |object, dead| object.cast::<Self>().as_ref().value.clear_dead(dead),
                drop: |object| NonNull::drop_in_place(object.cast::<Self>()),
            }
        }
    };

    pub fn new(header: Header, value: T) -> Self {
        Self { header, methods: &Self::METHODS, _aligned: [], value }
    }
}

/// # Safety
/// `object` is boxed.
pub(crate) unsafe fn methods(object: Object) -> &'static Methods {
    // SAFETY: the layout before the value is the same for every `T`.
    unsafe { object.cast::<Boxed<()>>().as_ref().methods }
}
