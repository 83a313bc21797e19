-- Every guard has a way out that must allocate all the tables so far.
local nest = load("local counter, list = ... " .. ("list = { list } counter.n = counter.n + 1 "):rep(500) .. "return list")
for _ = 1, 20 do
  local counter, depth = { n = 0 }, 0
  local list = nest(counter)
  while list do list, depth = list[1], depth + 1 end
  assert(depth == 500 and counter.n == 500)
end
