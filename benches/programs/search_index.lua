-- A large live heap: documents and an inverted index of over 100 MiB stay in
-- memory while queries are ranked and more documents arrive.
local n = tonumber((...)) or 38000

local seed = 1998
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local syllables = { "ba", "cor", "di", "en", "fa", "gul", "hi", "jo", "kel", "lu", "mar", "no", "pre", "ru", "sta", "ti" }
local vocabulary = {}
for i = 1, 30000 do
    local word = ""
    for _ = 1, 2 + random(3) do word = word .. syllables[random(#syllables)] end
    vocabulary[i] = word
end
local function randomWord() return vocabulary[random(random(#vocabulary))] end

local Index = {}
Index.__index = Index

function Index.new() return setmetatable({ documents = {}, postings = {} }, Index) end

function Index:add(words)
    local id = #self.documents + 1
    local document = { id = id, path = "/articles/" .. id, text = table.concat(words, " "), length = #words }
    self.documents[id] = document
    for position, word in ipairs(words) do
        local postings = self.postings[word]
        if not postings then
            postings = {}
            self.postings[word] = postings
        end
        local last = postings[#postings]
        if last and last.document == document then
            table.insert(last.positions, position)
        else
            postings[#postings + 1] = { document = document, positions = { position } }
        end
    end
end

function Index:search(...)
    local hits, byDocument = {}, {}
    for _, word in ipairs({ ... }) do
        local postings = self.postings[word] or {}
        for _, posting in ipairs(postings) do
            local document = posting.document
            local hit = byDocument[document]
            if not hit then
                hit = { document = document, score = 0 }
                byDocument[document] = hit
                hits[#hits + 1] = hit
            end
            hit.score = hit.score + #posting.positions / (document.length * #postings * posting.positions[1])
        end
    end
    table.sort(hits, function(a, b)
        if a.score ~= b.score then return a.score > b.score end
        return a.document.id < b.document.id
    end)
    return hits
end

local index, found, digest = Index.new(), 0, 0
for id = 1, n do
    local words = {}
    for i = 1, 6 + random(14) do words[i] = randomWord() end
    index:add(words)
    if id % 100 == 0 then
        local hits = index:search(words[1], words[2], randomWord())
        found = found + #hits
        digest = (digest * 31 + hits[1].document.id + #hits[1].document.path) % 1000000007
    end
end
print(string.format("documents %d found %d digest %d", #index.documents, found, digest))
