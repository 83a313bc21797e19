//! The cost of crossing between a host and its scripts. Each runtime does the same work, through
//! the interface that its documentation recommends.

mod with_mlua;
mod with_neyuki;
mod with_piccolo;
mod with_rhai;

use std::time::Duration;

use criterion::Criterion;
use serde::{Deserialize, Serialize};

/// How often a script's loop calls the host in one measured run.
const CALLS: i64 = 1000;

const ADD: &str = "return function(a, b) return a + b end";
const CALL_HOST: &str =
    "return function(add, n) local sum = 0 for i = 1, n do sum = add(sum, i) end return sum end";
const CALL_METHOD: &str =
    "return function(counter, n) local sum for i = 1, n do sum = counter:add(1) end return sum end";

#[derive(Clone)]
struct Counter(i64);

impl Counter {
    fn add(&mut self, step: i64) -> i64 {
        self.0 += step;
        self.0
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    customer: String,
    is_paid: bool,
    lines: Vec<Line>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    item: String,
    count: u32,
    price: f64,
}

fn order() -> Order {
    let line = |count| Line { item: format!("item {count}"), count, price: 2.5 };
    Order { customer: "customer 17".into(), is_paid: true, lines: (1..=10).map(line).collect() }
}

/// Measures the workloads of one runtime, as `workload/runtime`.
struct Bench<'a> {
    criterion: &'a mut Criterion,
    runtime: &'static str,
}

impl Bench<'_> {
    /// Checks that the first run gives `expected`, so that no runtime is timed doing less.
    fn measure<T: PartialEq + std::fmt::Debug>(
        &mut self,
        workload: &str,
        expected: T,
        mut run: impl FnMut() -> T,
    ) {
        assert_eq!(run(), expected, "{workload} in {}", self.runtime);
        self.time(workload, run);
    }

    fn time<T>(&mut self, workload: &str, mut run: impl FnMut() -> T) {
        let name = format!("{workload}/{}", self.runtime);
        self.criterion.bench_function(&name, |bencher| bencher.iter(&mut run));
    }
}

fn main() {
    let criterion = &mut Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(20)
        .nresamples(1001)
        .configure_from_args();
    with_neyuki::run(&mut Bench { criterion, runtime: "neyuki" }).expect("neyuki runs");
    with_mlua::run(&mut Bench { criterion, runtime: with_mlua::NAME }).expect("mlua runs");
    with_rhai::run(&mut Bench { criterion, runtime: "rhai" }).expect("rhai runs");
    with_piccolo::run(&mut Bench { criterion, runtime: "piccolo" });
}

/// The workloads for a runtime with mlua's interface, which `$new` makes.
macro_rules! workloads {
    ($new:expr) => {
        use std::hint::black_box;

        use crate::{ADD, Bench, CALL_HOST, CALL_METHOD, CALLS, Counter, Order, order};

        impl UserData for Counter {
            fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
                methods.add_method_mut("add", |_, this, step| Ok(this.add(step)));
            }
        }

        pub fn run(bench: &mut Bench) -> Result<()> {
            let vm = $new;
            let function = |source: &str| vm.load(source).eval::<Function>();

            let add = function(ADD)?;
            bench.measure("call_script", 3, || add.call::<i64>(black_box((1, 2))).unwrap());

            let (repeat, add) =
                (function(CALL_HOST)?, vm.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?);
            bench.measure("call_host", 500_500, || repeat.call::<i64>((&add, CALLS)).unwrap());

            let (repeat, counter) = (function(CALL_METHOD)?, vm.create_userdata(Counter(0))?);
            bench.measure("call_method", CALLS, || repeat.call::<i64>((&counter, CALLS)).unwrap());

            let table = vm.create_table()?;
            bench.time("table_write", || table.set(black_box("count"), 7).unwrap());
            table.set("count", 7)?;
            bench.measure("table_read", 7, || table.get::<i64>(black_box("count")).unwrap());

            let (original, value) = (order(), vm.to_value(&order())?);
            bench.time("serde_to", || vm.to_value(&original).unwrap());
            bench.measure("serde_from", order(), || vm.from_value::<Order>(value.clone()).unwrap());

            // Running something makes sure that the libraries have been set up.
            bench.measure("create", 1, || $new.load("return 1").call::<i64>(()).unwrap());
            Ok(())
        }
    };
}
use workloads;
