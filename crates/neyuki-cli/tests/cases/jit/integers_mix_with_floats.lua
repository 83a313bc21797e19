local function dot(a, b) return a[1] * b[1] + a[2] * b[2] - a[3] * b[3] end
local floats, axis, wide = { 0.5, 1.5, 2.0 }, { 0, -1, 0 }, { 1 << 40, 0, 0 }
for _ = 1, 250000 do assert(dot(floats, floats) == -1.5) end
for _ = 1, 50000 do
  assert(dot(axis, floats) == -1.5 and dot(floats, axis) == -1.5)
  assert(math.type(dot(axis, axis)) == "integer" and 1 / dot(axis, { -1, 0, 1 }) == math.huge)
end
assert(dot(wide, { (1 << 20) + 1, 0, 0 }) == (1 << 60) + (1 << 40))

local function steps(first, last, step)
  local count, final = 0, nil
  for index = first, last do count, final = count + 1, index end
  for index = 1, last, step + 0.0 do count, final = count + 100, index end
  return count, final
end
for _ = 1, 100000 do
  local count, final = steps(1, 3.5, 1)
  assert(count == 303 and math.type(final) == "float" and final == 3)
end
assert(steps(1, -0.5, -1) == 200 and steps(0.5, 2, 2) == 102)
assert(not pcall(steps, 1, 2.5, 0))

local function curve(x) return math.sin(x) + math.sin(x) * math.cos(x) + math.log(x) + math.exp(x) end
local known = curve(2)
for _ = 1, 250000 do assert(curve(2) == known and curve(2.0) == known) end
assert(curve(0) == -math.huge and curve(-1) ~= curve(-1) and curve("2") == known)
