-- Sorting: table.sort on records, numbers and strings, and a merge sort written
-- in the script. Every order is total, so stability does not affect the result.
local n = tonumber((...)) or 27

local seed = 555
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local surnames = { "Abara", "Berg", "Castillo", "Dimitrov", "Endo", "Farah", "Greco", "Huang", "Iyer" }

local function makePlayers(count)
    local players = {}
    for id = 1, count do
        local surname = surnames[random(#surnames)]
        local player = { id = id, name = surname .. random(900) }
        player.level = random(40)
        player.score = random(100000)
        players[id] = player
    end
    return players
end

local function byRank(a, b)
    if a.level ~= b.level then return a.level > b.level end
    if a.score ~= b.score then return a.score > b.score end
    return a.id < b.id
end

local function byField(field)
    return function(a, b)
        if a[field] == b[field] then return a.id < b.id end
        return a[field] < b[field]
    end
end

local function mergeSort(list, before, first, last)
    if first == last then return { list[first] } end
    local middle = math.floor((first + last) / 2)
    local left, right = mergeSort(list, before, first, middle), mergeSort(list, before, middle + 1, last)
    local merged, i, j = {}, 1, 1
    for k = 1, last - first + 1 do
        if right[j] == nil or (left[i] ~= nil and not before(right[j], left[i])) then
            merged[k] = left[i]
            i = i + 1
        else
            merged[k] = right[j]
            j = j + 1
        end
    end
    return merged
end

local digest = 0
local function absorb(value) digest = (digest * 31 + value) % 1000000007 end
local function absorbOrder(players)
    for i = 1, #players, 7 do absorb(players[i].id) end
end

for _ = 1, n do
    local players = makePlayers(5000)
    table.sort(players, byRank)
    absorbOrder(players)
    for _ = 1, 50 do
        local player = players[random(#players)]
        player.score = player.score + 5000
    end
    table.sort(players, byRank)
    absorbOrder(players)
    table.sort(players, byField("name"))
    absorbOrder(players)
    absorbOrder(mergeSort(players, byField("score"), 1, #players))

    local scores, tags = {}, {}
    for i, player in ipairs(players) do
        scores[i] = player.score
        tags[i] = player.level .. player.name
    end
    table.sort(scores)
    table.sort(tags)
    for i = 1, #scores, 7 do absorb(scores[i] + tags[i]:byte(-1)) end
end
print(string.format("digest %d", digest))
