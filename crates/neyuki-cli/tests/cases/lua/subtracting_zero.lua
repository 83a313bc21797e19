-- Lua 5.4 adds a constant 0 in place of subtracting it, which shows in the sign of a zero.
local negative, zero = -0.0, 0
local function shown(...) return table.concat({ ... }, " ") end
assert(shown(negative - 0, -0.0 - 0, negative * 1 - (1 - 1)) == "0.0 0.0 0.0")
assert(shown(negative - zero, negative - 0.0, "-0.0" - 0) == "-0.0 -0.0 -0.0")
assert(shown(zero - 0, 2.5 - 0 - 1, 1 + (zero - 0) - 0) == "0 1.5 1")
negative = negative - 0
assert(shown(negative) == "0.0")

local object = setmetatable({}, { __sub = function(_, operand) return operand == 0 and -0.0 end })
assert(shown(object - 0) == "-0.0")
local _, problem = pcall(function() local missing; return missing - 0 end)
assert(problem:find("arithmetic on a nil value (local 'missing')", 1, true))
