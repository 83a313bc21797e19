//! What all handles have in common.

use neyuki_messages::host;

use super::{FromLua, Function, MultiValue, Raw, Result, Value};
use crate::heap::Root;
use crate::{Cx, Error, Outcome, Vm};

/// Declares the handle of the values that `$downcast` accepts.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $variant:ident, $annotation:literal, $raw:ty, $downcast:expr) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq)]
        pub struct $name(pub(super) crate::heap::Root);

        impl $name {
            /// Runs `work` on the value under a brand.
            #[inline]
            pub(super) fn with<R>(
                &self,
                work: impl for<'gc> FnOnce(crate::Cx<'gc>, $raw) -> crate::host::Result<R>,
            ) -> crate::host::Result<R> {
                self.0.vm()?.with(|cx| work(cx, Self::check(self.0.raw(cx)?)?))
            }

            #[inline]
            pub(super) fn check<'gc>(value: crate::Value<'gc>) -> crate::host::Result<$raw> {
                $downcast(value).ok_or_else(|| crate::host::convert::wrong_type($annotation, value))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(stringify!($name))
            }
        }

        crate::host::convert::from_raw! {
            [] $name, $annotation.into(), |value, cx| {
                Self::check(value).map(|_| Self(crate::heap::Root::new(cx, value)))
            };
        }

        crate::host::convert::into_raw! {
            [] $name, $annotation.into(), |it, cx| it.0.raw(cx);
            [] &$name, $annotation.into(), |it, cx| it.0.raw(cx);
        }

        impl From<$name> for crate::host::Value {
            fn from(handle: $name) -> Self {
                Self::$variant(handle)
            }
        }
    };
}
pub(super) use handle;

impl Root {
    #[inline]
    pub(super) fn vm(&self) -> Result<Vm> {
        self.engine().map(Vm).ok_or_else(|| Error::Misuse(host::vm_is_gone()))
    }

    #[inline]
    pub(super) fn raw<'gc>(&self, cx: Cx<'gc>) -> Result<Raw<'gc>> {
        self.get(cx).ok_or_else(|| Error::Misuse(host::wrong_vm()))
    }
}

/// As `rawequal`. Handles of two VMs, or of one that has gone, differ unless they are the same one.
impl PartialEq for Root {
    fn eq(&self, other: &Self) -> bool {
        let are_equal = || self.vm()?.with(|cx| Ok(self.raw(cx)?.raw_equals(other.raw(cx)?)));
        std::ptr::eq(self, other) || are_equal().unwrap_or(false)
    }
}

impl Eq for Root {}

impl Vm {
    /// Runs `work` under a brand. Garbage is collected first if that is due and possible, so a
    /// host that runs no script does not fill the heap.
    #[inline]
    pub(super) fn with<R>(&self, work: impl for<'gc> FnOnce(Cx<'gc>) -> Result<R>) -> Result<R> {
        self.0.prepare_visit()?;
        self.enter(work)
    }

    /// The result of one of the language's operations, whose metamethod runs if it has one.
    #[inline]
    pub(super) fn operate<R: FromLua>(
        &self,
        operation: impl for<'gc> FnOnce(Cx<'gc>) -> Result<Outcome<'gc>>,
    ) -> Result<R> {
        let mut pending = None;
        let result = self.with(|cx| match operation(cx)? {
            Outcome::Value(value) => R::from_raw(value, cx).map(Some),
            Outcome::Call(call) => {
                let arguments: MultiValue =
                    call.arguments().iter().map(|value| Value::of(cx, *value)).collect();
                pending = Some((Function(Root::new(cx, call.function)), arguments));
                Ok(None)
            }
        })?;
        match (result, pending) {
            (Some(result), _) => Ok(result),
            (None, Some((metamethod, arguments))) => metamethod.call(arguments),
            (None, None) => unreachable!("an operation has a result or a call"),
        }
    }
}
