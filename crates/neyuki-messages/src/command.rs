//! Errors of the `neyuki` command.

messages! {
    /// A file named on the command line cannot be read.
    cannot_read(path, reason) = "cannot read '{path}': {reason}", lua = "cannot open {path}";
    /// A script ran for longer than `--timeout` allows.
    timed_out(seconds) = "timed out after {seconds} s";
}
