-- A message handler may yield, as any callback may, on top of the stack that has failed.
local function pausing(failing)
  return coroutine.create(function()
    return xpcall(failing, function(problem) return coroutine.yield(problem) end)
  end)
end
local function endless() return 1 + endless() end

for _, failing in ipairs({ function() error("failed") end, endless }) do
  local thread = pausing(failing)
  local _, problem = assert(coroutine.resume(thread))
  assert(problem:find("failed") or problem:find("stack overflow"))
  collectgarbage()
  local resumed, succeeded, result = coroutine.resume(thread, "handled")
  assert(resumed and not succeeded and result == "handled")
end

local closed = false
local thread = pausing(function()
  local _ <close> = setmetatable({}, { __close = function() closed = true end })
  error("failed")
end)
assert(coroutine.resume(thread) and not closed)
assert(coroutine.close(thread) and closed)
