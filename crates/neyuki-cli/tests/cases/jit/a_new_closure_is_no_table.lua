local metatable = {}
local function tag(object) return (setmetatable(object, metatable)) end
local function tags_closure() return (pcall(tag, function() end)) end
for _ = 1, 200000 do
  assert(getmetatable(tag({})) == metatable and not tags_closure())
end
