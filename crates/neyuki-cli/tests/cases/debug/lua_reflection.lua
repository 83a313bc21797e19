local function raises(text, f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok and message:find(text, 1, true), message)
end

local offset = 1
local function shifted(n) return tostring(n + offset) end
assert(debug.getupvalue(shifted, 1) == "_ENV" and debug.getinfo(shifted).nups == 2)
assert(getupvalue(shifted, 1) == 1 and #getupvalues(shifted) == 1 and getinfo(shifted).nups == 1)
setupvalue(shifted, 1, 2)
assert(shifted(1) == "3")
raises("Upvalue index out of range", getupvalue, shifted, 2)
assert(getproto(1, 2) ~= shifted and debug.getconstant == getconstant)
assert(getprotos(function() return function() return type(1) end end)[1]() == "number")

local function sandboxed(_ENV) return function() return x end end
assert(getupvalue(sandboxed({ x = 1 }), 1).x == 1, "a declared _ENV is a variable like any other")

local id = debug.upvalueid(shifted, 2)
collectgarbage()
assert(type(id) == "userdata" and id == debug.upvalueid(function() return offset end, 1))
assert(debug.upvalueid(shifted, 3) == nil and select("#", debug.getupvalue(shifted, 3)) == 0)

local function names()
  local found = {}
  for n = 1, math.huge do
    found[n] = debug.getlocal(2, n)
    if not found[n] then return table.concat(found, " ") end
  end
end
local function looping(a)
  for i = 1, 1 do return (a + i) .. " " .. names() end
end
assert(looping(1):find("^2 a %(for state%) %(for state%) %(for state%) i %(temporary%)"))
assert(debug.getlocal(0, 1) == "(C temporary)")

raises("bad argument #2 to 'debug.getinfo' (invalid option)", debug.getinfo, 1, "X")
raises("bad argument #1 to 'debug.getlocal' (level out of range)", debug.getlocal, 50, 1)
raises("nil or table expected, got no value", debug.setmetatable, {})
raises("userdata expected, got light userdata", debug.setuservalue, id, 1)
assert(debug.setuservalue(io.stdout, "note") == io.stdout and debug.getuservalue(io.stdout) == "note")
assert(debug.setuservalue(io.stdout, "note", 2) == nil)
