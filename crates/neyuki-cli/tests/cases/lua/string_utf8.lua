-- The utf8 library, strict and lax.
local expect = require "modules.expect"
local text, beyond = "aß日🙂", utf8.char(0xD800, 0x7FFFFFFF)

expect.values("97 223 26085 128578", utf8.codepoint(text, 1, -1))
expect.values("4 2 nil 3", utf8.len(text), utf8.len(text, 4), utf8.len(text, 3))
expect.values("4 7 4 11 nil", utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 5),
  utf8.offset(text, 5), utf8.offset(text, 6))
expect.values("2 nil 1", utf8.len(beyond, 1, -1, true), utf8.len(beyond))
expect.values("55296 2147483647", utf8.codepoint(beyond, 1, -1, true))
expect.values("nil 1", utf8.len("\xc0\x80", 1, -1, true))
expect.values("ß", text:match(utf8.charpattern, 2))

local function walk(...)
  local seen = {}
  for position, code in utf8.codes(...) do seen[#seen + 1] = position .. ":" .. code end
  return table.concat(seen, " ")
end
expect.values("1:97 2:223 4:26085 7:128578 1:55296 4:2147483647", walk(text), walk(beyond, true))

expect.error("invalid UTF-8 code", utf8.codes("a\x80"))
expect.error("invalid UTF-8 code", utf8.codepoint, beyond)
expect.error("initial position is a continuation byte", utf8.offset, text, 1, 3)
expect.error("bad argument #1 to 'utf8.codes' (invalid UTF-8 code)", utf8.codes, "\x80")
expect.error("bad argument #1 to 'utf8.char' (value out of range)", utf8.char, 1 << 31)
expect.error("bad argument #2 to 'utf8.len' (initial position out of bounds)", utf8.len, "a", 3)
expect.error("bad argument #3 to 'utf8.len' (final position out of bounds)", utf8.len, "a", 1, 2)
expect.error("bad argument #2 to 'utf8.codepoint' (out of bounds)", utf8.codepoint, "a", 0)
expect.error("bad argument #3 to 'utf8.offset' (position out of bounds)", utf8.offset, "a", 1, 3)
