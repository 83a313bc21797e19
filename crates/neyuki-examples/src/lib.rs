//! Example hosts are in `examples/`. The library only has the guides' code run as tests.
#![forbid(unsafe_code)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/sandbox.md")]
#[doc = include_str!("../../../docs/writing-tools.md")]
#[doc = include_str!("../../neyuki-vm/README.md")]
struct Guides;
