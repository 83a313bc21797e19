-- Short-lived allocation beside a large live heap: a store of documents, each
-- with parent links, is read through temporary views and slowly replaced.
local n = tonumber((...)) or 60000

local seed = 4242
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local function makeSection(parent, depth)
    local section = { parent = parent, words = random(200) }
    if depth > 0 then
        section.first = makeSection(section, depth - 1)
        section.second = makeSection(section, depth - 1)
    end
    return section
end

local function makeDocument(id)
    local document = { id = id, title = "document " .. id, history = {} }
    document.body = makeSection(document, 3)
    return document
end

local function summarize(section)
    if not section.first then return { words = section.words, span = { 1, 1 } } end
    local a, b = summarize(section.first), summarize(section.second)
    return {
        words = section.words + a.words + b.words,
        span = { a.span[1] + b.span[1], math.max(a.span[2], b.span[2]) + 1 },
    }
end

local slots = math.ceil(n / 3)
local store = {}
for id = 1, slots do store[id] = makeDocument(id) end

local digest = 0
for request = 1, n do
    local slot = random(slots)
    local document = store[slot]
    local summary = summarize(document.body)
    digest = (digest * 31 + summary.words + summary.span[1] + #document.title) % 1000000007
    if request % 10 == 0 then
        store[slot] = makeDocument(slots + request)
    elseif request % 4 == 0 then
        table.insert(document.history, summary)
    end
end

local kept = 0
for _, document in ipairs(store) do
    assert(document.body.first.parent.parent == document)
    kept = kept + #document.history
end
print(string.format("digest %d kept %d", digest, kept))
