//! Fuzzes [`neyuki_fuzz::tiers`].
#![cfg_attr(fuzzing, no_main)]

neyuki_fuzz::target!(tiers);
