-- An operator that has so far seen only floats keeps its constant an integer.
local function apply(x)
    return x // 2, x % 2, 9 // x, 9 % x, x + 2
end
for _ = 1, 5 do
    assert(apply(2.5) == 1.0)
end
assert(table.concat({ apply(5) }, " ") == "2 1 1 4 7")
