-- pack, unpack and packsize wrap at 64 bits.
local expect = require "modules.expect"
local pack, unpack, packsize = string.pack, string.unpack, string.packsize

assert(pack(">i3 <I2 z s1 c3 x", -2, 258, "a", "bc", "d") == "\255\255\254\2\1a\0\2bcd\0\0\0")
expect.values("-2 258 a bc 11", unpack(">i3 <I2 z s1", "\255\255\254\2\1a\0\2bc"))
expect.values("0.5 0.1 13", unpack(">f d", pack(">f d", 0.5, 0.1)))
expect.values("-1 -1 26", unpack("I9 i16", pack("I9 i16", -1, -1)))
expect.values("99 4", unpack("B", "abc", -1))
expect.values("9 16 8", packsize("b i8"), packsize("! b i8"), packsize("!4 b i2 b Xi8"))

local function bad(index, name, reason) return ("bad argument #%d to 'string.%s' (%s)"):format(index, name, reason) end
expect.error("integral size (17) out of limits [1,16]", pack, "i17", 1)
expect.error("invalid format option 'y'", pack, "y")
expect.error("missing size for format option 'c'", pack, "c")
expect.error(bad(1, "pack", "invalid next option for option 'X'"), pack, "Xz")
expect.error(bad(1, "pack", "format asks for alignment not power of 2"), pack, "!4 i3", 1)
expect.error(bad(2, "pack", "integer overflow"), pack, "b", 128)
expect.error(bad(3, "pack", "unsigned overflow"), pack, "B B", 1, -1)
expect.error(bad(2, "pack", "string longer than given size"), pack, "c1", "ab")
expect.error(bad(2, "pack", "string length does not fit in given size"), pack, "s1", ("a"):rep(256))
expect.error(bad(2, "pack", "string contains zeros"), pack, "z", "\0")
expect.error(bad(1, "packsize", "variable-length format"), packsize, "s")
expect.error(bad(1, "packsize", "format result too large"), packsize, "c2000000000 c2000000000")
expect.error(bad(2, "unpack", "data string too short"), unpack, "s1", "\5a")
expect.error(bad(2, "unpack", "unfinished string for format 'z'"), unpack, "z", "a")
expect.error(bad(3, "unpack", "initial position out of string"), unpack, "b", "a", 3)
expect.error("9-byte integer does not fit into Lua Integer", unpack, "i9", ("\1"):rep(9))
