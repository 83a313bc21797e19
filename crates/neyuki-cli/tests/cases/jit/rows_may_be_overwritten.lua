-- A row stays known across a store of a number, unless the number replaces the row itself.
local function fill(matrix, target, count)
  local total = 0
  for index = 1, count do
    total = total + matrix[3][1]
    target[index] = index
  end
  return total
end
local plain, row = { {}, {}, { 1 } }, { 0, 0, 0, 0, 0 }
for _ = 1, 100000 do assert(fill(plain, row, 5) == 5) end
local own = { 0, 0, { 1 }, 0, 0 }
local is_ok, message = pcall(fill, own, own, 5)
assert(not is_ok and message:find("attempt to index a number value"))
assert(own[3] == 3 and own[4] == 0)

-- A hole asks the metatable, even where the item is only ever added to.
local function add(list, index) return list[index] + 1 end
local list = { 1, 2, 3 }
for round = 1, 300000 do assert(add(list, round % 3 + 1) == round % 3 + 2) end
list[2] = nil
assert(add(setmetatable(list, { __index = function() return 9 end }), 2) == 10)
