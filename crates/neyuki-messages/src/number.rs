//! Errors of arithmetic on numbers.

messages! {
    /// The divisor of `//` is zero.
    division_by_zero() = "division by zero", lua = "attempt to divide by zero";
    /// The divisor of `%` is zero.
    modulo_by_zero() = "modulo by zero", lua = "attempt to perform 'n%0'";
    /// A float with no integer value stands where an integer is needed.
    no_integer_representation(origin) = "cannot convert float to integer", lua = "number{origin} has no integer representation";
    /// An integer result would pass the size limit.
    integer_too_large(bits) = "integer result is too large (more than {bits} bits)";
    /// A shift count is outside the signed 64-bit range.
    shift_too_large() = "shift is too large";
}
