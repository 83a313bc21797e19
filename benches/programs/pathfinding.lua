-- Graph search with a priority queue: A* across a map of weighted tiles, and
-- Dijkstra's algorithm over a road network, on one binary heap with a comparator.
local n = tonumber((...)) or 54

local seed = 271828
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local Heap = {}
Heap.__index = Heap

function Heap.new(before) return setmetatable({ items = {}, before = before }, Heap) end
function Heap:isEmpty() return #self.items == 0 end

function Heap:push(item)
    local items = self.items
    local index = #items + 1
    items[index] = item
    while index > 1 do
        local parent = math.floor(index / 2)
        if not self.before(items[index], items[parent]) then break end
        items[index], items[parent] = items[parent], items[index]
        index = parent
    end
end

function Heap:pop()
    local items = self.items
    local top = items[1]
    items[1] = items[#items]
    items[#items] = nil
    local index, size = 1, #items
    while index * 2 <= size do
        local child = index * 2
        if child < size and self.before(items[child + 1], items[child]) then child = child + 1 end
        if not self.before(items[child], items[index]) then break end
        items[index], items[child] = items[child], items[index]
        index = child
    end
    return top
end

local function cheaper(a, b) return a.priority < b.priority end

local size = 120
local map = {}
for y = 1, size do
    map[y] = {}
    for x = 1, size do
        local roll = random(20)
        map[y][x] = { x = x, y = y, wall = roll <= 3, cost = roll % 4 + 1 }
    end
end

local directions = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
local function neighbours(tile)
    local found = {}
    for _, step in ipairs(directions) do
        local row = map[tile.y + step[2]]
        local other = row and row[tile.x + step[1]]
        if other and not other.wall then table.insert(found, other) end
    end
    return found
end

local function findPath(start, goal)
    local open, cameFrom, spent, closed = Heap.new(cheaper), {}, { [start] = 0 }, {}
    open:push({ tile = start, priority = 0 })
    while not open:isEmpty() do
        local tile = open:pop().tile
        if tile == goal then
            local path = {}
            while tile do
                table.insert(path, 1, tile)
                tile = cameFrom[tile]
            end
            return path, spent[goal]
        end
        if not closed[tile] then
            closed[tile] = true
            for _, other in ipairs(neighbours(tile)) do
                local cost = spent[tile] + other.cost
                if not spent[other] or cost < spent[other] then
                    spent[other], cameFrom[other] = cost, tile
                    open:push({ tile = other, priority = cost + math.abs(goal.x - other.x) + math.abs(goal.y - other.y) })
                end
            end
        end
    end
    return nil
end

local towns, roads = 3000, {}
for town = 1, towns do roads[town] = {} end
for town = 1, towns do
    for _ = 1, 3 do
        local other = (town + random(60)) % towns + 1
        local length = random(900) / 8
        table.insert(roads[town], { to = other, length = length })
        table.insert(roads[other], { to = town, length = length })
    end
end

local function farthestFrom(origin)
    local distance, open, farthest = {}, Heap.new(cheaper), 0
    for town = 1, towns do distance[town] = math.huge end
    distance[origin] = 0
    open:push({ town = origin, priority = 0 })
    while not open:isEmpty() do
        local entry = open:pop()
        if entry.priority <= distance[entry.town] then
            farthest = entry.priority
            for _, road in ipairs(roads[entry.town]) do
                local total = entry.priority + road.length
                if total < distance[road.to] then
                    distance[road.to] = total
                    open:push({ town = road.to, priority = total })
                end
            end
        end
    end
    return farthest
end

local function randomTile()
    local row = map[random(size)]
    return row[random(size)]
end

local steps, costs, blocked, reach = 0, 0, 0, 0
for _ = 1, n do
    local start = randomTile()
    local path, cost = findPath(start, randomTile())
    if path then steps, costs = steps + #path, costs + cost else blocked = blocked + 1 end
    reach = reach + farthestFrom(random(towns))
end
print(string.format("steps %d cost %d blocked %d reach %.3f", steps, costs, blocked, reach))
