//! Syntax errors. They read as Lua 5.4's in both dialects, because programs match on them.

messages! {
    /// Any syntax error that blames a token.
    near(problem, token) = "{problem} near {token}";
    /// A syntax error blames a character outside ASCII, which may not be what it looks like.
    foreign_character(problem, character, description) = "{problem} (the character '{character}', {description})";
    /// Another token had to come here.
    expected(token) = "{token} expected";
    /// A bracket or block from an earlier line is not closed.
    unclosed(closer, opener, line) = "{closer} expected (to close {opener} at line {line})";
    /// No expression starts with this token.
    unexpected_symbol() = "unexpected symbol";
    /// An expression is neither a call nor something that can be assigned.
    not_a_statement() = "syntax error";
    /// A method is named but not called.
    arguments_expected() = "function arguments expected";
    /// `...` stands in a function that does not take it.
    varargs_unavailable() = "cannot use '...' outside a vararg function";
    /// Blocks, brackets or operators nest too deeply.
    too_deep(limit) = "too many nested syntax levels (limit is {limit})";
    /// The source has more bytes than an offset can count.
    source_too_large() = "source is too large (limit is 4 GiB)";
    /// A numeral is not well formed.
    malformed_number() = "malformed number";
    /// A quoted string has no closing quote.
    unfinished_string() = "unfinished string";
    /// A long string or comment has no closing bracket.
    unfinished_long(what, line) = "unfinished long {what} (starting at line {line})";
    /// `[=` is not followed by a second bracket.
    invalid_long_delimiter() = "invalid long string delimiter";
    /// A backslash in a Lua string starts no escape.
    invalid_escape() = "invalid escape sequence";
    /// `\x` or `\u` lacks a digit.
    hex_digit_expected() = "hexadecimal digit expected";
    /// `\ddd` is over 255.
    decimal_escape_too_large() = "decimal escape too large";
    /// `\u` lacks a brace.
    missing_brace(brace) = "missing '{brace}'";
    /// `\u` names no character.
    invalid_code_point() = "not a Unicode scalar value", lua = "UTF-8 value too large";
    /// A local has an attribute other than `const` and `close`.
    unknown_attribute(name) = "unknown attribute '{name}'";
    /// One `local` statement has two `<close>` variables.
    multiple_close() = "multiple to-be-closed variables in local list";
    /// A `<const>` or `<close>` variable is assigned.
    assignment_to_const(name) = "attempt to assign to const variable '{name}'";
    /// `break` or `continue` stands in no loop.
    outside_loop(keyword, line) = "{keyword} outside a loop", lua = "{keyword} outside loop at line {line}";
    /// A `goto` names no label of a block around it.
    no_visible_label(name, line) = "no visible label '{name}' for <goto> at line {line}";
    /// A label has the name of a visible one.
    repeated_label(name, line) = "label '{name}' already defined on line {line}";
    /// A `goto` skips the declaration of a local that is in scope at its label.
    jump_into_scope(label, line, local) = "<goto {label}> at line {line} jumps into the scope of local '{local}'";
}
