//! piccolo's serde support is in another crate, and is not measured.

use std::cell::RefCell;
use std::hint::black_box;

use piccolo::{
    Callback, CallbackReturn, Closure, Context, Executor, Function, Lua, StashedExecutor,
    StashedFunction, Table, UserData,
};

use crate::{ADD, Bench, CALL_HOST, CALL_METHOD, CALLS, Counter};

pub fn run(bench: &mut Bench) {
    let lua = &mut Lua::core();
    let executor = &lua.enter(|cx| cx.stash(Executor::new(cx)));

    let add = function(lua, ADD);
    bench.measure("call_script", 3, || {
        lua.enter(|cx| cx.fetch(executor).restart(cx, cx.fetch(&add), black_box((1, 2))));
        lua.execute::<i64>(executor).unwrap()
    });

    let (repeat, add) = (function(lua, CALL_HOST), lua.enter(|cx| cx.stash(host_add(cx))));
    bench.measure("call_host", 500_500, || {
        lua.enter(|cx| cx.fetch(executor).restart(cx, cx.fetch(&repeat), (cx.fetch(&add), CALLS)));
        lua.execute::<i64>(executor).unwrap()
    });

    let (repeat, counter) = (function(lua, CALL_METHOD), lua.enter(|cx| cx.stash(counter(cx))));
    bench.measure("call_method", CALLS, || {
        lua.enter(|cx| {
            cx.fetch(executor).restart(cx, cx.fetch(&repeat), (cx.fetch(&counter), CALLS))
        });
        lua.execute::<i64>(executor).unwrap()
    });

    let table = &lua.enter(|cx| cx.stash(Table::new(&cx)));
    let mut write = || lua.enter(|cx| cx.fetch(table).set(cx, black_box("count"), 7).is_ok());
    bench.measure("table_write", true, &mut write);
    bench.measure("table_read", Some(7), || {
        lua.enter(|cx| cx.fetch(table).get(cx, black_box("count")).to_integer())
    });

    bench.measure("create", 1, || {
        let lua = &mut Lua::core();
        let executor = start(lua, "return 1");
        lua.execute::<i64>(&executor).unwrap()
    });
}

fn start(lua: &mut Lua, source: &str) -> StashedExecutor {
    lua.enter(|cx| {
        let chunk = Closure::load(cx, None, source.as_bytes()).unwrap();
        cx.stash(Executor::start(cx, chunk.into(), ()))
    })
}

fn function(lua: &mut Lua, source: &str) -> StashedFunction {
    let executor = start(lua, source);
    lua.finish(&executor);
    lua.enter(|cx| cx.stash(cx.fetch(&executor).take_result::<Function>(cx).unwrap().unwrap()))
}

fn host_add(cx: Context) -> Callback {
    Callback::from_fn(&cx, |cx, _, mut stack| {
        let (a, b): (i64, i64) = stack.consume(cx)?;
        stack.replace(cx, a + b);
        Ok(CallbackReturn::Return)
    })
}

fn counter(cx: Context) -> UserData {
    let add = Callback::from_fn(&cx, |cx, _, mut stack| {
        let (this, step): (UserData, i64) = stack.consume(cx)?;
        stack.replace(cx, this.downcast_static::<RefCell<Counter>>()?.borrow_mut().add(step));
        Ok(CallbackReturn::Return)
    });
    let (methods, metatable) = (Table::new(&cx), Table::new(&cx));
    methods.set(cx, "add", add).unwrap();
    metatable.set(cx, "__index", methods).unwrap();
    let counter = UserData::new_static(&cx, RefCell::new(Counter(0)));
    counter.set_metatable(&cx, Some(metatable));
    counter
}
