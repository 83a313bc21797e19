//! Errors of the `string` and `utf8` libraries.

messages! {
    /// A `%` in a format is followed by no known conversion.
    invalid_conversion(text) = "invalid conversion '{text}' to 'format'";
    /// A conversion has a flag that it does not take, or a width or precision above 99.
    invalid_specification(text) = "invalid conversion specification: '{text}'";
    /// A conversion has more than 20 bytes of flags, width and precision.
    specification_too_long() = "invalid format (too long)";
    /// `%q` has flags, a width or a precision.
    quote_with_modifiers() = "specifier '%q' cannot have modifiers";
    /// A format has more conversions than there are values.
    missing_format_value(position) = "value {position} of the format must be provided", lua = "no value";
    /// `%q` was given a value that source text cannot spell.
    no_literal_form() = "value has no literal form";
    /// A string holds a zero byte where that would end it.
    contains_zeros() = "string contains zeros";
    /// A character's code is outside the range that the function can write.
    code_out_of_range() = "value out of range";
    /// `gsub` was given a replacement of another type.
    invalid_replacement() = "replacement must be a string, table or function";
    /// A `%` in a replacement is followed by neither a digit nor another `%`.
    invalid_replacement_escape() = "invalid use of '%' in replacement string";
    /// A replacement table or function gave something other than text, a number, false or nil.
    invalid_replacement_value(kind) = "invalid replacement value (a {kind})";
    /// An integer or alignment option of a pack format has a size outside 1 to 16.
    size_out_of_limits(size) = "integral size ({size}) out of limits [1,16]";
    /// A pack format has an unknown option.
    invalid_option(option) = "invalid format option '{option}'";
    /// The pack option `c` has no size.
    missing_size() = "missing size for format option 'c'";
    /// The pack option `X` is not followed by one that has an alignment.
    invalid_alignment_option() = "invalid next option for option 'X'";
    /// A pack format needs an alignment that is not a power of two.
    invalid_alignment() = "format asks for alignment not power of 2";
    /// An integer does not fit its signed field.
    integer_overflow() = "integer overflow";
    /// An integer does not fit its unsigned field.
    unsigned_overflow() = "unsigned overflow";
    /// A string is longer than its `c` field.
    longer_than_field() = "string longer than given size";
    /// A string's length does not fit the prefix of its `s` field.
    length_overflow() = "string length does not fit in given size";
    /// `packsize` was given a format with `s` or `z`.
    variable_length() = "variable-length format";
    /// A pack format describes more than 2 GiB.
    layout_too_large() = "format result too large";
    /// `unpack` ran out of data.
    data_too_short() = "data string too short";
    /// `unpack` was told to start past the end of the data.
    start_outside_data() = "initial position out of string";
    /// The data of a `z` field has no zero byte.
    unterminated_field() = "unfinished string for format 'z'";
    /// A packed integer needs more than Lua's 64 bits.
    wider_than_lua(size) = "{size}-byte integer does not fit into Lua Integer";
    /// `string.dump` was given a native function, or one with a constant that bytecode cannot hold.
    cannot_dump() = "unable to dump given function";
    /// Lua arithmetic met a string that is no number, or an operand that has no metamethod.
    cannot_coerce(operation, left, right) = "attempt to {operation} a '{left}' with a '{right}'";
    /// A slice has more bytes or characters than one call can return.
    slice_too_long() = "stack overflow (string slice too long)";
    /// A pack format has more fields than one call can return.
    too_many_results() = "stack overflow (too many results)";
    /// Bytes that must be UTF-8 are not.
    invalid_utf8() = "invalid UTF-8 code";
    /// A `utf8` function was told to start inside a character.
    starts_inside_character() = "initial position is a continuation byte";
    /// A `utf8` function was told to start outside the string.
    start_out_of_bounds() = "initial position out of bounds";
    /// Lua's `utf8.len` was told to end outside the string.
    end_out_of_bounds() = "final position out of bounds";
    /// Lua's `utf8.codepoint` was given a position outside the string.
    out_of_bounds() = "out of bounds";
    /// Lua's `utf8.offset` was given a position outside the string.
    position_out_of_bounds() = "position out of bounds";
}
