-- `load` and `require` report what stopped them.
local expect = require "modules.expect"

expect.values("nil attempt to load a text chunk (mode is 'b')", load("return 1", "=c", "b"))
expect.values("nil c:1: unexpected symbol near <eof>", load("return 1 +", "=c"))
assert(select(2, load(function() error("oops", 0) end)):find("^oops"))
assert(select(2, load(function() return {} end)):find("reader function must return a string", 1, true))
assert(select(2, loadfile("absent.lua")):find("^cannot open absent.lua: "))
assert(load(("return x"):gmatch("."), "=c", "t", { x = 7 })() == 7)
assert(not pcall(load("return x", "=c", "t", nil)))

package.path, package.cpath = "?.x;?/y", "?.z"
expect.error("module 'none' not found:\n\tno field package.preload['none']\n\t"
  .. "no file 'none.x'\n\tno file 'none/y'\n\tno file 'none.z'", require, "none")
package.preload.silent = function(...) expect.values("silent :preload:", ...) end
expect.values("true :preload:", require("silent"))
expect.values("true", require("silent"))

package.cpath = "modules/?.lua"
expect.error("error loading module 'expect' from file 'modules/expect.lua':\n\t"
  .. "C modules are not supported", require, "expect")
package.path = nil
expect.error("'package.path' must be a string", require, "none")
