-- Varargs and protected calls: an event bus forwards arguments through wrappers
-- to handlers under pcall; about one call in ten raises an error.
local n = tonumber((...)) or 350000
local unpack = table.unpack or _G.unpack

local function pack(...) return { n = select("#", ...), ... } end

local function sum(...)
    local total = 0
    for i = 1, select("#", ...) do total = total + (select(i, ...) or 0) end
    return total
end

local function largest(first, ...)
    for _, value in ipairs({ ... }) do
        if value > first then first = value end
    end
    return first
end

local function bind(handler, bound)
    return function(...) return handler(bound, ...) end
end

local cleanups = 0
local function finish(ok, ...)
    cleanups = cleanups + 1
    if not ok then error((...), 0) end
    return ...
end
local function withCleanup(handler)
    return function(...) return finish(pcall(handler, ...)) end
end

local Bus = {}
Bus.__index = Bus

function Bus.new()
    return setmetatable({ handlers = {}, queue = {}, results = 0, faults = 0, codes = 0 }, Bus)
end

function Bus:on(topic, handler)
    self.handlers[topic] = self.handlers[topic] or {}
    table.insert(self.handlers[topic], handler)
end

function Bus:record(ok, ...)
    if ok then
        self.results = (self.results + sum(...)) % 1000000007
    else
        local problem = ...
        self.faults = self.faults + 1
        self.codes = self.codes + #problem + problem:byte(-1)
    end
end

function Bus:emit(topic, ...)
    for _, handler in ipairs(self.handlers[topic]) do self:record(pcall(handler, ...)) end
end

function Bus:post(...) table.insert(self.queue, pack(...)) end

function Bus:flush()
    local queue = self.queue
    self.queue = {}
    for _, event in ipairs(queue) do self:emit(unpack(event, 1, event.n)) end
end

local function checkRange(value, limit)
    if value > limit then error("over the limit by " .. value - limit, 0) end
    return value
end

local bus = Bus.new()
bus:on("move", function(x, y) return checkRange(x, 89) + y, x - y end)
bus:on("move", bind(largest, 40))
bus:on("score", withCleanup(function(player, ...)
    if player % 5 == 0 then error("unknown player " .. player, 0) end
    return sum(...), select("#", ...)
end))
bus:on("chat", function(text, ...)
    local ok, length = xpcall(function() return checkRange(#text, 12) end, function(problem)
        return #problem
    end)
    if ok then return largest(length, ...) end
    return 100 + length
end)

local phrases = { "hello", "good game", "anyone up for another round", "brb", "well played" }
for tick = 1, n do
    bus:emit("move", tick % 100, tick % 37)
    bus:post("score", tick % 23, tick % 7, nil, tick % 11, 4)
    if tick % 2 == 0 then bus:emit("chat", phrases[tick % 5 + 1], 1, 2, 3) end
    if tick % 32 == 0 then bus:flush() end
end
bus:flush()
print(string.format("results %d faults %d codes %d cleanups %d", bus.results, bus.faults, bus.codes, cleanups))
