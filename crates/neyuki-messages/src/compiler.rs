//! Errors of the code generator, the bytecode loader and the verifier.

messages! {
    /// A function passes one of the compiler's limits.
    limit_passed(things, limit, line) = "too many {things} (limit is {limit}) in function at line {line}";
    /// A chunk passes one of the compiler's limits outside any function.
    limit_passed_in_main(things, limit) = "too many {things} (limit is {limit}) in main function";
    /// A statement stores to a `const` or to an enum's name.
    const_assigned(name) = "cannot assign to const variable '{name}'";
    /// The bytes do not start as a bytecode file does.
    not_bytecode() = "bad binary format (not a Neyuki bytecode file)";
    /// A bytecode file ends early.
    truncated_bytecode() = "bad binary format (truncated chunk)";
    /// A bytecode file was written in a later format.
    newer_bytecode(version, supported) = "bad binary format (version {version} is newer than version {supported}, which this runtime reads)";
    /// A part of a bytecode file has no meaning.
    malformed_bytecode(part) = "bad binary format (malformed {part})";
    /// A table of a function does not agree with the rest of it.
    invalid_function(line, table) = "invalid bytecode (the function at line {line} has wrong {table})";
    /// An instruction breaks a rule of the instruction set.
    invalid_instruction(line, pc, name, rule) = "invalid bytecode ({name} at {pc} in the function at line {line}: {rule})";
}
