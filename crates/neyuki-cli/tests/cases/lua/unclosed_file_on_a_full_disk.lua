-- error: cannot write /dev/full: No space left on device
-- What a script leaves in a file's buffer is written at the end, and a failure then is reported.
assert(io.open("/dev/full", "w")):write("lost")
