//! Errors of the `os`, `io`, `fs` and `task` libraries.

messages! {
    /// The operating system refused an operation on a file, folder or program.
    cannot(verb, path, reason) = "cannot {verb} `{path}`: {reason}";
    /// The operating system refused to copy or rename a file.
    cannot_move(verb, from, to, reason) = "cannot {verb} `{from}` to `{to}`: {reason}";
    /// `fs.copy` got one file as both source and target.
    same_file() = "they are the same file";
    /// A stream could not be read or written, as on a full disk.
    stream_failed(verb, stream, reason) = "cannot {verb} {stream}: {reason}";
    /// The iterator of Lua's `lines` could not read its file.
    refused(reason) = "{reason}";
    /// `io.lines`, `io.input` or `io.output` could not open the file that it was given.
    cannot_open(path, reason) = "cannot open file '{path}' ({reason})";
    /// A Lua function reports what the operating system said about a file.
    file_failed(path, reason) = "{path}: {reason}";
    /// A file or process was opened with an unknown mode.
    invalid_mode(mode) = "invalid open mode `{mode}` (expected r, w or a)", lua = "invalid mode";
    /// A read was asked for in an unknown format.
    invalid_format(format) = "invalid read format `{format}` (expected l, L, a, n or a count)", lua = "invalid format";
    /// A word is none of those that the argument takes.
    unknown_choice(word) = "invalid option '{word}'";
    /// `lines` got more than 250 formats.
    too_many_formats() = "too many arguments";
    /// A file was used after it was closed.
    closed_file() = "attempt to use a closed file";
    /// The iterator of `lines` was called after its file was closed.
    closed_lines() = "file is already closed";
    /// Lua's default input or output file was used after it was closed.
    closed_default(role) = "default {role} file is closed";
    /// Lua code closed `io.stdin`, `io.stdout` or `io.stderr`.
    standard_file() = "cannot close standard file";
    /// A file that was opened in mode `r` was written to.
    read_only_file(path) = "cannot write `{path}`: it is open for reading";
    /// `os.sleep` got infinity.
    endless_sleep() = "seconds must be finite";
    /// An option or a field of a table has the wrong type.
    wrong_field(name, described, got) = "{name} must be {described}, got {got}";
    /// `os.run` got an empty array.
    empty_command() = "command must not be empty";
    /// A date lacks its year, month or day.
    date_field_missing(name) = "field '{name}' is missing", lua = "field '{name}' missing in date table";
    /// A field of a date is not an integer.
    date_field_type(name, got) = "field '{name}' must be an integer, got {got}", lua = "field '{name}' is not an integer";
    /// A field of a date does not fit 32 bits.
    date_field_range(name) = "field '{name}' is out-of-bound";
    /// A time or date lies more than two billion years away.
    date_range(result) = "{result} result cannot be represented in this installation";
    /// `os.date` got an unknown code.
    date_code(code) = "invalid conversion specifier '%{code}'";
    /// A task raised an error that it did not catch.
    task_failed(error) = "task error: {error}";
    /// `task.join` without a timeout waits for a thread that nothing is going to resume.
    endless_join() = "cannot join a thread that nothing will resume";
}
