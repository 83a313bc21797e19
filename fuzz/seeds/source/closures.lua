local function counter(step)
    local n <const>, total = step, 0
    return function(...) total = total + n * select("#", ...) return total, ... end
end
local tick = counter(0x10)
for i = 10, 1, -2.5 do
    if tick(i, nil) % 3 == 0 then goto next end
    local guard <close> = setmetatable({}, { __close = function() tick() end })
    ::next::
end
repeat local done = #("a" .. tick(1) .. [==[]]]==]) > 2 until done or 1 // 0
