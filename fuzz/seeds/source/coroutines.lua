local proxy = setmetatable({}, { __index = function(_, key) return coroutine.yield(key) end })
local co = coroutine.create(function(...)
    local list = { 3, 1, 2, n = 1 << 62, ... }
    table.sort(list, function(a, b) return proxy[a] and a < b end)
    return xpcall(error, debug.traceback, list)
end)
while coroutine.resume(co, 4) do collectgarbage("step") end
for key, value in pairs(setmetatable({ [{}] = "\u{20AC}\z  \x41" }, { __mode = "k" })) do
    print(key, value)
end
