//! Fuzzes [`neyuki_fuzz::formatter`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(formatter);
