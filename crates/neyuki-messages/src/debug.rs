//! Errors of the debug library. Scripts match on those of the reflection functions, so the two
//! that are worded oddly must stay as they are.

messages! {
    /// The target of a reflection function is neither a function nor a level.
    bad_target(kind) = "function or number expected, got {kind}";
    /// A level or an index of a reflection function is no number.
    not_a_number(kind) = "number expected, got {kind}";
    /// A reflection function got a level that the stack does not have.
    level_out_of_range() = "Level out of range";
    /// The global `getinfo` got the level of a sealed function.
    invalid_level() = "invalid level";
    /// A reflection function got a native or sealed function.
    script_function_expected() = "Lua function expected";
    /// The global `getupvalue` got a native or sealed function.
    upvalue_of_native() = "Lua Function expected";
    /// A constant's index is below 1.
    constant_index_low() = "Constant index starts at 1";
    /// A constant's index is past the last.
    constant_index_high() = "Constant index out of range";
    /// `getproto` got the index of no nested function.
    no_such_prototype() = "index out of bounds";
    /// An upvalue's index is below 1.
    upvalue_index_low() = "Upvalue index starts at 1";
    /// The global `getupvalue` got an index past the last.
    upvalue_index_high() = "Upvalue index out of range";
    /// The global `setupvalue` got an index past the last.
    assigned_upvalue_index_high() = "Upvalue index is out of range";
    /// `getstack` or `setstack` got the index of no slot.
    no_such_slot() = "Stack index out of range";
    /// `debug.getlocal` or `debug.setlocal` got a level that the stack does not have.
    no_such_level() = "level out of range";
    /// `debug.upvaluejoin` got a native function, or the index of no upvalue.
    no_such_upvalue() = "invalid upvalue index";
    /// Lua's `debug.getinfo` got a letter that selects no fields.
    invalid_option() = "invalid option";
    /// Neyuki's `debug.sethook` got a letter other than `c`, `r` and `l`.
    invalid_mask(letter) = "invalid hook mask letter '{letter}' (expected c, r or l)";
    /// `debug.setmetatable` got something other than a table or nil.
    bad_metatable(kind) = "mt must be a table or nil, got {kind}", lua = "nil or table expected, got {kind}";
    /// A reload names a chunk of which no function is alive.
    chunk_not_loaded(name) = "no function of '{name}' is in use";
    /// The text of a reload does not compile.
    bad_reload(problem) = "{problem}";
    /// A reload changes how many functions of one name a function contains.
    ambiguous_reload(name, line) = "cannot tell which function replaces '{name}' of line {line}; give it a name of its own";
    /// A reload adds `function t.m`, and no one writable table holds the other functions of `t`.
    homeless_after_reload(function) = "cannot find the table for the new function '{function}'; restart the program";
    /// A reloaded function uses a variable that the running program cannot supply.
    unbound_after_reload(function, variable) = "'{function}' now uses '{variable}', which the running program has not kept; restart it";
}
