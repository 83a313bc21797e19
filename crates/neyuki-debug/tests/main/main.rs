//! Tests of introspection that a script cannot set up by itself.

mod contract;
mod mock;
mod probes;
mod sealed;

use neyuki_vm::introspect::{Inspector, Introspect};
use neyuki_vm::{Cx, Dialect, Error, Value, Vm};

/// Runs `source` in a VM that collects at every chance, after `prepare` has seen its function.
/// Gives the results as text.
fn run(
    dialect: Dialect,
    source: &str,
    prepare: impl for<'gc> FnOnce(Inspector<'gc>, Value<'gc>),
) -> Result<Vec<String>, Error> {
    new_vm().run(
        |cx| {
            let main = cx.inspect().load(source.as_bytes(), "=test", dialect).unwrap();
            prepare(cx.inspect(), main);
            Ok(cx.call(main, &[]))
        },
        |cx, results| results.iter().map(|value| cx.inspect().describe(*value).text).collect(),
    )
}

fn new_vm() -> Vm {
    let vm = Vm::new();
    vm.enter(|cx: Cx| {
        cx.add_library(neyuki_stdlib::pure()).unwrap();
        cx.add_library(neyuki_debug::library(neyuki_debug::Options::default())).unwrap();
        cx.set_gc_stress(true);
    });
    vm
}
