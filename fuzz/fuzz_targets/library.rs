//! Fuzzes [`neyuki_fuzz::library`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(library);
