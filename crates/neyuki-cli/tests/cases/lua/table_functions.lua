-- The list functions honour metamethods, which may yield.
local expect = require "modules.expect"

local items = { 3, 1, 2 }
local function pause(value) coroutine.yield() return value end
local proxy = setmetatable({}, {
  __index = function(_, i) return pause(items[i]) end,
  __newindex = function(_, i, value) items[i] = pause(value) end,
  __len = function() return pause(#items) end,
})
local edit = coroutine.wrap(function()
  table.insert(proxy, 2, 9)
  table.insert(proxy, 0)
  expect.values("3 9 1 2 0", table.unpack(proxy))
  assert(table.remove(proxy, 1) == 3)
  table.sort(proxy, function(a, b) return pause(a > b) end)
  assert(table.concat(proxy, "-") == "9-2-1-0")
  assert(table.move(proxy, 1, 3, 2) == proxy)
  return table.concat(items)
end)
local result
repeat result = edit() until result
assert(result == "9921")

local Ranked = { __lt = function(a, b) return a.rank < b.rank end }
local ranked = {}
for i = 1, 100 do ranked[i] = setmetatable({ rank = i % 3, id = i }, Ranked) end
table.sort(ranked)
expect.values("3 6 1 98", ranked[1].id, ranked[2].id, ranked[34].id, ranked[100].id)

local mixed = { 0.0, 2, -0.0, 1.5, 0, -1 }
table.sort(mixed)
expect.values("-1 0.0 -0.0 0 1.5 2", table.unpack(mixed))
expect.values("1 nil 3 4", table.unpack(table.move({ 1, nil, 3 }, 1, 3, 1, { 9, 9, 9, 4 }), 1, 4))

local function of_length(length) return setmetatable({}, { __len = function() return length end }) end
expect.error("object length is not an integer", table.insert, of_length("many"), 1)
expect.error("bad argument #1 to 'table.sort' (array too big)", table.sort, of_length(1 << 40))
expect.error("bad argument #2 to 'table.insert' (position out of bounds)", table.insert, {}, 2, 1)
expect.error("wrong number of arguments to 'insert'", table.insert, {}, 1, 2, 3)
expect.error("bad argument #3 to 'table.move' (too many elements to move)", table.move, {}, 0, math.maxinteger, 1)
expect.error("bad argument #4 to 'table.move' (destination wrap around)", table.move, {}, 1, 2, math.maxinteger)
expect.error("too many results to unpack", table.unpack, {}, 1, 1 << 30)
expect.error("invalid value (table) at index 2 in table for 'concat'", table.concat, { 1, {} })
expect.error("invalid order function for sorting", table.sort, { 1, 2, 3, 4 }, function() return true end)
expect.error("attempt to compare two table values", function() table.sort({ {}, {} }) end)
