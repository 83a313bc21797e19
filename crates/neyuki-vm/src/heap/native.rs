//! Functions written in Rust, as values.

use neyuki_gc::{GcCell, Trace};
use neyuki_messages::{Dialect, proof};

use super::{Value, boxed_value};
use crate::Cx;
use crate::dispatch::{Handler, native_entry};
use crate::native::{Intrinsic, NativeFn, NativeInfo};

boxed_value! {
    /// A function written in Rust.
    Native(NativeData<'gc>), Native, as_native
}

#[derive(Trace)]
#[repr(C)]
pub(crate) struct NativeData<'gc> {
    /// What a call jumps to: an intrinsic's fast path, or the handler that invokes `call`.
    #[trace(skip)]
    pub entry: Handler,
    #[trace(skip)]
    pub call: NativeFn,
    #[trace(skip)]
    pub intrinsic: Intrinsic,
    #[trace(skip)]
    dialect: Dialect,
    #[trace(skip)]
    info: &'static NativeInfo,
    library: &'static str,
    bound: [GcCell<Value<'gc>>; Native::BOUND_VALUES],
}

impl<'gc> Native<'gc> {
    /// How many values a native can carry.
    pub const BOUND_VALUES: usize = 3;

    /// A function value for `info`. It checks its arguments and words its errors as `dialect`
    /// does. `library` is the table that it belongs to, or empty for a global.
    #[inline]
    pub fn new(
        cx: Cx<'gc>,
        info: &'static NativeInfo,
        library: &'static str,
        dialect: Dialect,
    ) -> Self {
        let NativeInfo { call, intrinsic, .. } = *info;
        let (entry, bound) = (native_entry(intrinsic), Default::default());
        let data = NativeData { entry, call, intrinsic, dialect, info, library, bound };
        let native = Self::allocate(&cx.collector, data);
        proof::note_declarations(|| native.qualified_name(), info.raises);
        native
    }

    /// Gives the function `values` to carry, as a closure carries upvalues.
    ///
    /// # Panics
    /// If there are more than [`Self::BOUND_VALUES`].
    #[inline]
    pub fn bind(self, cx: Cx<'gc>, values: &[Value<'gc>]) -> Self {
        values.iter().enumerate().for_each(|(index, value)| self.set_bound(cx, index, *value));
        self
    }

    /// A value that the function carries, or nil if none was bound.
    #[inline(always)]
    pub fn bound(self, index: usize) -> Value<'gc> {
        self.0.bound[index].get()
    }

    /// Replaces a value that the function carries.
    #[inline(always)]
    pub fn set_bound(self, cx: Cx<'gc>, index: usize, value: Value<'gc>) {
        self.0.set(cx.mutation(), &self.0.bound[index], value);
    }

    /// The declaration.
    pub fn info(self) -> &'static NativeInfo {
        self.0.info
    }

    /// The dialect whose realm the function belongs to.
    #[inline(always)]
    pub fn dialect(self) -> Dialect {
        self.0.dialect
    }

    /// The table that the function belongs to, or the empty string.
    pub fn library(self) -> &'static str {
        self.0.library
    }

    /// The name with its library, such as `string.upper`.
    pub fn qualified_name(self) -> String {
        let dot = if self.library().is_empty() { "" } else { "." };
        [self.library(), dot, self.info().name].concat()
    }
}
