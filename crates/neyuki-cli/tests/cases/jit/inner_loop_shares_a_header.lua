-- The `for` never repeats, so the loop that starts its body is the only one with that header.
local function first(limit)
  local sum = 0
  for index = 7, 100 do
    while sum < limit do sum = sum + 1 end
    return tostring(sum) .. select(2, debug.getlocal(1, 6)), index
  end
end
local function changed(limit)
  for index = 1, 100 do
    repeat index = index + 2 until index > limit
    return index
  end
end
for _ = 1, 150000 do
  local text, index = first(3)
  assert(text == "37" and index == 7 and changed(6) == 7)
end
