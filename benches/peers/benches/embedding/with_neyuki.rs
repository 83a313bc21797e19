use neyuki_vm::prelude::*;

crate::workloads!(
    Vm::builder().dialect(Dialect::Lua).library(neyuki_stdlib::pure()).build().unwrap()
);
