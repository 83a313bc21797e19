-- os.exit with `close` closes the main program's variables, and then runs finalizers.
local kept = setmetatable({}, { __gc = function() print("finalized") end })
local outer <close> = setmetatable({}, { __close = function(_, error) print("outer", error) end })
local inner <close> = setmetatable({ kept }, { __close = function() error("inner", 0) end })
os.exit(true, true)
