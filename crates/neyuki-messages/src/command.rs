//! Errors of the `neyuki` command.

messages! {
    /// A file or folder named on the command line cannot be read.
    cannot_read(path, reason) = "cannot read '{path}': {reason}";
    /// A file, or the standard output, cannot be written.
    cannot_write(path, reason) = "cannot write '{path}': {reason}";
    /// `compile` was asked to write over the file that it reads.
    output_is_input(path) = "the output would replace the source '{path}'";
    /// The first argument names neither a command nor a file.
    unknown_command(word) = "'{word}' is neither a command nor a file";
    /// A script ran for longer than `--timeout` allows.
    timed_out(seconds) = "timed out after {seconds} s";
    /// `neyuki lua` got an option that Lua does not have.
    unrecognized_option(option) = "unrecognized option '{option}'";
    /// `-e` or `-l` is the last argument of `neyuki lua`, or another option follows it.
    option_needs_argument(option) = "'{option}' needs argument";
}
