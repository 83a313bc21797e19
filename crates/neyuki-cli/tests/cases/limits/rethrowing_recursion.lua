-- Endless recursion through pcall ends soon, though each level lengthens the message.
local function recurse() assert(pcall(recurse)) end
local ok, message = pcall(recurse)
assert(not ok and message:find("stack overflow$"))

local function nest(depth) return depth == 0 or select(2, assert(pcall(nest, depth - 1))) end
assert(nest(2000))
