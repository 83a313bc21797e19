local source = [[
local object = setmetatable({}, { __index = function() return (debug.traceback("here")) end })
function exported() return (object.missing) end
local function relay() return exported() end
local holder = {}
function holder.field() return (relay()) end
function holder:method() return (self.field()) end
local function upvalue() return (holder:method()) end
return (select(2, pcall(function() return (upvalue()) end)))
]]
print(coroutine.wrap(load(source, "=unit"))())
