-- Natives have events too, however they are called, and what they pass on can be read.
local log = {}
local function note(event)
  local info, values = debug.getinfo(2, "nr"), {}
  for n = 1, info.ntransfer do
    local _, value = debug.getlocal(2, info.ftransfer + n - 1)
    values[n] = type(value) == "number" and value or type(value)
  end
  log[#log + 1] = ("%s %s(%s)"):format(event, info.name, table.concat(values, ","))
end

local function pair(a) return a, 7 end
local function forward(...) return pair(...) end
local job = coroutine.wrap(function()
  debug.sethook(note, "cr")
  forward(1)
  pcall(math.abs, -2)
  for _ in ipairs({ 3 }) do end
  coroutine.yield(4)
  pcall(error)
  debug.sethook()
end)
job()
job(5)
print(table.concat(log, "\n"))

debug.sethook(function() return 1, 2, 3 end, "crl")
assert(math.max(pair(1)) == 7, "a hook's results are ignored")
debug.sethook()
