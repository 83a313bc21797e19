-- String building: appending with `..`, table.concat, word wrapping, numbers
-- spelled as words, and Base64 through byte, char and sub.
local n = tonumber((...)) or 510
local floor = math.floor

local small = { "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen" }
local tens = { "ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety" }

local function spell(value)
    if value < 20 then return small[value] end
    local head, rest = "", 0
    if value < 100 then
        head, rest = tens[floor(value / 10)], value % 10
    elseif value < 1000 then
        head, rest = small[floor(value / 100)] .. " hundred", value % 100
    else
        head, rest = spell(floor(value / 1000)) .. " thousand", value % 1000
    end
    if rest == 0 then return head end
    return head .. (value < 100 and "-" or " ") .. spell(rest)
end

local function padLeft(text, width) return string.rep(" ", width - #text) .. text end

local function wrap(text, width)
    local lines, line, from = {}, "", 1
    while from <= #text do
        local stop = text:find(" ", from, true) or #text + 1
        local word = text:sub(from, stop - 1)
        if line == "" then
            line = word
        elseif #line + 1 + #word > width then
            lines[#lines + 1] = line
            line = word
        else
            line = line .. " " .. word
        end
        from = stop + 1
    end
    lines[#lines + 1] = line
    return table.concat(lines, "\n")
end

local alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local sextet = {}
for i = 1, 64 do sextet[alphabet:byte(i)] = i - 1 end

local function symbol(value) return alphabet:sub(value + 1, value + 1) end

local function encode(text)
    local out = {}
    for i = 1, #text, 3 do
        local a, b, c = text:byte(i, i + 2)
        local group = a * 65536 + (b or 0) * 256 + (c or 0)
        out[#out + 1] = symbol(floor(group / 262144)) .. symbol(floor(group / 4096) % 64)
        .. (b and symbol(floor(group / 64) % 64) or "=") .. (c and symbol(group % 64) or "=")
    end
    return table.concat(out)
end

local function decode(text)
    local out = {}
    for i = 1, #text, 4 do
        local a, b, c, d = text:byte(i, i + 3)
        local group = sextet[a] * 262144 + sextet[b] * 4096 + (sextet[c] or 0) * 64 + (sextet[d] or 0)
        local chunk = string.char(floor(group / 65536), floor(group / 256) % 256, group % 256)
        out[#out + 1] = chunk:sub(1, sextet[d] and 3 or sextet[c] and 2 or 1)
    end
    return table.concat(out)
end

local digest, bytes = 0, 0
local function absorb(text)
    bytes = bytes + #text
    for i = 1, #text, 37 do digest = (digest * 31 + text:byte(i)) % 1000000007 end
end

for round = 1, n do
    local report, sentences = "", {}
    for row = 1, 200 do
        local amount = (round * 7919 + row * 104729) % 999999 + 1
        local words = spell(amount)
        sentences[row] = words:sub(1, 1):upper() .. words:sub(2) .. "."
        report = report .. "| " .. row .. " |" .. padLeft(tostring(amount), 8) .. " | " .. words:reverse() .. "\n"
    end
    local page = wrap(table.concat(sentences, " "), 40 + round % 30)
    local excerpt = page:sub(1, 2000 + round % 7)
    local encoded = encode(excerpt)
    assert(decode(encoded) == excerpt)
    absorb(report)
    absorb(page)
    absorb(encoded)
end
print(string.format("bytes %d digest %d", bytes, digest))
