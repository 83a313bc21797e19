local library, reason = package.loadlib("socket.so", "luaopen_socket")
assert(library == nil and reason:find("C modules are not supported", 1, true), reason)
