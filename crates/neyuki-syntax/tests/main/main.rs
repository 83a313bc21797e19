//! The front end, layer by layer. Each module has one `check` that compares plain text.

mod diagnostics;
mod errors;
mod limits;
mod resolution;
mod tokens;
mod tree;
