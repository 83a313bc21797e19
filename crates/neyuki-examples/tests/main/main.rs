//! The VM and its libraries, as a host uses them.

mod calls;
mod definitions;
mod errors;
mod examples;
mod handles;
mod memory;
mod runaways;
mod sandbox;
mod serde_values;
mod tasks;
mod userdata;

use neyuki_vm::prelude::*;

/// A VM with the pure library that collects at every chance, and checks its heap.
fn stressed(dialect: Dialect) -> Vm {
    let vm = plain(dialect);
    vm.enter(|cx| cx.set_gc_stress(true));
    vm
}

fn plain(dialect: Dialect) -> Vm {
    Vm::builder().library(neyuki_stdlib::pure()).dialect(dialect).build().unwrap()
}

#[track_caller]
fn message<T>(result: Result<T>) -> String {
    result.err().expect("this should fail").to_string()
}

fn stop_of<T>(result: Result<T>) -> Option<Stop> {
    match result {
        Err(Error::Stopped { reason, .. }) => Some(reason),
        _ => None,
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}
