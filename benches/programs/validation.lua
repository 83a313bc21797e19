-- Validation: nested records are checked against a schema built from combinators.
-- A failed check raises a table, and alternatives and fields are tried under pcall.
local n = tonumber((...)) or 32

local seed = 60221
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local function fail(code, message, ...)
    error({ code = code, message = string.format(message, ...), path = {} })
end

local function typed(expected)
    return function(value)
        if type(value) ~= expected then fail("kind", "expected %s, got %s", expected, type(value)) end
        return value
    end
end

local function between(low, high)
    return function(value)
        if value < low or value > high then fail("range", "%d is outside %d to %d", value, low, high) end
        return value
    end
end

local function matching(pattern, what)
    return function(value)
        if not value:find(pattern) then fail("pattern", "'%s' is not %s", value, what) end
        return value
    end
end

local function oneOf(...)
    local allowed = {}
    for _, option in ipairs({ ... }) do allowed[option] = true end
    return function(value)
        if not allowed[value] then fail("choice", "%s is not allowed", tostring(value)) end
        return value
    end
end

local function all(...)
    local checks = { ... }
    return function(value)
        for _, check in ipairs(checks) do value = check(value) end
        return value
    end
end

local function either(first, second)
    return function(value)
        local ok, result = pcall(first, value)
        if ok then return result end
        return second(value)
    end
end

local function optional(check, fallback)
    return function(value)
        if value == nil then return fallback end
        return check(value)
    end
end

local function checkAt(key, check, value)
    local ok, result = pcall(check, value)
    if ok then return result end
    table.insert(result.path, 1, key)
    error(result)
end

local function listOf(check)
    return all(typed("table"), function(items)
        local clean = {}
        for i, item in ipairs(items) do clean[i] = checkAt(i, check, item) end
        return clean
    end)
end

local function record(fields)
    local keys = {}
    for key, _ in pairs(fields) do table.insert(keys, key) end
    table.sort(keys)
    return all(typed("table"), function(value)
        local clean = {}
        for _, key in ipairs(keys) do clean[key] = checkAt(key, fields[key], value[key]) end
        for key, _ in pairs(value) do
            if not fields[key] then fail("unknown", "unknown field %s", key) end
        end
        return clean
    end)
end

local text, number = typed("string"), typed("number")
local numeric = either(number, all(text, matching("^%d+$", "a number"), tonumber))
local checkOrder = record({
    id = numeric,
    state = oneOf("new", "paid", "shipped"),
    gift = optional(typed("boolean"), false),
    customer = record({
        email = all(text, matching("^[%w.]+@[%w.]+%.%a+$", "an address"), string.lower),
        age = optional(all(numeric, between(18, 120))),
    }),
    lines = listOf(record({
        sku = all(text, matching("^%u%u%-%d+$", "a stock code")),
        quantity = all(numeric, between(1, 50)),
        note = optional(text, ""),
    })),
})

local states = { "new", "paid", "shipped", "paid", "new", "paid", "shipped", "new", "paid", "lost" }
local orders = {}
for id = 1, 2000 do
    local order = { id = id % 5 == 0 and tostring(id) or id, state = choose(states), lines = {} }
    order.customer = { email = "User" .. id .. (id % 19 == 0 and "#" or "@") .. "example.org" }
    if id % 2 == 0 then order.customer.age = 14 + random(70) end
    if id % 41 == 0 then order.coupon = "SPRING" end
    if id % 6 == 0 then order.gift = id % 60 == 0 and "yes" or true end
    for i = 1, random(5) do
        local quantity = random(52)
        order.lines[i] = { sku = "AB-" .. random(999), quantity = i == 3 and tostring(quantity) or quantity }
    end
    orders[id] = order
end

local units, reported, failures = 0, 0, {}
for _ = 1, n do
    for _, order in ipairs(orders) do
        local ok, result = pcall(checkOrder, order)
        if ok then
            for _, line in ipairs(result.lines) do units = units + line.quantity end
        else
            failures[result.code] = (failures[result.code] or 0) + 1
            reported = reported + #(table.concat(result.path, ".") .. ": " .. result.message)
        end
    end
end
print(string.format("units %d reported %d", units, reported))
for _, code in ipairs({ "choice", "kind", "pattern", "range", "unknown" }) do print(code .. " " .. failures[code]) end
