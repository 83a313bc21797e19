-- Appending the same piece to the same string again shares its bytes, and another piece does not.
local text = ("x"):rep(200)
collectgarbage("stop")
local before = collectgarbage("count")
for i = 1, 5000 do
  local piece = i % 2 == 0 and "even" or "odd"
  local ahead = text .. piece
  local further = ahead .. ","
  text = text .. piece
  text = text .. ","
  assert(#text == #further)
end
assert(collectgarbage("count") - before < 4000, "the text was copied again and again")
assert(text == ("x"):rep(200) .. ("odd,even,"):rep(2500))

local long, short, other = text .. "abc", text .. "ab", text .. "abd"
assert(long:sub(-4) == ",abc" and short:sub(-3) == ",ab" and other:sub(-4) == ",abd")
assert((short .. "cd"):sub(-5) == ",abcd" and (long .. "e"):sub(-5) == ",abce")
