//! Errors of the global functions and of `table`, `math`, `coroutine` and `package`.

messages! {
    /// `assert` failed and has no message.
    assertion_failed() = "assertion failed", lua = "assertion failed!";
    /// Neyuki's `error` got no argument.
    bare_error() = "error";
    /// `asserttype` failed and has no message.
    type_assertion_failed(expected, got) = "type assertion failed: expected '{expected}', got '{got}'";
    /// The annotation given to `checktype` nests deeper than source may.
    type_too_deep(limit) = "type nests too deeply (more than {limit} levels)";
    /// `select` got an index of 0, or one before its first value.
    select_range() = "n is out of range", lua = "index out of range";
    /// The base of `tonumber` is outside 2 to 36.
    base_range() = "base must be between 2 and 36", lua = "base out of range";
    /// `int` or `float` got a value that it cannot convert.
    cannot_convert(value, kind) = "cannot convert {value} to {kind}";
    /// `setmetatable` met a metatable with a `__metatable` field.
    protected_metatable() = "cannot change a protected metatable";
    /// `collectgarbage` got an unknown option.
    invalid_option(option) = "invalid option '{option}'";
    /// A `__len` gave a table function something other than an integer.
    length_not_integer() = "object length is not an integer";
    /// `table.insert` or `table.remove` got a position outside the list.
    position_out_of_bounds() = "position out of bounds";
    /// `table.insert` got too few arguments, or in Lua too many.
    insert_arguments() = "v must be provided", lua = "wrong number of arguments to 'insert'";
    /// The range of `table.move` has 2^63 items or more.
    move_too_long() = "too many elements to move";
    /// The destination of `table.move` passes the largest index.
    move_wraps() = "destination wrap around";
    /// `table.unpack` would give more than 1,000,000 values.
    unpack_too_long() = "too many results to unpack";
    /// `table.concat` met an item that is neither a string nor a number.
    invalid_concat_item(kind, index) = "invalid value ({kind}) at index {index} in table for 'concat'";
    /// A `__len` gave `table.sort` a length past the limit on tables.
    sort_too_long() = "array too big";
    /// Neyuki's `table.sort` met two values that have no order.
    cannot_compare(left, right) = "attempt to compare {left} with {right}";
    /// The comparator of Lua's `table.sort` put two values each before the other.
    invalid_order() = "invalid order function for sorting";
    /// A count or a number that must not be negative is.
    negative(name) = "{name} must not be negative";
    /// The argument of `math.asin` or `math.acos` is outside -1 to 1.
    outside_unit_range() = "n must be between -1 and 1";
    /// The base of `math.log` is 1, or is not positive.
    invalid_log_base() = "base must be positive and not 1";
    /// NaN or an infinity stands where a finite number is needed.
    not_finite(name) = "{name} must be finite";
    /// The divisor of `math.fmod` is zero.
    zero_divisor() = "b must not be zero", lua = "zero";
    /// `math.min` or `math.max` got no number.
    no_numbers() = "at least one number must be provided", lua = "value expected";
    /// The arrays given to `math.min` or `math.max` contain themselves or nest too deeply.
    arrays_too_deep() = "stack overflow (arrays nest more than 200000 deep)";
    /// The bounds of `math.clamp` are the wrong way round.
    inverted_bounds() = "max must be greater than or equal to min";
    /// The input range of `math.map` has no width.
    flat_range() = "inMin and inMax must differ";
    /// The range of `math.random` is empty.
    empty_interval() = "interval is empty";
    /// Lua's `math.random` got more than two arguments.
    random_arguments() = "wrong number of arguments";
    /// A chunk is text or binary, and the mode of `load` or the library forbids that.
    forbidden_chunk(kind, mode) = "attempt to load a {kind} chunk (mode is '{mode}')";
    /// `load` or `loadfile` got an environment for a Neyuki chunk, which has no `_ENV`.
    no_environment() = "only a Lua chunk takes an environment (end its name in '.lua')";
    /// The function given to `load` returned something other than a string.
    invalid_piece() = "reader function must return a string";
    /// A file of code cannot be opened or read.
    unreadable_chunk(verb, path, reason) = "cannot {verb} {path}: {reason}";
    /// The name given to Neyuki's `require` could lead out of the project.
    path_traversal(name) = "security error: path traversal forbidden in require: '{name}'";
    /// `require` found no module.
    module_not_found(name, attempts) = "cannot find module '{name}'", lua = "module '{name}' not found:{attempts}";
    /// A place where `require` looked is no file.
    no_file(path) = "no file '{path}'";
    /// `package.preload` has no loader for a module.
    no_preload(name) = "no field package.preload['{name}']";
    /// The file that `require` found does not compile.
    broken_module(name, path, reason) = "error loading module '{name}' from file '{path}':\n\t{reason}";
    /// A module is a C library, or `package.loadlib` was called.
    c_module() = "C modules are not supported";
    /// A field of `package` has been given the wrong type.
    invalid_package_field(field, kind) = "'package.{field}' must be a {kind}";
}
