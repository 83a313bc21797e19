//! Findings of the static checker, and the advice that goes with them.

messages! {
    /// A name that nothing declares is read.
    unknown_name(name) = "cannot find variable '{name}' in this scope";
    /// A name that nothing declares is assigned.
    undeclared_target(name) = "variable '{name}' is used before declaration";
    /// A const or an enum's name is assigned.
    const_write(name) = "cannot assign to const variable '{name}'";
    /// A const is declared again in its block, or a global const anywhere.
    duplicate(scope, name) = "duplicate {scope} variable '{name}'";
    /// A value has no kind in common with the annotation that it meets.
    type_mismatch(expected, found) = "type mismatch: expected '{expected}', found {found}";
    /// A call lacks an argument that the function needs.
    too_few_arguments(name, required, given) = "too few arguments for '{name}': it needs {required} but is given {given}";
    /// A call has an argument that the function cannot see.
    too_many_arguments(name, limit, given) = "too many arguments for '{name}': it takes {limit} but is given {given}";
    /// Nothing uses a local.
    unused_variable(name) = "unused variable '{name}'";
    /// Nothing uses a parameter.
    unused_parameter(name) = "unused parameter '{name}'";
    /// A local hides one of an outer block.
    shadowing(name) = "declaration of '{name}' shadows a variable in an outer scope";
    /// A statement follows a jump.
    unreachable_code() = "unreachable code";
    /// Advice on an unknown name that resembles a known one.
    help_similar(name) = "did you mean '{name}'?";
    /// Advice on any other unknown name.
    help_declare(name) = "declare it with 'local {name}' or 'global {name}'";
    /// Advice on an unused name.
    help_underscore(name) = "if that is intended, name it '_{name}'";
    /// Points to the declaration that a finding is about.
    help_declared_at(name, line) = "'{name}' is declared on line {line}";
}
