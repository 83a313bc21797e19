local base = 2
local function scale(x)
    local function inner() return x end
    setstack(1, 1, x + 0.5)
    return inner() * base + 100
end
for i = 1, 200 do
    scale(i)
    if i == 100 then setconstant(scale, 1, getconstant(scale, 1)) setupvalue(scale, 2, "3") end
end
debug.sethook(function() debug.setlocal(2, 1, getprotos(scale)[1]) end, "lcr", 7)
pcall(scale, getstack(1, 1))
