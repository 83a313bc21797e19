-- Native frames grow with the values that they keep, so their number alone bounds nothing.
local items, reads = {}, {}
for index = 1, 650 do
    items[index] = 0.5
    reads[index] = ("sum = sum + items[%d]\n"):format(index)
end
local deep = assert(load([[
    local function deep(depth, items)
        if depth > 0 then return (deep(depth - 1, items)) end
        local sum = 0.5
]] .. table.concat(reads):rep(2) .. "return sum end return deep"))()
for _ = 1, 2000 do
    assert(deep(1, items) == 650.5)
end
assert(deep(5000, items) == 650.5)
