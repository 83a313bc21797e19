//! Completes the names of globals, fields and methods from the live VM, without running any code.

use std::iter;

use neyuki_vm::{Cx, Dialect, Metamethod, Table, Value};

use crate::pretty::is_name;

/// A chain of `__index` tables may be circular.
const MAX_ANCESTORS: usize = 20;

/// The names that could finish the last part of `path`, such as `string.re` or `object:`.
pub fn candidates(cx: Cx, dialect: Dialect, path: &str) -> Vec<String> {
    let mut parts = path.split(['.', ':']);
    let prefix = parts.next_back().unwrap_or_default();
    let owner = parts.try_fold(cx.globals(dialect).ok().into(), |owner, name| {
        let name = cx.string(name).ok()?;
        lookup_chain(cx, dialect, owner).map(|it| it.get(cx, name)).find(|it| !it.is_nil())
    });
    let mut names: Vec<_> = lookup_chain(cx, dialect, owner.unwrap_or_default())
        .flat_map(|table| table.entries(cx))
        .filter_map(|(key, _)| Some(key.as_string()?.to_text().into_owned()))
        .filter(|name| name.starts_with(prefix) && is_name(name.as_bytes(), dialect))
        .collect();
    names.sort();
    names.dedup();
    names
}

/// The tables in which a field of `value` is looked for.
fn lookup_chain<'gc>(
    cx: Cx<'gc>,
    dialect: Dialect,
    value: Value<'gc>,
) -> impl Iterator<Item = Table<'gc>> {
    let parent = move |&child: &Value<'gc>| {
        Some(cx.metamethod(dialect, child, Metamethod::Index)).filter(|it| !it.is_nil())
    };
    iter::successors(Some(value), parent).take(MAX_ANCESTORS).filter_map(Value::as_table)
}

#[cfg(test)]
mod tests {
    use neyuki_vm::Vm;

    use super::*;

    #[test]
    fn globals_fields_and_inherited_methods_complete() {
        let source = b"text = '' Base = { greet = 1, ['g g'] = 2 } Base.__index = Base
            object = setmetatable({ grow = 1 }, Base)";
        let program = neyuki_compiler::compile(source, "=test", Dialect::Lua).unwrap();
        let paths = ["obj", "object:g", "string.rev", "text:up", "nowhere.", "1.5"];
        let found = Vm::new().run(
            |cx| {
                cx.add_library(neyuki_stdlib::pure())?;
                Ok(cx.call(cx.load(&program)?, &[]))
            },
            |cx, _| paths.map(|path| candidates(cx, Dialect::Lua, path).join(" ")),
        );
        assert_eq!(found.unwrap(), ["object", "greet grow", "reverse", "upper", "", ""]);
    }
}
