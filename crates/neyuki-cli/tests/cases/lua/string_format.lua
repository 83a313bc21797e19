-- string.format follows C, and counts bytes.
local expect = require "modules.expect"
local format = string.format

expect.values("1    |-0001|+1| 1||     005", format("%-05d|%05i|%+ d|% d|%.0d|%08.3d", 1, -1, 1, 1, 0, 5))
expect.values("0x0000ff|0|010|FFFFFFFFFFFFFFFF|7", format("%#08x|%#x|%#o|%X|%u", 255, 0, 8, -1, "7"))
expect.values("-001.50|1.0E+02|1e-05|0x001.8p+0|  inf", format("%07.2f|%.1E|%g|%010a|%05f", -1.5, 100, 1e-5, 1.5, 1 / 0))
expect.values(" é|ab  |A|1.0 nil|5%", format("%3s|%-4.2s|%c|%s %s|5%%", "é", "abc", 65, 1.0, nil))
expect.values("<  obj>", format("<%5s>", setmetatable({}, { __tostring = function() return format("%s", "obj") end })))
expect.values('"\\"\\\n\\13\\0001"', format("%q", '"\n\r\0' .. "1"))
expect.values("0x8000000000000000 0x1p+1 -1e9999 (0/0) true", format("%q %q %q %q %q", math.mininteger, 2.0, -1 / 0, 0 / 0, true))
local object = {}
assert(format("%p", 1) == "(null)" and "table: " .. format("%p", object) == tostring(object))

expect.error("invalid conversion '%F' to 'format'", format, "%F", 1)
expect.error("invalid conversion '%' to 'format'", format, "%", 1)
expect.error("invalid conversion specification: '%#d'", format, "%#d", 1)
expect.error("invalid conversion specification: '%100s'", format, "%100s", 1)
expect.error("invalid format (too long)", format, "%" .. ("0"):rep(30) .. "d", 1)
expect.error("specifier '%q' cannot have modifiers", format, "%5q", 1)
expect.error("bad argument #3 to 'string.format' (no value)", format, "%d %s", 1)
expect.error("bad argument #2 to 'string.format' (value has no literal form)", format, "%q", {})
expect.error("bad argument #2 to 'string.format' (string contains zeros)", format, "%5s", "\0")
expect.error("bad argument #2 to 'string.format' (number has no integer representation)", format, "%d", 1.5)
