-- Integer array work: a sieve, a knapsack table, heapsort and union-find.
local n = tonumber((...)) or 22
local floor = math.floor

local seed = 1013
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local function countPrimes(limit)
    local composite, count = {}, 0
    for i = 1, limit do composite[i] = false end
    for i = 2, limit do
        if not composite[i] then
            count = count + 1
            for multiple = i * i, limit, i do composite[multiple] = true end
        end
    end
    return count
end

local function knapsack(items, capacity)
    local best = {}
    for room = 0, capacity do best[room] = 0 end
    for _ = 1, items do
        local weight, worth = random(90), random(500)
        for room = capacity, weight, -1 do
            local candidate = best[room - weight] + worth
            if candidate > best[room] then best[room] = candidate end
        end
    end
    return best[capacity]
end

local function siftDown(values, root, last)
    while root * 2 <= last do
        local child = root * 2
        if child < last and values[child + 1] > values[child] then child = child + 1 end
        if values[root] >= values[child] then return end
        values[root], values[child] = values[child], values[root]
        root = child
    end
end

local function sortedDigest(count)
    local values = {}
    for i = 1, count do values[i] = random(1000000) end
    for root = floor(count / 2), 1, -1 do siftDown(values, root, count) end
    for last = count, 2, -1 do
        values[1], values[last] = values[last], values[1]
        siftDown(values, 1, last - 1)
    end
    local digest = 0
    for i = 2, count do
        assert(values[i - 1] <= values[i])
        digest = (digest * 31 + values[i]) % 1000000007
    end
    return digest
end

local function components(nodes, edges)
    local parent, groups = {}, nodes
    for i = 1, nodes do parent[i] = i end
    local function find(node)
        while parent[node] ~= node do
            parent[node] = parent[parent[node]]
            node = parent[node]
        end
        return node
    end
    for _ = 1, edges do
        local a = find(random(nodes))
        local b = find(random(nodes))
        if a ~= b then
            parent[a] = b
            groups = groups - 1
        end
    end
    return groups
end

local primes, packed, sorted, groups = 0, 0, 0, 0
for round = 1, n do
    primes = primes + countPrimes(200000 + round * 100)
    packed = packed + knapsack(200, 3000)
    sorted = (sorted + sortedDigest(15000)) % 1000000007
    groups = groups + components(30000, 36000)
end
print(string.format("primes %d knapsack %d sorted %d components %d", primes, packed, sorted, groups))
