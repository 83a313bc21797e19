-- Runs in both dialects. A call may raise, but what succeeds must agree with its inverse.
local text, pattern, extra = ...

pcall(string.find, text, pattern)
pcall(string.match, text, pattern)
pcall(string.gsub, text, pattern, extra)
pcall(function()
    for _ in string.gmatch(text, pattern) do
    end
end)

local is_small_enough, number = pcall(tonumber, text)
for _, value in ipairs({ text, is_small_enough and number or 0 }) do
    pcall(string.format, pattern, value, extra, value)
    local packs, packed = pcall(string.pack, pattern, value, value, value)
    local is_fixed, size = pcall(string.packsize, pattern)
    assert(not (packs and is_fixed) or #packed == size, "packsize disagrees with pack")
end
pcall(string.unpack, pattern, text)

if json then
    local decodes, value = pcall(json.decode, text)
    local encodes, encoded = pcall(json.encode, value)
    if decodes and encodes then
        assert(json.encode(json.decode(encoded)) == encoded, "JSON does not read back")
    end
end
