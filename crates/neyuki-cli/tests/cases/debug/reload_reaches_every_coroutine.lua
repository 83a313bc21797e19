-- A suspended call keeps its code even if only a weak table or a finalizer can bring it back.
local reload = require("@neyuki/reload")
local head = "local a, b = { 1 }, { 2 }\n"
local sum = load(head .. "return function() coroutine.yield() return a[1] + b[1] end", "@sum.lua")()

local function suspended()
  local thread = coroutine.create(sum)
  assert(coroutine.resume(thread))
  return thread
end

collectgarbage("stop")
local values, keys, revived = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" }), {}
local function hide()
  values[1], keys[{}] = suspended(), suspended()
  setmetatable({ suspended() }, { __gc = function(holder) revived[3] = holder[1] end })
end
hide()
assert(reload.replace("sum.lua", head .. "return function() return 0 end"))
revived[1], revived[2] = values[1], select(2, next(keys))
collectgarbage()

assert(sum() == 0 and revived[3])
for _, thread in pairs(revived) do
  assert(select(2, coroutine.resume(thread)) == 3)
end
