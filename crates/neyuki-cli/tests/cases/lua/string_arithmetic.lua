-- Strings take part in arithmetic through their metatable.
local expect = require "modules.expect"
local meta = getmetatable("")

expect.values("11 9.0 32 2.5 1 3 8.0 -2", "10" + 1, " 1e1 " - 1, "0x10" * "2", 5 / "2", "7" % 2,
  "7" // 2, "2" ^ 3, -"2")
local other = setmetatable({}, { __add = function(a, b) return type(a) .. type(b) end })
assert("1" + other == "stringtable" and "x" + other == "stringtable")
assert(meta.__index == string and meta.__band == nil)

expect.error("attempt to add a 'string' with a 'number'", meta.__add, "one", 1)
expect.error("attempt to idiv a 'string' with a 'table'", meta.__idiv, "1", {})
expect.error("attempt to unm a 'string' with a 'string'", meta.__unm, "1\0", "1\0")
expect.error("attempt to divide by zero", meta.__idiv, "1", 0)
