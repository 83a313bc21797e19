-- Files that a script drops are written out and closed before descriptors run out.
local name = os.tmpname()
for _ = 1, 5000 do assert(io.open(name, "a")):write("x") end
collectgarbage()
assert(#io.open(name):read("a") == 5000 and os.remove(name))
