-- Memoised dynamic programming: a knapsack, word breaking and a game of taking
-- stones are solved by recursion, with results cached under string keys.
local n = tonumber((...)) or 16
local unpack = table.unpack or _G.unpack

local seed = 1957
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local misses = 0
local function memoize(solve)
    local cache = {}
    local function cached(...)
        local key = table.concat({ ... }, ",")
        local result = cache[key]
        if result == nil then
            misses = misses + 1
            result = solve(cached, ...)
            cache[key] = result
        end
        return result
    end
    return cached
end

local function bestLoad(items, capacity)
    local cache = {}
    local function best(index, room)
        if index > #items then return 0 end
        local key = index .. ":" .. room
        if cache[key] then return cache[key] end
        local item, value = items[index], best(index + 1, room)
        if item.weight <= room then value = math.max(value, item.value + best(index + 1, room - item.weight)) end
        cache[key] = value
        return value
    end
    return best(1, capacity)
end

local words = { "a", "an", "and", "ant", "at", "ate", "tea", "team", "eat", "me", "meat", "man", "mate", "the", "them" }
local isWord = {}
for _, word in ipairs(words) do isWord[word] = true end

local function countReadings(recurse, text)
    if text == "" then return 1 end
    local readings = 0
    for length = 1, math.min(4, #text) do
        if isWord[text:sub(1, length)] then readings = readings + recurse(text:sub(length + 1)) end
    end
    return readings % 1000003
end

-- A move takes up to three stones from one pile, and scores more from a larger pile.
local function bestLead(recurse, ...)
    local lead = nil
    for index, stones in ipairs({ ... }) do
        for taken = 1, math.min(3, stones) do
            local piles = { ... }
            piles[index] = stones - taken
            table.sort(piles)
            local score = taken * stones % 7 - recurse(unpack(piles))
            if not lead or score > lead then lead = score end
        end
    end
    return lead or 0
end

local loads, readings, leads = 0, 0, 0
for round = 1, n do
    local items = {}
    for i = 1, 50 do items[i] = { weight = random(40), value = i * 37 % 101 } end
    loads = loads + bestLoad(items, 500)

    local read = memoize(countReadings)
    for _ = 1, 40 do
        local parts = {}
        for i = 1, 40 do parts[i] = choose(words) end
        readings = readings + read(table.concat(parts))
    end

    leads = leads + memoize(bestLead)(6 + round % 3, 9, 11, 12 + round % 2)
end
print(string.format("loads %d readings %d leads %d misses %d", loads, readings, leads, misses))
