-- Each level returns one value more than the last, so the overflow must come early, even on a stack
-- that an earlier recursion has made large.
local function dive() return 1 + dive() end
local function protect() return pcall(protect) end

for _ = 1, 3 do
  assert(not pcall(dive))
  local results = table.pack(protect())
  assert(results.n < 100000 and results[results.n]:find("stack overflow"), results.n)
end
