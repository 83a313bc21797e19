local raises = require("modules.raises")

local function bad_argument(position, name, problem, ...)
    local f = load("return " .. name)()
    raises(("bad argument #%d to '%s' (%s)"):format(position, name, problem), f, ...)
end

local function fails(expected, f, ...)
    raises(expected, error, select(2, f(...)), 0)
end

local function of_length(length)
    return setmetatable({}, { __len = function() return length end })
end

raises("object length is not an integer", table.insert, of_length("long"), 1)
raises("wrong number of arguments to 'insert'", table.insert, {})
bad_argument(2, "table.insert", "position out of bounds", {}, 3, 1)
bad_argument(3, "table.move", "too many elements to move", {}, -1, math.maxinteger, 1)
bad_argument(4, "table.move", "destination wrap around", {}, 1, 3, math.maxinteger)
raises("too many results to unpack", table.unpack, {}, 1, 1 << 30)
raises("invalid value (table) at index 1 in table for 'concat'", table.concat, { {} })
bad_argument(1, "table.sort", "array too big", of_length(math.maxinteger))
raises("invalid order function for sorting", table.sort, { 1, 2, 3, 4, 5 }, function() return true end)
raises("wrong number of arguments", math.random, 1, 2, 3)
bad_argument(1, "debug.getlocal", "level out of range", 99, 1)
bad_argument(2, "debug.getinfo", "invalid option", 1, "X")
bad_argument(2, "debug.upvaluejoin", "invalid upvalue index", fails, 99, fails, 1)

fails("attempt to load a text chunk (mode is 'b')", load, "", "=text", "b")
fails("reader function must return a string", load, function() return {} end)
fails("cannot open absent.lua: No such file or directory", loadfile, "absent.lua")

package.path, package.cpath = "?.lua", ""
raises(
    "error loading module 'modules/broken' from file 'modules/broken.lua':\n\t"
        .. "modules/broken.lua:2: unexpected symbol near <eof>",
    require, "modules/broken"
)
local _, attempts = pcall(require, "absent")
assert(attempts:find("module 'absent' not found:\n\tno field package.preload['absent']\n\tno file 'absent.lua'", 1, true))
package.path = nil
raises("'package.path' must be a string", require, "absent")
