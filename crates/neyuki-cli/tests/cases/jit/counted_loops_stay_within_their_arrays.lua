-- Native code checks these bounds once for many iterations. The loops run off either end.
local function filled(count)
  local list = {}
  for index = 1, count do list[index] = index end
  return list
end
local function sum(list, first, last, step, shift)
  local total = 0
  if step > 0 then
    for index = first, last do total = total + (list[index + shift] or 0) + (list[index - 1] or 0) end
  else
    for index = first, last, -1 do total = total + (list[index - shift] or 0) + (list[index + 2] or 0) end
  end
  return total
end
local function expected(count, first, last, shift)
  local low, high = math.max(math.min(first, last) + shift, 1), math.min(math.max(first, last) + shift, count)
  return high < low and 0 or (low + high) * (high - low + 1) // 2
end

local long = filled(700)
for _ = 1, 400 do
  assert(sum(long, 2, 690, 1, 3) == expected(700, 2, 690, 3) + expected(700, 2, 690, -1))
  assert(sum(long, 690, 9, -1, 3) == expected(700, 690, 9, -3) + expected(700, 690, 9, 2))
end
for _, count in ipairs { 3, 4, 10, 255, 256, 257, 700 } do
  local list = filled(count)
  for shift = 0, 2 do
    assert(sum(list, 1, 3000, 1, shift) == expected(count, 1, 3000, shift) + expected(count, 1, 3000, -1))
    local from = count - 2
    assert(sum(list, from, -3000, -1, shift) == expected(count, from, -3000, -shift) + expected(count, from, -3000, 2))
  end
end
