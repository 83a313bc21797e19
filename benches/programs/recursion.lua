-- Plain function calls: binary, triple, mutual and deep recursion.
local n = tonumber((...)) or 85

local function fib(k)
    if k < 2 then return k end
    return fib(k - 1) + fib(k - 2)
end

local function tak(x, y, z)
    if y >= x then return z end
    return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))
end

local function ackermann(a, b)
    if a == 0 then return b + 1 end
    if b == 0 then return ackermann(a - 1, 1) end
    return ackermann(a - 1, ackermann(a, b - 1))
end

local male
local function female(k)
    if k == 0 then return 1 end
    return k - male(female(k - 1))
end
male = function(k)
    if k == 0 then return 0 end
    return k - female(male(k - 1))
end

-- Returns the number of partitions of `total` and the parts they use in all.
local function partitions(total, largest)
    if total == 0 then return 1, 0 end
    local ways, parts = 0, 0
    for part = math.min(total, largest), 1, -1 do
        local w, p = partitions(total - part, part)
        ways, parts = ways + w, parts + p + w
    end
    return ways, parts
end

local sums = { 0, 0, 0, 0, 0 }
for round = 1, n do
    local wobble = round % 3
    local ways, parts = partitions(28 + wobble, 30)
    sums[1] = sums[1] + fib(24 + wobble)
    sums[2] = sums[2] + tak(18 + wobble, 12, 6)
    sums[3] = sums[3] + ackermann(2, 200 + wobble)
    sums[4] = sums[4] + female(50 + wobble)
    sums[5] = sums[5] + ways + parts
end
print(string.format("fib %d tak %d ackermann %d hofstadter %d partitions %d",
    sums[1], sums[2], sums[3], sums[4], sums[5]))
