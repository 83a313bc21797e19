-- Hash maps: word and word-pair counts under string keys, set algebra, and an
-- LRU cache under sparse integer keys with steady insertion and removal.
local n = tonumber((...)) or 46

local seed = 9001
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local syllables = { "ka", "ren", "to", "mi", "sul", "ve", "dor", "an", "pi", "lux", "e", "gra", "no", "shi" }
local vocabulary = {}
for i = 1, 6000 do
    local word = ""
    for _ = 1, 1 + random(3) do word = word .. syllables[random(#syllables)] end
    vocabulary[i] = word
end

local function countWords(length)
    local counts, followers, previous = {}, {}, "start"
    for _ = 1, length do
        local word = vocabulary[random(random(#vocabulary))]
        counts[word] = (counts[word] or 0) + 1
        local after = followers[previous]
        if not after then
            after = {}
            followers[previous] = after
        end
        after[word] = (after[word] or 0) + 1
        previous = word
    end
    local score = 0
    for word, after in pairs(followers) do
        for follower, times in pairs(after) do score = score + times * times + #word * #follower end
    end
    return counts, score
end

local function overlap(a, b)
    local union, shared, size = {}, 0, 0
    for word, _ in pairs(a) do union[word] = true end
    for word, times in pairs(b) do
        if union[word] then shared = shared + math.min(times, a[word]) else union[word] = true end
    end
    for _ in pairs(union) do size = size + 1 end
    return shared + size
end

local Cache = {}
Cache.__index = Cache

function Cache.new(capacity)
    local ring = {}
    ring.newer, ring.older = ring, ring
    return setmetatable({ entries = {}, ring = ring, free = capacity }, Cache)
end

function Cache:touch(key)
    local ring, entry = self.ring, self.entries[key]
    local hit = entry ~= nil
    if not hit and self.free > 0 then
        self.free = self.free - 1
        entry = {}
    else
        if not hit then
            entry = ring.newer
            self.entries[entry.key] = nil
        end
        entry.older.newer = entry.newer
        entry.newer.older = entry.older
    end
    entry.key, entry.older, entry.newer = key, ring.older, ring
    ring.older.newer = entry
    ring.older = entry
    self.entries[key] = entry
    return hit
end

local cache = Cache.new(3000)
local earlier = {}
local pairScore, overlapScore, hits = 0, 0, 0
for _ = 1, n do
    local counts, score = countWords(20000)
    pairScore = pairScore + score
    overlapScore = overlapScore + overlap(earlier, counts)
    earlier = counts
    for _ = 1, 30000 do
        if cache:touch(random(random(12000)) * 7919) then hits = hits + 1 end
    end
end
print(string.format("pairs %d overlap %d hits %d", pairScore, overlapScore, hits))
