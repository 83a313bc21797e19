-- A hot callback is called straight from its native's loop, and may still do anything.
local function scrambled(count)
  local items = {}
  for index = 1, count do items[index] = index * 7919 % count end
  return items
end
local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end

local function sort_with(surprise)
  local items, asked = scrambled(5003), 0
  table.sort(items, function(a, b)
    asked = asked + 1
    if asked % 9001 == 0 then surprise() end
    return a < b, "ignored"
  end)
  for index, item in ipairs(items) do assert(item == index - 1) end
  return true
end

for _ = 1, 4 do
  assert(sort_with(collectgarbage))
  assert(coroutine.wrap(sort_with)(function() depth(20000) end))
  assert(select(2, pcall(sort_with, function() error("surprise", 0) end)) == "surprise")
  local resume = coroutine.wrap(function() return sort_with(coroutine.yield) end)
  while not resume() do end
  sort_with(function() assert(debug.getinfo(3, "f").func == table.sort) end)
end

local text = ("abcde "):rep(20000)
assert(text:gsub("(.)(.)(.)(.)(.) ", function(a, b, c, d, e) return e .. d .. c .. b .. a end)
  == ("edcba"):rep(20000))
assert(text:gsub("%a+", function() end) == text)
assert(text:gsub("%a+", function(word) return (word:gsub(".", function(c) return c:upper() end)) end)
  == text:upper())
