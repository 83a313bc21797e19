//! Times each stage that a script passes through: `cargo bench -p neyuki-benches`.

use criterion::{Criterion, Throughput};
use neyuki_check::{Globals, Scrutiny, check};
use neyuki_compiler::{Program, compile, compile_chunk};
use neyuki_syntax::{Arena, Dialect, parse, tokens};
use neyuki_vm::Vm;

const DIALECT: Dialect = Dialect::Neyuki;

/// Ordinary code, which the front end gets many copies of.
const SAMPLE: &str = r#"
do
    -- Totals the orders of each customer.
    local function totals(orders, minimum: number)
        local sums = {}
        for index, order in ipairs(orders) do
            if order.price * order.count >= minimum and not order.cancelled then
                sums[order.name] = (sums[order.name] ?? 0) + order.price * 1.2
            else
                print("skipped order " .. index)
            end
        end
        return sums
    end
    totals({ { name = "Ada", price = 12.5, count = 3 } }, 10)
end
"#;

const WORKLOADS: [(&str, &str); 6] = [
    ("calls", "function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end fib(22)"),
    ("arithmetic", "local sum = 0.0 for i = 1, 100000 do sum += i % 7 * 0.5 end"),
    ("fields", "local p = { x = 0, y = 1 } for _ = 1, 100000 do p.x += p.y end"),
    ("collection", "local kept = {} for i = 1, 100000 do kept[i % 1000] = { i } end"),
    ("strings", "for i = 1, 10000 do string.match(`item {i};`, '(%a+) (%d+)') end"),
    (
        "coroutines",
        "local go = coroutine.wrap(function() while true do coroutine.yield() end end)
        for _ = 1, 100000 do go() end",
    ),
];

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    front_end(&mut criterion);
    execution(&mut criterion);
    criterion.final_summary();
}

fn front_end(criterion: &mut Criterion) {
    let (source, arena, globals) =
        (SAMPLE.repeat(500).into_bytes(), Arena::new(), Globals::default());
    let chunk = parse(&arena, &source, DIALECT);
    let generate = || compile_chunk(&chunk, "=bench", Default::default()).unwrap();
    let bytecode = generate().to_bytes(false);

    let mut group = criterion.benchmark_group("front end");
    group.throughput(Throughput::Bytes(source.len() as u64));
    group.bench_function("lex", |it| it.iter(|| tokens(&source, DIALECT).count()));
    group.bench_function("parse", |it| it.iter(|| parse(&Arena::new(), &source, DIALECT).errors));
    group.bench_function("check", |it| it.iter(|| check(&chunk, &globals, Scrutiny::Lints)));
    group.bench_function("format", |it| it.iter(|| neyuki_fmt::format(&source, DIALECT).unwrap()));
    group.bench_function("generate", |it| it.iter(generate));
    group.bench_function("load", |it| it.iter(|| Program::from_bytes(&bytecode).unwrap()));
}

fn execution(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("execution");
    let empty = compile(b"", "=empty", DIALECT).unwrap();
    group.bench_function("start", |it| it.iter(|| run(&new_vm(), &empty)));
    for (name, source) in WORKLOADS {
        let (vm, program) = (new_vm(), compile(source.as_bytes(), name, DIALECT).unwrap());
        group.bench_function(name, |it| it.iter(|| run(&vm, &program)));
    }
}

fn new_vm() -> Vm {
    let vm = Vm::new();
    vm.enter(|cx| cx.add_library(neyuki_stdlib::pure()).unwrap());
    vm
}

fn run(vm: &Vm, program: &Program) {
    vm.run(|cx| Ok(cx.call(cx.load(program)?, &[])), |_, _| ()).unwrap();
}
