//! Errors in string patterns.

messages! {
    /// A pattern's last byte is a lone `%`.
    ends_with_escape() = "malformed pattern (ends with '%')";
    /// A set is not closed.
    missing_bracket() = "malformed pattern (missing ']')";
    /// `%b` is followed by fewer than two bytes.
    missing_delimiters() = "malformed pattern (missing arguments to '%b')";
    /// `%f` is not followed by a set.
    missing_frontier_set() = "missing '[' after '%f' in pattern";
    /// A `)` has no capture to close.
    unopened_capture() = "invalid pattern capture";
    /// A capture that is never closed was asked for.
    unfinished_capture() = "unfinished capture";
    /// A pattern or a replacement refers to a capture that is absent, or still open.
    invalid_capture_index(index) = "invalid capture index %{index}";
    /// A pattern has more than 32 captures.
    too_many_captures() = "too many captures";
    /// A pattern has more than 100,000 items, or more than 200 repetitions to go back to.
    too_complex() = "pattern too complex";
}
