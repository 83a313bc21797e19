//! Copies between serde's data model and script values.
//!
//! | Rust | Script |
//! | --- | --- |
//! | `None`, `()`, a unit struct | nil |
//! | a sequence or tuple | a table indexed from 1 |
//! | a struct or map | a table |
//! | a unit variant | its name |
//! | any other variant | `{ Name = content }` |

mod read;
mod write;

use std::fmt::Display;

use neyuki_messages::host;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{IntoLua, Result, Value};
use crate::{Error, Vm};

/// How deeply tables may nest. Conversion recurses on the native stack.
const MAX_DEPTH: usize = 128;

impl Vm {
    /// Copies `value` into the VM. `None` and `()` become nil, so a sequence loses those at its
    /// end. A unit variant becomes its name, and any other variant `{ Name = content }`.
    pub fn to_value<T: Serialize + ?Sized>(&self, value: &T) -> Result<Value> {
        self.with(|cx| Ok(Value::of(cx, value.serialize(write::Writer { cx, depth: 0 })?)))
    }

    /// Copies `value` out of the VM, ignoring metatables. Tables may nest 128 deep.
    pub fn from_value<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        self.with(|cx| read::read(cx, value.into_raw(cx)?))
    }
}

fn deeper(depth: usize) -> Result<usize> {
    (depth < MAX_DEPTH)
        .then_some(depth + 1)
        .ok_or_else(|| Error::Conversion(host::too_deep(MAX_DEPTH)))
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        Self::Conversion(host::refused_by_type(problem))
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(problem: T) -> Self {
        serde::ser::Error::custom(problem)
    }
}
