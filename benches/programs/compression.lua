-- Bytes: text is compressed with LZW, packed into 12-bit codes, encoded as Base64
-- and checked with Adler-32, and then all of that is undone.
local n = tonumber((...)) or 22
local byte, char, floor = string.byte, string.char, math.floor

local seed = 1984
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local function adler32(data)
    local a, b = 1, 0
    for i = 1, #data do
        a = (a + byte(data, i)) % 65521
        b = (b + a) % 65521
    end
    return b * 65536 + a
end

local function compress(data)
    local dictionary, size, codes, word = {}, 256, {}, ""
    for code = 0, 255 do dictionary[char(code)] = code end
    for i = 1, #data do
        local letter = data:sub(i, i)
        local longer = word .. letter
        if dictionary[longer] then
            word = longer
        else
            codes[#codes + 1] = dictionary[word]
            if size < 4096 then dictionary[longer], size = size, size + 1 end
            word = letter
        end
    end
    codes[#codes + 1] = dictionary[word]
    return codes
end

local function decompress(codes)
    local dictionary, size = {}, 256
    for code = 0, 255 do dictionary[code] = char(code) end
    local word = dictionary[codes[1]]
    local out = { word }
    for i = 2, #codes do
        local entry = dictionary[codes[i]] or word .. word:sub(1, 1)
        out[i] = entry
        if size < 4096 then dictionary[size], size = word .. entry:sub(1, 1), size + 1 end
        word = entry
    end
    return table.concat(out)
end

local function pack(codes)
    local out = {}
    for i = 1, #codes, 2 do
        local both = codes[i] * 4096 + (codes[i + 1] or 0)
        out[#out + 1] = char(floor(both / 65536), floor(both / 256) % 256, both % 256)
    end
    return table.concat(out)
end

local function unpackCodes(data, count)
    local codes = {}
    for i = 1, #data, 3 do
        local a, b, c = byte(data, i, i + 2)
        codes[#codes + 1] = a * 16 + floor(b / 16)
        if #codes < count then codes[#codes + 1] = b % 16 * 256 + c end
    end
    return codes
end

local alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local digits, values = {}, {}
for i = 1, 64 do
    digits[i - 1] = alphabet:sub(i, i)
    values[byte(alphabet, i)] = i - 1
end

-- Packed codes come in whole groups of three bytes, so there is no padding.
local function toBase64(data)
    local out = {}
    for i = 1, #data, 3 do
        local a, b, c = byte(data, i, i + 2)
        local group = a * 65536 + b * 256 + c
        local first, second, third = floor(group / 262144), floor(group / 4096) % 64, floor(group / 64) % 64
        out[#out + 1] = digits[first] .. digits[second] .. digits[third] .. digits[group % 64]
    end
    return table.concat(out)
end

local function fromBase64(text)
    local out = {}
    for i = 1, #text, 4 do
        local group = 0
        for j = i, i + 3 do group = group * 64 + values[byte(text, j)] end
        out[#out + 1] = char(floor(group / 65536), floor(group / 256) % 256, group % 256)
    end
    return table.concat(out)
end

local vocabulary = {}
for i = 1, 400 do
    local word = ""
    for _ = 1, 1 + random(7) do word = word .. char(96 + random(random(26))) end
    vocabulary[i] = word
end

local plain, encoded, digest = 0, 0, 0
for _ = 1, n do
    local words = {}
    for i = 1, 20000 do words[i] = vocabulary[random(random(#vocabulary))] end
    local data = table.concat(words, " ")
    local codes = compress(data)
    local message = toBase64(pack(codes))
    local checksum = adler32(data)
    assert(adler32(decompress(unpackCodes(fromBase64(message), #codes))) == checksum)
    plain, encoded, digest = plain + #data, encoded + #message, (digest * 31 + checksum) % 1000000007
end
print(string.format("plain %d encoded %d digest %d", plain, encoded, digest))
