//! Fuzzes [`neyuki_fuzz::parser`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(parser);
