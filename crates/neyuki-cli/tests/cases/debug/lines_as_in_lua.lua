-- Each source reports the lines that Lua 5.4 reports for it.
local function check(expected, source)
  local program, lines = assert(load(source, "=traced")), {}
  debug.sethook(function(_, line)
    if debug.getinfo(2, "S").source == "=traced" then lines[#lines + 1] = line end
  end, "l")
  program()
  debug.sethook()
  assert(table.concat(lines, " ") == expected, table.concat(lines, " "))
end

check("1 2 3", [[
local t = {}
t.self, t.method = t, function()
end]])

check("1 3", [[
local x = 1 local function capture() return x end
x = (x)
return]])

check("1 2 4 5", [[
local x = 1
if x == 2 then
  x = 3
elseif { x } then
end]])

check("1 2 3 4 2 6", [[
local x = 1
while x < 2 do
  local captured = x x = x + 1 local function capture() return captured end
  if x == 5 then break end x = x + 0
end
return]])

check("1 3 4 5 6 7", [[
local a
local b, c
local t = {
  inner = {
    x = a,
  },
  y = b }]])

check("1 2 1", [[
return select(
  1)]])

check("1 2 3 4 5", [[
local node, tag = { {} }, 1
if tag ~= 2
  and node[1]
  and node[1].tag then end
return]])
