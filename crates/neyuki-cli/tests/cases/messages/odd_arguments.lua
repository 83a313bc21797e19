-- Calls the functions of both dialects that reach nothing outside with every three of some odd
-- values. Each call must return or raise a message, which the suite holds against the declarations.
local LIBRARIES = [[
return string, table, math, utf8, coroutine, {
  getconstant, getconstants, getproto, getprotos, getstack, getupvalue, getupvalues, getinfo,
  isvalidlevel, validlevel, debug.getinfo, debug.getlocal, debug.getupvalue, debug.upvalueid,
  debug.traceback, os.date, os.time, os.difftime, select, tonumber, tostring, next, pairs, ipairs,
  rawget, rawset, rawlen, setmetatable, getmetatable, load,
}]]
local groups = { load(LIBRARIES, "libraries.nyk")() }
for _, group in ipairs({ load(LIBRARIES)() }) do
  groups[#groups + 1] = group
end
for _, name in ipairs({ "bit", "buffer", "json" }) do
  groups[#groups + 1] = require("@neyuki/" .. name)
end

local function nothing() end
local ODD = table.pack(nil, -1, 0, 3, 300, 1.5, "", "%", "(", "i17", "\255\128", nothing, "list", "bytes")
local new_buffer = require("@neyuki/buffer").create

local function odd(index)
  local value = ODD[index]
  return value == "list" and { 1, {} } or value == "bytes" and new_buffer(2) or value
end

for _, group in ipairs(groups) do
  for name, f in pairs(group) do
    for choice = 0, type(f) == "function" and ODD.n * ODD.n * ODD.n - 1 or -1 do
      local a, b, c = choice % ODD.n, choice // ODD.n % ODD.n, choice // ODD.n // ODD.n
      local succeeded, message = pcall(f, odd(a + 1), odd(b + 1), odd(c + 1))
      assert(succeeded or type(message) == "string" and message ~= "", name)
    end
  end
end
