//! The fields of a table of options.

use neyuki_messages::system;
use neyuki_vm::native::{Argument, Fault, Result};
use neyuki_vm::{Cx, Dialect, Table, Value};

/// The option `name`, if it is given.
pub fn option<'gc, T: Argument<'gc>>(
    cx: Cx<'gc>,
    options: Option<Table<'gc>>,
    name: &'static str,
) -> Result<'gc, Option<T>> {
    let value = options.map(|options| options.get_field(cx, name)).filter(|it| !it.is_nil());
    value.map(|value| checked(cx, value, name)).transpose()
}

/// `value`, which came from a table, as a `T`. `name` is what an error calls it.
pub fn checked<'gc, T: Argument<'gc>>(
    cx: Cx<'gc>,
    value: Value<'gc>,
    name: &str,
) -> Result<'gc, T> {
    T::exact(value).or_else(|| T::coerce(cx, Dialect::Neyuki, value)).ok_or_else(|| {
        let described = T::DESCRIPTION.map_or_else(|| format!("a {}", T::ANNOTATION), String::from);
        Fault::from(system::wrong_field(name, described, value.type_name()))
    })
}
