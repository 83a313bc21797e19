//! Errors of the interface between a Rust host and its scripts.

messages! {
    /// A script value cannot become the Rust type that the host asked for.
    wrong_type(expected, got) = "expected {expected}, got {got}";
    /// An integer does not fit the Rust type that the host asked for.
    out_of_range(integer, target) = "{integer} is out of range for {target}";
    /// A string that must be text is not UTF-8.
    not_utf8() = "expected UTF-8 text, got other bytes";
    /// An argument of a host function cannot be converted.
    bad_argument(position, problem) = "bad argument #{position}: {problem}";
    /// A host's method was called on something other than its type.
    bad_receiver(problem) = "bad self: {problem} (call a method with ':')";
    /// A script assigned to a field that the host's type does not let it set.
    no_setter(key, kind) = "cannot set field '{key}' of {kind}";
    /// A handle was given to a VM other than the one that made it.
    wrong_vm() = "the value belongs to another VM";
    /// A handle was used after its VM had been dropped.
    vm_is_gone() = "the VM has been dropped";
    /// A destructor that the collector was running used the VM.
    vm_is_collecting() = "the VM cannot be used while it collects garbage";
    /// A host's value was needed while another call had borrowed it, one of them for writing.
    borrowed(kind) = "{kind} is already borrowed";
    /// A value that the host lent for reading was borrowed for writing, or one that it lent was
    /// to be kept.
    only_lent(kind) = "{kind} is only lent, and cannot be borrowed this way";
    /// A host's value was used after it had been taken, or after its scope had ended.
    gone(kind) = "{kind} is no longer available";
    /// A Neyuki chunk was given an environment.
    no_environment() = "only a Lua chunk can have its own environment";
    /// An async host function was called where the script cannot wait.
    cannot_wait() = "an async function cannot wait here: run the script with call_async or eval_async, outside finalizers, hooks and blocking calls";
    /// A task was continued after it had ended.
    task_is_over() = "the task has already ended";
    /// A job was given to a worker whose thread has ended, or the job panicked.
    worker_failed() = "the worker did not finish the job";
    /// Tables being converted nest too deeply, or contain themselves.
    too_deep(limit) = "tables nest more than {limit} deep, or contain themselves";
    /// Tables being converted are shared so often that the copy would dwarf the original.
    too_repetitive() = "the value repeats its tables or strings too often to be copied";
    /// A value inside a table could not be converted.
    in_field(key, problem) = "{key}: {problem}";
    /// A type's `Serialize` or `Deserialize` refused a value in its own words.
    refused_by_type(problem) = "{problem}";
}
