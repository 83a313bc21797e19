local reload = require("@neyuki/reload")

local source = [[
local M, count, title = {}, 0, "counter"
function M.name() return title end
function M.bump() count = count + 1 return count end
function M.adder(n) return function(x) return x + n end end
function M.slowly() coroutine.yield() return "old" end
function M.constant() return 1 end
return M
]]
local M = load(source, "@counter.lua")()
local bump, add, constant, waiting = M.bump, M.adder(5), M.constant, coroutine.wrap(M.slowly)
bump()
waiting()

local function edit(old, new)
  local first, last = assert(source:find(old, 1, true))
  local edited = source:sub(1, first - 1) .. new .. source:sub(last + 1)
  local count, reason = reload.replace("counter.lua", edited)
  source = count and edited or source
  return count, reason
end
local function refuses(text, count, reason)
  assert(count == nil and reason:find(text, 1, true), reason)
end

assert(edit("count + 1", "count + 10") and bump() == 11, "a closure keeps its upvalues")
assert(edit("x + n", "x * n") and add(2) == 10 and M.adder(3)(2) == 6, "nested functions")
assert(edit('"old"', '"new"') and waiting() == "old", "a call in progress keeps its code")
waiting = coroutine.wrap(M.slowly)
waiting()
assert(waiting() == "new")

assert(edit("return 1 end", "return title:upper() .. tostring(count) end"))
assert(constant() == "COUNTER11" and M.constant == constant, "more upvalues than it had room for")
assert(getupvalue(constant, 1) == "counter" and debug.getinfo(constant).linedefined == 6)
assert(edit("upper", "lower") and constant() == "counter11", "and once more")

assert(edit("return M\n", "local function half() return count // 2 end\nfunction M.half() return half() end\nfunction fresh() return title end\nreturn M\n"))
assert(M.half() == 5 and fresh() == "counter", "new fields, globals and local functions")

refuses("counter.lua:3:", edit("count + 10", "count +"))
refuses("'M.name' now uses 'suffix', which the running program has not kept; restart it",
  edit("function M.name() return title", "local suffix = '!' function M.name() return title .. suffix"))
refuses("cannot tell which function replaces 'anonymous' of line 4; give it a name of its own",
  edit("function M.adder(n)", "function M.adder(n) local f = function() end"))
refuses("cannot find the table for the new function 'N.f'; restart the program",
  edit("return M\n", "local N = {} function N.f() end return M\n"))
refuses("no function of '@absent.lua' is in use", reload.replace("absent.lua", ""))
assert(M.name() == "counter" and bump() == 21 and add(2) == 10, "a refusal changes nothing")
