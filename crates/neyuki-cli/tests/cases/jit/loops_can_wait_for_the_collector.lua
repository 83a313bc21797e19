local kept
local function wait_for_finalizer()
  local is_done = false
  setmetatable({}, { __gc = function() is_done = true end })
  for _ = 1, 1000000000 do
    kept = {}
    if is_done then break end
  end
  return is_done
end
for _ = 1, 40 do assert(wait_for_finalizer()) end

-- Native code never allocates this garbage.
local function wait_for_weak_value()
  local weak, rounds = setmetatable({ {} }, { __mode = "v" }), 0
  while weak[1] and rounds < 2e9 do
    local _ = {}
    rounds = rounds + 1
  end
  return weak[1] == nil
end
assert(wait_for_weak_value() and wait_for_weak_value() and kept)
