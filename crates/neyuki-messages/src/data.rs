//! Errors of the `bit`, `buffer` and `json` libraries.

messages! {
    /// A bit field is empty or does not lie within 32 bits.
    bit_field() = "invalid bit field or width (the field must lie within 32 bits)";
    /// A count or size is outside what the function takes.
    outside_range(name, low, high) = "{name} must be from {low} to {high}";
    /// A buffer would pass 1 GiB.
    buffer_too_large() = "buffer too large (more than 1 GiB)";
    /// An access passes the end of a buffer or string.
    out_of_bounds(count, offset, size) = "access out of bounds ({count} bytes at offset {offset}, of {size})";
    /// `buffer.fromhex` got an odd length or a byte that is no digit.
    invalid_hex() = "s must be an even number of hexadecimal digits";
    /// `buffer.frombase64` got text that is not base64.
    invalid_base64() = "s must be base64 text";
    /// `json.encode` met a function, thread, buffer, NaN or infinity.
    json_value(what) = "cannot encode {what} as JSON";
    /// `json.encode` met a key that is neither a string nor a number.
    json_key(kind) = "cannot encode a {kind} key as JSON";
    /// `json.encode` met a string that is not UTF-8.
    json_string() = "cannot encode a string with invalid UTF-8 as JSON";
    /// `json.encode` met a cycle.
    json_cycle() = "cannot encode a table that contains itself";
    /// JSON nests more than 256 levels.
    json_depth() = "nesting is too deep (more than 256 levels)";
    /// The `indent` option of `json.encode` is wrong.
    json_indent() = "indent must be a number from 0 to 16 or a string";
    /// `json.decode` got text that is not JSON. The column counts bytes from 1.
    invalid_json(line, column, reason) = "invalid JSON at line {line}, column {column}: {reason}";
    /// JSON text has something else where the grammar needs `what`.
    json_expected(what) = "expected {what}";
    /// JSON text ends inside a value.
    json_ended() = "unexpected end of input";
    /// A JSON string holds a raw byte below 0x20.
    json_control() = "control character in string";
    /// A JSON string holds bytes that are not UTF-8.
    json_encoding() = "invalid UTF-8 in string";
    /// A JSON string holds an unknown or malformed escape.
    json_escape() = "invalid escape";
    /// A JSON string holds half of a surrogate pair.
    json_surrogate() = "unpaired surrogate";
}
