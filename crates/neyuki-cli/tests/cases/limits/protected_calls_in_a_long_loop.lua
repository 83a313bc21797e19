-- A protected call leaves nothing on the native stack.
local total = 0
local function add(a, b) total = total + a + b end
for _ = 1, 200000 do
    pcall(add, 1, 2)
    xpcall(add, print, 1, 2)
end
assert(total == 1200000)
