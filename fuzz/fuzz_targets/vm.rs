//! Fuzzes [`neyuki_fuzz::vm`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(vm);
