-- Closures: lazy iterator chains, composition, shared upvalues and
-- continuation passing.
local n = tonumber((...)) or 2900

local function range(first, last)
    local current = first - 1
    return function()
        if current < last then
            current = current + 1
            return current
        end
        return nil
    end
end

local function map(source, transform)
    return function()
        local value = source()
        if value ~= nil then return transform(value) end
        return nil
    end
end

local function filter(source, keep)
    return function()
        for value in source do
            if keep(value) then return value end
        end
        return nil
    end
end

local function flatMap(source, expand)
    local inner
    return function()
        while true do
            local value = inner and inner()
            if value then return value end
            local outer = source()
            if outer == nil then return nil end
            inner = expand(outer)
        end
    end
end

local function fold(source, total, step)
    for value in source do total = step(total, value) end
    return total
end

local function compose(f, g)
    return function(x) return g(f(x)) end
end

local function affine(scale)
    return function(offset)
        return function(x) return (x * scale + offset) % 10007 end
    end
end

local function account(balance)
    local moves = 0
    local function deposit(amount) balance, moves = balance + amount, moves + 1 end
    local function withdraw(amount)
        if amount <= balance then deposit(-amount) end
    end
    return deposit, withdraw, function() return balance + moves end
end

local function sumTo(k, done)
    if k == 0 then return done(0) end
    return sumTo(k - 1, function(rest) return done(rest + k) end)
end

local chained, composed, banked, passed = 0, 0, 0, 0
for round = 1, n do
    local products = flatMap(range(1, 50), function(a)
        return map(range(a, 50), function(b) return a * b + round end)
    end)
    local kept = filter(products, function(v) return v % 3 ~= 0 end)
    chained = fold(kept, chained, function(total, v) return (total * 7 + v) % 1000000007 end)

    local pipeline = affine(round)(1)
    for stage = 2, 12 do pipeline = compose(pipeline, affine(stage)(round)) end
    for x = 1, 80 do composed = composed + pipeline(x) end

    for opening = 1, 100 do
        local deposit, withdraw, report = account(opening)
        deposit(round % 50)
        withdraw(60)
        withdraw(opening)
        banked = banked + report()
    end

    passed = passed + sumTo(100 + round % 20, function(total) return total end)
end
print(string.format("chained %d composed %d banked %d passed %d", chained, composed, banked, passed))
