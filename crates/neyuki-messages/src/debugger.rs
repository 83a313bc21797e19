//! Errors of the debugger: its engine, its protocol and its prompt.

messages! {
    /// A protocol message has no length, is too long, or is not a request in JSON.
    malformed_message(reason) = "malformed message: {reason}";
    /// A request is unknown, or its arguments are wrong.
    bad_request(command, reason) = "bad '{command}' request: {reason}";
    /// A request needs a program, but none has been launched or attached to, or it has ended.
    no_program() = "no program is being debugged";
    /// A second `launch` or `attach` came in one session.
    already_debugging() = "a program is already being debugged";
    /// The program cannot be started.
    cannot_launch(reason) = "cannot launch the program: {reason}";
    /// No host accepts the debugger on that port.
    cannot_attach(port, reason) = "cannot attach to port {port}: {reason}";
    /// The port that `--listen` names cannot be opened.
    cannot_listen(port, reason) = "cannot listen on port {port}: {reason}";
    /// A client did not begin with an `attach` that has the host's token.
    wrong_token() = "the token is missing or wrong";
    /// A request that looks inside the program came while it was running.
    not_stopped() = "the program is not stopped";
    /// The id of a thread, frame or list of variables is unknown, or from an earlier stop.
    unknown_id(kind, id) = "there is no {kind} {id}";
    /// The variable to be set is not in the list.
    unknown_variable(name) = "there is no variable '{name}'";
    /// The variable to be set is a field of a frozen table, or cannot take that value.
    read_only(name) = "'{name}' cannot be set to that";
    /// Exception details were asked for, but no error has stopped the program.
    not_at_error() = "the program has not stopped at an error";
    /// Source text that a client gave is malformed, or has raised an error.
    evaluation_failed(error) = "{error}";
    /// An evaluation was cut short by a limit, an interrupt or an exit.
    evaluation_abandoned() = "the program was stopped during the evaluation";
    /// A breakpoint's condition or log message raised an error.
    breakpoint_failed(id, reason) = "error in breakpoint {id}: {reason}";
    /// A hit condition is not a count with an optional comparison.
    bad_hit_condition(text) = "'{text}' is not a hit condition, such as 3, >=3 or %3";
    /// A breakpoint is in a file that the program has not loaded so far.
    file_not_loaded() = "the file has not been loaded yet";
    /// A breakpoint is past the last code of its file.
    no_code() = "there is no code on or after this line";
    /// A function breakpoint names none of the functions loaded so far.
    function_not_loaded(name) = "no function '{name}' has been loaded yet";
    /// The prompt got a word that is not one of its commands.
    unknown_command(word) = "unknown command '{word}'; try 'help'";
    /// A command of the prompt got the wrong arguments.
    usage(form) = "usage: {form}";
}
