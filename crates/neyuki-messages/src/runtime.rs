//! Errors of the language's own operations. `origin` is Lua's note on where a value came from,
//! such as ` (local 'x')`, or is empty.

messages! {
    /// A field was read from a value that has none.
    not_indexable(kind, origin) = "attempted to index a {kind} value", lua = "attempt to index a {kind} value{origin}";
}
