//! Fuzzes [`neyuki_fuzz::compiler`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(compiler);
