-- A written list keeps its nils, and all the results of the call or `...` that ends it.
local function pack(...) return select("#", ...), { ... } end
local function several() return "a", nil, "c", nil end

for _, length in ipairs({ 199, 200, 201, 70000, 250000 }) do
  local items = "nil, " .. ("7, "):rep(length - 2) .. "nil, "
  for _, form in ipairs({
    "local pack, f = ... local n, t = pack(ITEMS f()) return n, t",
    "local pack, f = ... return pack(ITEMS f())",
    "local pack, f = ... return pack((function(...) return ITEMS ... end)(f()))",
    "local pack, f = ... return pack((function() local _ <close> = nil return ITEMS f() end)())",
  }) do
    local run = assert(load((form:gsub("ITEMS", items))))
    local count, values = run(pack, several)
    assert(count == length + 4 and values[1] == nil and values[length - 1] == 7)
    assert(values[length] == nil and values[length + 1] == "a" and values[length + 3] == "c")
    assert(load(string.dump(run))(pack, function() end) == length)
  end
end
