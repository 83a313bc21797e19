-- A removed key is freed whatever its length, and a finalizer runs after little allocation.
local keyed = {}
local function fill()
  local key = ("k"):rep(1 << 22)
  keyed[key] = true
  keyed[key] = nil
end
collectgarbage()
local before = collectgarbage("count")
fill()
collectgarbage()
assert(collectgarbage("count") < before + 1024 and next(keyed) == nil)

local has_run, tables = false, 0
local function drop() setmetatable({}, { __gc = function() has_run = true end }) end
drop()
while not has_run do
  keyed[1] = {}
  tables = tables + 1
end
assert(tables < 1000000, tables)
