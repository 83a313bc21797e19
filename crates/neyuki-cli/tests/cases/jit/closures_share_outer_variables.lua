local factor = 2
local function scaler(offset) return function(n) return n * factor + offset end end
local function total(scale)
  local sum = 0
  for n = 1, 4 do sum = sum + scale(n) end
  return sum
end
local scales = { scaler(0), scaler(1) }
for round = 1, 100000 do assert(total(scales[round % 2 + 1]) == 20 + round % 2 * 4) end
factor = 3
assert(total(scales[1]) == 30)
local other = 10
debug.upvaluejoin(scales[2], 1, function() return other end, 1)
assert(total(scales[2]) == 104 and total(scales[1]) == 30)

-- Classes that are made again and again share their operators' code, but not their metatables.
local function class(bonus)
  local metatable = {}
  function metatable.__add(a, b) return setmetatable({ n = a.n + b.n + bonus }, metatable) end
  return setmetatable({ n = 1 }, metatable)
end
local function triple(value) return (value + value + value).n end
for round = 1, 100000 do assert(triple(class(round)) == 3 + 2 * round) end
assert(triple(setmetatable({}, { __add = function(a) return setmetatable({ n = 7 }, getmetatable(a)) end })) == 7)
