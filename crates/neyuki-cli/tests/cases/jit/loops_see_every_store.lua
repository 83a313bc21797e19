-- What a loop loads once must be loaded again after any store that can reach it.
local function drift(a, b, rounds)
    local sum = 0
    for i = 1, rounds do
        sum = sum + a.x + a[1] + #a
        b.x, b[1] = i, i
        if i % 1000 == 0 then
            b[#b + 1] = i
        end
    end
    return sum
end
for _ = 1, 20 do
    local same = { 0, x = 0 }
    assert(drift({ 0, x = 0 }, { 0, x = 0 }, 20000) == 20000)
    assert(drift(same, same, 20000) == 19999 * 20000 + 1000 * 210)
end

-- Objects with a metatable each inherit whatever theirs says now.
local Cat, Dog = { legs = 4 }, { legs = 3 }
local function legs(pet, rounds)
    local sum = 0
    for i = 1, rounds do
        sum = sum + pet.legs
        if i == rounds // 2 then
            getmetatable(pet).__index = Dog
        end
    end
    return sum
end
for _ = 1, 200 do
    assert(legs(setmetatable({}, { __index = Cat }), 2000) == 7000)
end

-- A metatable with computed keys gains a metamethod that it was found to lack.
local copied, diverted = {}, 0
copied[("__index"):lower()] = Cat
for i = 1, 300000 do
    local pet = setmetatable({}, copied)
    pet.name = i
    if i == 299000 then
        copied[("__newindex"):lower()] = function()
            diverted = diverted + 1
        end
    end
end
assert(diverted == 1000)
