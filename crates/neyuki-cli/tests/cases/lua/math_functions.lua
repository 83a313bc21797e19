-- Integers stay within 64 bits, and a seed gives the numbers that it gives in Lua 5.4.
local expect = require "modules.expect"

expect.values("1e+30 -3 3 0.5", math.floor(1e30), math.ceil(-3.5), math.modf(3.5))
assert(math.abs(math.mininteger) == math.mininteger and math.fmod(math.mininteger, -1) == 0)
expect.values("b 1.0 3 nil", math.max("a", "b", "a"), math.abs("-1"), math.tointeger("3"), math.tointeger(0.5))
assert(math.sqrt(-1) ~= math.sqrt(-1) and math.fmod(1, 0.0) ~= math.fmod(1, 0.0))

expect.values("42 0", math.randomseed(42))
expect.values("50 0 -7059243630996204619 0.0096006865506838", math.random(100), math.random(-5, 5), math.random(0), math.random())

expect.error("bad argument #2 to 'math.fmod' (zero)", math.fmod, 1, 0)
expect.error("bad argument #1 to 'math.max' (value expected)", math.max)
expect.error("bad argument #1 to 'math.random' (interval is empty)", math.random, 2, 1)
expect.error("wrong number of arguments", math.random, 1, 2, 3)
