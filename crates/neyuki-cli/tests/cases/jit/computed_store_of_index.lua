-- A store of `__index` withdraws what was assumed of a table, also from the code that makes it.
local function one()
    return 1
end
local function two()
    return 2
end
local class = { method = one }
local function store_and_call(key, value, other_key, other)
    class[key] = value
    class[other_key] = other
    return class.method()
end
for round = 1, 300000 do
    assert(store_and_call("a", round, "b", round) == 1)
end
assert(store_and_call("__index", class, "method", two) == 2)
