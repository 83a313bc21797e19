-- Saving a game: the world is deep-copied, compared with its last copy, and written
-- as indented Lua source with sorted keys and references to shared tables.
local n = tonumber((...)) or 60

local seed = 1066
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local function deepCopy(value, copies)
    if type(value) ~= "table" then return value end
    if copies[value] then return copies[value] end
    local copy = {}
    copies[value] = copy
    for key, item in pairs(value) do copy[key] = deepCopy(item, copies) end
    return setmetatable(copy, getmetatable(value))
end

local function countChanges(old, new, seen)
    if type(old) ~= "table" or type(new) ~= "table" then return old == new and 0 or 1 end
    if seen[new] then return 0 end
    seen[new] = true
    local changes = 0
    for key, item in pairs(new) do changes = changes + countChanges(old[key], item, seen) end
    for key, _ in pairs(old) do
        if new[key] == nil then changes = changes + 1 end
    end
    return changes
end

local function keyOrder(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    return a < b
end

local function serialize(root)
    local out, ids, count = {}, {}, 0
    local function put(...)
        for i = 1, select("#", ...) do out[#out + 1] = select(i, ...) end
    end
    local function write(value, depth)
        local kind = type(value)
        if kind == "string" then
            put(string.format("%q", value))
        elseif kind == "number" then
            put(string.format(value % 1 == 0 and "%d" or "%.14g", value))
        elseif kind ~= "table" then
            put(tostring(value))
        elseif ids[value] then
            put("ref(", ids[value], ")")
        else
            count = count + 1
            ids[value] = count
            local keys, indent = {}, string.rep("  ", depth + 1)
            for key, _ in pairs(value) do keys[#keys + 1] = key end
            table.sort(keys, keyOrder)
            put("{\n")
            for position, key in ipairs(keys) do
                put(indent)
                if type(key) == "string" and key:match("^[%a_][%w_]*$") then
                    put(key, " = ")
                elseif key ~= position then
                    put("[")
                    write(key, depth)
                    put("] = ")
                end
                write(value[key], depth + 1)
                put(",\n")
            end
            put(string.rep("  ", depth), "}")
        end
    end
    write(root, 0)
    return table.concat(out)
end

local itemNames = { "iron sword", "potion", 'map of "the deep"', "rope", "torch", "gold ring" }
local flagNames = { "met_smith", "door 7", "night-watch", "tutorial", "2nd key" }
local world = { version = 3, guilds = {}, players = {} }
for i = 1, 8 do world.guilds[i] = { name = "guild " .. i, treasury = random(100000), members = {} } end
for id = 1, 200 do
    local player = { id = id, name = "player" .. id, alive = true, bag = {}, flags = {}, quests = {} }
    player.position = { x = id * 1.25, y = random(4000) / 16 }
    player.guild = id % 3 == 0 and choose(world.guilds) or nil
    if player.guild then table.insert(player.guild.members, id) end
    for slot = 1, random(6) do player.bag[slot] = { name = choose(itemNames), count = slot * id % 20 } end
    for _ = 1, 3 do player.quests[100 + random(400)] = "open" end
    world.players[id] = player
end

local changes, digest = 0, 0
for _ = 1, n do
    local saved = deepCopy(world, {})
    for _ = 1, 80 do
        local player, flag = choose(world.players), flagNames[changes % #flagNames + 1]
        player.position.x = player.position.x + random(64) / 8
        player.flags[flag] = not player.flags[flag] or nil
    end
    changes = changes + countChanges(saved, world, {})
    local source = serialize(world)
    digest = (digest * 31 + #source + source:byte(changes % #source + 1)) % 1000000007
end
print(string.format("changes %d digest %d", changes, digest))
