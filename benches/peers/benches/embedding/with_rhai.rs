use std::hint::black_box;

use rhai::serde::{from_dynamic, to_dynamic};
use rhai::{Engine, EvalAltResult, Map, Scope};

use crate::{Bench, CALLS, Counter, Order, order};

const SCRIPT: &str = "
    fn sum(a, b) { a + b }
    fn call_host(n) { let sum = 0; for i in 1..=n { sum = host_add(sum, i); } sum }
    fn call_method(counter, n) { let sum = 0; for i in 1..=n { sum = counter.add(1); } sum }";

pub fn run(bench: &mut Bench) -> Result<(), Box<EvalAltResult>> {
    let (mut engine, scope) = (Engine::new(), &mut Scope::new());
    engine.register_fn("host_add", |a: i64, b: i64| a + b).register_fn("add", Counter::add);
    let script = &engine.compile(SCRIPT)?;

    bench.measure("call_script", 3, || {
        engine.call_fn::<i64>(scope, script, "sum", black_box((1_i64, 2_i64))).unwrap()
    });
    bench.measure("call_host", 500_500, || {
        engine.call_fn::<i64>(scope, script, "call_host", (CALLS,)).unwrap()
    });
    bench.measure("call_method", CALLS, || {
        engine.call_fn::<i64>(scope, script, "call_method", (Counter(0), CALLS)).unwrap()
    });

    // A rhai map is a Rust map that the host owns, so nothing is crossed here.
    let mut map = Map::from([("count".into(), 7_i64.into())]);
    bench.time("table_write", || map.insert(black_box("count").into(), 7_i64.into()));
    bench.measure("table_read", 7, || map[black_box("count")].as_int().unwrap());

    let (original, value) = (order(), to_dynamic(order())?);
    bench.time("serde_to", || to_dynamic(&original).unwrap());
    bench.measure("serde_from", order(), || from_dynamic::<Order>(&value).unwrap());

    bench.measure("create", 1, || Engine::new().eval::<i64>("1").unwrap());
    Ok(())
}
