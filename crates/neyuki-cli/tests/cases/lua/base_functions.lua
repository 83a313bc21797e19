-- The global functions word their refusals as Lua does.
local expect = require "modules.expect"

expect.error("assertion failed!", assert, false)
expect.error("bad argument #1 to 'assert' (value expected)", assert)
expect.error("bad argument #1 to 'select' (index out of range)", select, -2, "a")
expect.error("bad argument #2 to 'tonumber' (base out of range)", tonumber, "1", 37)
expect.error("bad argument #1 to 'tonumber' (string expected, got number)", tonumber, 1, 10)
expect.error("bad argument #1 to 'collectgarbage' (invalid option 'all')", collectgarbage, "all")
expect.error("bad argument #2 to 'setmetatable' (nil or table expected, got no value)", setmetatable, {})
expect.error("cannot change a protected metatable", setmetatable, setmetatable({}, { __metatable = 1 }), {})
expect.error("table index is nil", function() rawset({}, nil, 1) end)
expect.error("invalid key to 'next'", function() next({}, "absent") end)

local _, placed = pcall(function() assert(false, "here") end)
assert(placed:find("base_functions.lua:15: here$"), placed)

-- A handler that keeps failing is told of an overflow, and then given up on.
local function countdown(n)
  if n == 0 or type(n) == "string" then return n end
  error(n - 1)
end
expect.values("false 0", xpcall(error, countdown, 150))
expect.values("false C stack overflow", xpcall(error, countdown, 1000))
expect.values("false error in error handling", xpcall(error, error))

local doubles = setmetatable({}, { __index = function(_, i) return i < 4 and i * 2 or nil end })
local sum = 0
for _, item in ipairs(doubles) do sum = sum + item end
assert(sum == 12)
expect.values("1 2 3", pairs(setmetatable({}, { __pairs = function() return 1, 2, 3, 4 end })))

collectgarbage("incremental", 150)
expect.values("incremental 150", collectgarbage("generational"), collectgarbage("setpause", 200))
