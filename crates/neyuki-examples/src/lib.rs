//! Example hosts are in `examples/`.
#![forbid(unsafe_code)]
