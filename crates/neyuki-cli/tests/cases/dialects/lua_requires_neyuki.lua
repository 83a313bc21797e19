-- Lua finds Neyuki's modules, and both dialects get the same instance.
local module = require("modules.neyuki_side")
assert(tostring(module.power) == "18446744073709551616")
assert(load('return require("neyuki_side")', "asker.nyk")() == module)
assert(require("@neyuki/json").encode({ 1 }) == "[1]" and json == nil)
