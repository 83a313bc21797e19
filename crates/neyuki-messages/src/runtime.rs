//! Errors of the language's own operations. `origin` is Lua's note on where a value came from,
//! such as ` (local 'x')`, or is empty.

messages! {
    /// A field was read from a value that has none.
    not_indexable(kind, origin) = "attempted to index a {kind} value", lua = "attempt to index a {kind} value{origin}";
    /// A field was written to a value that has none.
    not_assignable(kind, origin) = "attempted to set a field on a {kind} value", lua = "attempt to index a {kind} value{origin}";
    /// A value that is no function and has no `__call` was called.
    not_callable(text, kind, origin) = "attempted to call non-function ({text})", lua = "attempt to call a {kind} value{origin}";
    /// A generic `for` got a value that is neither callable nor a table.
    not_iterable() = "attempt to call a non-function value";
    /// An operand of arithmetic is no number.
    not_arithmetic(kind, origin) = "expected number", lua = "attempt to perform arithmetic on a {kind} value{origin}";
    /// The operand of unary `-` is no number.
    not_negatable(kind, origin) = "unary minus expects a number", lua = "attempt to perform arithmetic on a {kind} value{origin}";
    /// An operand of a bitwise operator is no number.
    not_bitwise(kind, origin) = "expected integer", lua = "attempt to perform bitwise operation on a {kind} value{origin}";
    /// The operand of `#` has no length.
    no_length(kind, origin) = "len expects string, table or buffer", lua = "attempt to get length of a {kind} value{origin}";
    /// An operand of Lua's `..` is neither a string nor a number.
    not_concatenable(kind, origin) = "attempt to concatenate a {kind} value{origin}";
    /// Values of two types that have no order were compared.
    not_comparable(left, right) = "expected number", lua = "attempt to compare {left} with {right}";
    /// Two values of a type that has no order were compared.
    not_ordered(kind) = "expected number", lua = "attempt to compare two {kind} values";
    /// The start, limit or step of a numeric `for` is no number.
    loop_bound(part, kind) = "expected number", lua = "bad 'for' {part} (number expected, got {kind})";
    /// The step of a numeric `for` is zero.
    zero_step() = "numeric for step cannot be zero", lua = "'for' step is zero";
    /// A value was stored under the key nil.
    nil_key() = "table index is nil";
    /// A value was stored under the key NaN.
    nan_key() = "table index is NaN";
    /// A frozen table was written to.
    frozen_table() = "attempted to mutate a frozen table";
    /// Lua's `next` got a key that the table never had.
    invalid_next_key() = "invalid key to 'next'";
    /// A chain of `__index` tables is circular or longer than 2,000 links.
    index_loop() = "loop in gettable / __index chain", lua = "'__index' chain too long; possible loop";
    /// A chain of `__newindex` tables is circular or longer than 2,000 links.
    newindex_loop() = "loop in settable / __newindex chain", lua = "'__newindex' chain too long; possible loop";
    /// A chain of `__call` values is circular or too long.
    call_loop() = "loop in __call chain", lua = "'__call' chain too long; possible loop";
    /// `__tostring` returned something other than a string.
    tostring_result() = "'__tostring' must return a string";
    /// A buffer was indexed outside its bytes.
    buffer_index() = "buffer index out of bounds";
    /// Something other than a byte was stored in a buffer.
    buffer_byte() = "a buffer element must be an integer from 0 to 255";
    /// A `<close>` variable got a value without `__close`.
    not_closable(name) = "variable '{name}' got a non-closable value";
    /// Calls nest too deeply, or a list of values does not fit the stack.
    stack_overflow() = "stack overflow";
    /// Coroutines resume one another too deeply.
    resume_overflow() = "stack overflow (too many nested coroutines)", lua = "C stack overflow";
    /// An `xpcall` handler raised an error of its own.
    handler_failed(error) = "error in error handling: {error}", lua = "error in error handling";
    /// The handler of Lua's `xpcall` has raised 200 errors in a row.
    handler_overflow() = "C stack overflow";
    /// A coroutine that is not suspended was resumed.
    cannot_resume(status) = "cannot resume {status} coroutine";
    /// A coroutine that is running, or waits for one that is, was closed.
    cannot_close(status) = "cannot close a {status} coroutine";
    /// The main program yielded.
    yield_outside_coroutine() = "attempt to yield from outside a coroutine";
    /// A coroutine yielded inside a finalizer, a hook or a host's blocking call.
    yield_across_barrier() = "attempt to yield across a finalizer, hook or blocking host call (hosts use call_async)", lua = "attempt to yield across a C-call boundary";
    /// A string would pass 2 GiB.
    string_too_large() = "string too large (more than 2 GiB)", lua = "resulting string too large";
    /// A table would pass 2^30 entries.
    table_too_large() = "table too large (more than 2^30 entries)", lua = "table overflow";
    /// The system, or the host's limit, has no more memory.
    out_of_memory() = "not enough memory";
    /// The host's fuel is used up.
    out_of_fuel() = "out of fuel";
    /// The host, or Ctrl-C, interrupted the program.
    interrupted() = "interrupted";
    /// Hand-made bytecode uses a register as a variable or a table that it is not.
    malformed_bytecode() = "malformed bytecode";
    /// A host ran script code from inside a native function or `Vm::enter`.
    vm_is_busy() = "the VM cannot run code from inside a native function";
    /// An error value that is not text reached the host.
    error_object(kind) = "(error object is a {kind} value)";
    /// A finalizer raised an error, which Lua reports as a warning.
    finalizer_failed(error) = "error in __gc ({error})";
    /// A native function's argument is wrong.
    bad_argument(position, function, problem) = "{problem}", lua = "bad argument #{position} to '{function}' ({problem})";
    /// A native method's object is wrong.
    bad_self(function, problem) = "{problem}", lua = "calling '{function}' on bad self ({problem})";
    /// A required argument is absent.
    missing_argument(name, expected, got) = "{name} must be provided", lua = "{expected} expected, got {got}";
    /// An argument that may be any value is absent.
    missing_value(name) = "{name} must be provided", lua = "value expected";
    /// An integer argument is too large for the float, or the 64 bits, that it must become.
    argument_too_large(name) = "{name} is too large";
    /// An argument has the right type, but not a value that the function takes.
    unfit_argument(name, described) = "{name} must be {described}";
    /// An argument has the wrong type. `detail` names the type that it has, in most libraries.
    wrong_argument(name, described, detail, expected, got) = "{name} must be {described}{detail}", lua = "{expected} expected, got {got}";
}
