//! Fuzzes [`neyuki_fuzz::loader`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(loader);
