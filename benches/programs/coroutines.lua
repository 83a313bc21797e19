-- Coroutines: generators that yield from deep recursion, a round-robin
-- scheduler with bounded channels, and many short-lived coroutines.
local n = tonumber((...)) or 170
local yield = coroutine.yield

local function permutations(items)
    local function arrange(k)
        if k <= 1 then
            yield(items)
            return
        end
        for i = 1, k do
            items[i], items[k] = items[k], items[i]
            arrange(k - 1)
            items[i], items[k] = items[k], items[i]
        end
    end
    return coroutine.wrap(function() arrange(#items) end)
end

local ready, switches = {}, 0
local function spawn(body) ready[#ready + 1] = coroutine.create(body) end

local function runAll()
    while #ready > 0 do
        local batch = ready
        ready = {}
        for _, thread in ipairs(batch) do
            assert(coroutine.resume(thread))
            switches = switches + 1
            if coroutine.status(thread) ~= "dead" then ready[#ready + 1] = thread end
        end
    end
end

local function send(channel, value)
    while #channel >= 2 do yield() end
    table.insert(channel, value)
end

local function receive(channel)
    while #channel == 0 do yield() end
    return table.remove(channel, 1)
end

local function relay(stages, messages)
    local channels, total = { {} }, 0
    spawn(function()
        for value = 1, messages do send(channels[1], value) end
    end)
    for stage = 1, stages do
        local output = {}
        channels[stage + 1] = output
        spawn(function()
            for _ = 1, messages do send(output, (receive(channels[stage]) * 3 + stage) % 10007) end
        end)
    end
    spawn(function()
        for _ = 1, messages do total = total + receive(channels[stages + 1]) end
    end)
    runAll()
    return total
end

local function averager(first)
    local sum, count = first, 1
    while true do
        local value = yield(sum, count)
        if not value then return math.floor(sum / count) end
        sum, count = sum + value, count + 1
    end
end

local permuted, relayed, averaged = 0, 0, 0
for round = 1, n do
    for order in permutations({ 1, 2, 3, 4, 5, 6, round }) do
        permuted = (permuted * 7 + order[1] * order[4] + order[7]) % 1000000007
    end
    relayed = relayed + relay(40, 400 + round % 5)
    for job = 1, 1500 do
        local feed = coroutine.wrap(averager)
        feed(job)
        for value = 1, 6 do feed(value * round) end
        averaged = averaged + feed(false)
    end
end
print(string.format("permuted %d relayed %d switches %d averaged %d", permuted, relayed, switches, averaged))
