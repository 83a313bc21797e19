-- The functions that treat a string as plain bytes.
local expect = require "modules.expect"

expect.values("ell lo  hello", ("hello"):sub(2, -2), ("hello"):sub(-2), ("hello"):sub(4, 3),
  ("hello"):sub(math.mininteger, math.maxinteger))
expect.values("98 99", ("abc"):byte(-2, 9))
expect.values("", ("abc"):byte(0))
expect.values("", ("abc"):byte(-9))
expect.values("3 23 A", string.len(1.5), string.sub(1234, "2", 3.0), string.char("65"))
expect.values("ab-ab-ab  ", ("ab"):rep(3, "-"), ("ab"):rep(0, "-"), ("ab"):rep(-1))
assert(("aé\0z"):upper() == "Aé\0Z" and ("AÉ"):lower() == "aÉ")
assert(("aé"):reverse() == "\xa9\xc3a")

expect.error("bad argument #2 to 'string.char' (value out of range)", string.char, 65, 256)
expect.error("bad argument #2 to 'string.sub' (number expected, got no value)", string.sub, "a")
expect.error("resulting string too large", string.rep, "ab", 1 << 30)
expect.error("stack overflow (string slice too long)", string.byte, ("a"):rep(1 << 22), 1, -1)

assert(load(string.dump(function(a) return a * 2 end), "doubler", "b")(21) == 42)
expect.error("unable to dump given function", string.dump, print)

assert(select(2, pcall(string.sub, "text", nil, {})):find("bad argument #2"))

-- Long parts share their bytes, and outlive the strings that they were cut from.
local rest, joined = ("0123456789"):rep(1000), ""
for _ = 1, 1000 do joined = joined .. "0123456789" end
local middle = joined:sub(11, -11)
joined = joined .. "more"
assert(middle .. "!" == rest:sub(21) .. "!" and joined == rest .. "more")
joined = nil
for step = 1, 970 do
  rest = rest:sub(11)
  if step % 100 == 0 then collectgarbage() end
end
assert(rest == middle:sub(1, 300) and ({ [rest] = true })[("0123456789"):rep(30)])
