-- Text diff: revisions of a document are compared line by line with Myers' algorithm,
-- replaced lines are scored by edit distance, and each patch is printed and applied.
local n = tonumber((...)) or 60

local seed = 1986
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local function splitLines(text)
    local lines = {}
    for line in text:gmatch("(.-)\n") do lines[#lines + 1] = line end
    return lines
end

local function comesFromAbove(furthest, k, d)
    return k == -d or (k ~= d and furthest[k - 1] < furthest[k + 1])
end

local function search(old, new)
    local furthest, trace = { [1] = 0 }, {}
    for d = 0, #old + #new do
        local snapshot = {}
        for k, x in pairs(furthest) do snapshot[k] = x end
        trace[d + 1] = snapshot
        for k = -d, d, 2 do
            local x = comesFromAbove(furthest, k, d) and furthest[k + 1] or furthest[k - 1] + 1
            local y = x - k
            while x < #old and y < #new and old[x + 1] == new[y + 1] do x, y = x + 1, y + 1 end
            furthest[k] = x
            if x >= #old and y >= #new then return trace end
        end
    end
    return trace
end

local function diff(old, new)
    local trace, backwards, x, y = search(old, new), {}, #old, #new
    for d = #trace - 1, 0, -1 do
        local furthest, k = trace[d + 1], x - y
        local previousK = comesFromAbove(furthest, k, d) and k + 1 or k - 1
        local previousX = furthest[previousK]
        local previousY = previousX - previousK
        while x > previousX and y > previousY do
            table.insert(backwards, { sign = " ", text = old[x] })
            x, y = x - 1, y - 1
        end
        if d > 0 then
            table.insert(backwards, x == previousX and { sign = "+", text = new[y] } or { sign = "-", text = old[x] })
        end
        x, y = previousX, previousY
    end
    local edits = {}
    for i = #backwards, 1, -1 do edits[#edits + 1] = backwards[i] end
    return edits
end

local function editDistance(a, b)
    local above = {}
    for j = 0, #b do above[j] = j end
    for i = 1, #a do
        local row = { [0] = i }
        for j = 1, #b do
            local cost = a:byte(i) == b:byte(j) and 0 or 1
            row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + cost)
        end
        above = row
    end
    return above[#b]
end

local function formatPatch(edits)
    local out, line, inHunk = {}, 1, false
    for _, edit in ipairs(edits) do
        local changed = edit.sign ~= " "
        if changed and not inHunk then out[#out + 1] = string.format("@@ %d @@\n", line) end
        if changed then out[#out + 1] = edit.sign .. edit.text .. "\n" end
        if edit.sign ~= "+" then line = line + 1 end
        inHunk = changed
    end
    return table.concat(out)
end

local function applyPatch(old, patch)
    local new, line = {}, 1
    local function copyUpTo(stop)
        while line < stop do
            new[#new + 1] = old[line]
            line = line + 1
        end
    end
    for _, entry in ipairs(splitLines(patch)) do
        local sign = entry:sub(1, 1)
        if sign == "@" then
            copyUpTo(tonumber(entry:match("%d+")))
        elseif sign == "+" then
            new[#new + 1] = entry:sub(2)
        else
            line = line + 1
        end
    end
    copyUpTo(#old + 1)
    return table.concat(new, "\n") .. "\n"
end

local words = { "the", "river", "turns", "north", "past", "an", "old", "mill", "where", "grain", "was", "stored" }
local function sentence()
    local parts = {}
    for i = 1, 4 + random(8) do parts[i] = choose(words) end
    return table.concat(parts, " ")
end

local function revise(lines)
    local revised = {}
    for _, line in ipairs(lines) do
        local roll = random(60)
        if roll == 1 then table.insert(revised, sentence()) end
        if roll == 2 or roll == 3 then
            table.insert(revised, (line:gsub("%a+", choose(words), 2)))
        elseif roll ~= 4 then
            table.insert(revised, line)
        end
    end
    return table.concat(revised, "\n") .. "\n"
end

local document = {}
for i = 1, 1500 do document[i] = sentence() end

local patched, distance = 0, 0
for _ = 1, n do
    local text = revise(document)
    local revised = splitLines(text)
    local edits = diff(document, revised)
    for i = 2, #edits do
        if edits[i - 1].sign == "-" and edits[i].sign == "+" then
            distance = distance + editDistance(edits[i - 1].text, edits[i].text)
        end
    end
    local patch = formatPatch(edits)
    assert(applyPatch(document, patch) == text)
    patched, document = patched + #patch, revised
end
print(string.format("patches %d distance %d lines %d", patched, distance, #document))
