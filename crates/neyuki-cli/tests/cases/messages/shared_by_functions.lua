-- An error that several functions share is raised by each of them.
local raises = require("modules.raises")

local function says(expected, f, ...)
    local ok, message = pcall(f, ...)
    assert(not ok and message:find(expected, 1, true), message)
end

for name, operator in pairs({ sub = "-", mul = "*", div = "/", mod = "%", pow = "^" }) do
    says("attempt to " .. name .. " a 'string' with a 'number'", load("return 'x' " .. operator .. " 1"))
end

local unmeasurable = setmetatable({}, { __len = function() return "long" end })
for _, f in ipairs({ table.concat, table.remove, table.sort, table.unpack }) do
    raises("object length is not an integer", f, unmeasurable)
end

for _, f in ipairs({ string.packsize, string.unpack }) do
    says("format asks for alignment not power of 2", f, "!4i3", "data")
    says("invalid next option for option 'X'", f, "X", "data")
    says("missing size for format option 'c'", f, "c", "data")
end

says("malformed pattern (ends with '%')", function() return ("a"):gmatch("%")() end)
says("string slice too long", utf8.codepoint, ("a"):rep(2000000), 1, -1)
for _, f in ipairs({ setconstant, setupvalue }) do
    says("number expected, got string", f, says, "first")
end

local closed = io.tmpfile()
says("invalid option 'often'", closed.setvbuf, closed, "often")
closed:close()
for _, method in ipairs({ "close", "flush", "lines", "seek", "setvbuf", "write" }) do
    raises("attempt to use a closed file", closed[method], closed, "no")
end
for _, choose in ipairs({ io.input, io.output }) do
    raises("attempt to use a closed file", choose, closed)
    says("cannot open file 'absent/file'", choose, "absent/file")
end
io.output(io.tmpfile()):close()
raises("default output file is closed", io.write, "x")
raises("default output file is closed", io.flush)
says("invalid mode", io.popen, "true", "rw")

package.searchers = nil
raises("'package.searchers' must be a table", require, "absent")
