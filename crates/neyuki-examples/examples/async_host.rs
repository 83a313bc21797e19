//! Scripts that wait for tokio's timers: first on this thread, then behind `Send` futures.

use std::time::Duration;

use neyuki_vm::prelude::*;
use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

const BASKET: &str =
    "local total = 0 for _, item in ipairs({...}) do total += price(item) end return total";

/// Stands for a request to a database.
async fn look_up_price(item: String) -> usize {
    sleep(Duration::from_millis(2)).await;
    item.len() * 100
}

/// The requests are spawned on `runtime`, so the VM may live on any thread.
fn shop(runtime: Handle) -> Result<Vm> {
    let vm = Vm::builder().library(neyuki_stdlib::pure()).yield_every(10_000).build()?;
    let price = vm.create_async_function(move |_, item| {
        let request = runtime.spawn(look_up_price(item));
        async { request.await.map_err(Error::external) }
    })?;
    vm.globals().set("price", price)?;
    Ok(vm)
}

async fn serve() -> Result<()> {
    let vm = shop(Handle::current())?;
    let total: u32 = vm.load(BASKET).call_async(("tea", "milk")).await?;
    println!("the basket costs {total}");
    assert_eq!(total, 700);

    let spin = vm.load("while true do end").exec_async();
    assert!(timeout(Duration::from_millis(10), spin).await.is_err());

    let runtime = Handle::current();
    let worker = Worker::spawn(|| shop(runtime))?;
    let requests = ["tea", "coffee"].map(|item| {
        tokio::spawn(worker.run(async move |vm| vm.load(BASKET).call_async::<u32>(item).await))
    });
    for (request, expected) in requests.into_iter().zip([300, 600]) {
        assert_eq!(request.await.map_err(Error::external)??, expected);
    }
    Ok(())
}

/// Serves the scripts on one thread.
pub fn main() -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(serve())
}
