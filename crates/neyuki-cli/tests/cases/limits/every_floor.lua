-- Each size that must work does, and each that is past a limit gives an error, in both dialects.
local function list(count, format, separator)
  local items = {}
  for i = 1, count do items[i] = format:gsub("#", i) end
  return table.concat(items, separator)
end

local function nested(open, middle, close)
  return function(n) return open:rep(n) .. middle .. close:rep(n) end
end

local function returning(make)
  return function(n) return "return " .. make(n) end
end

local function chain(link)
  return function(n)
    return "local a, t = ..., {} t.f = t t.m = function() return t end return " .. link(n - 1)
  end
end

local function sum_of(n) return list(n, "v#", " + ") end

local function chain_of_tables(event, use)
  return function(n)
    return ("local last = { x = 1 } local t = last for _ = 1, %d do t = setmetatable({}, { %s = t }) end %s")
      :format(n, event, use)
  end
end

-- A source's maker, the size that works, its result, and a size that is refused with these words.
local rows = {
  { returning(nested("(", "1", ")")), 200, 1, 1000, "nest" },
  { returning(nested("- ", "1", "")), 200, 1, 1000, "nest" },
  { nested("do ", "return 1 ", "end "), 200, 1, 1000, "nest" },
  { chain(function(n) return "a" .. (" + a"):rep(n) end), 100000, 100000 },
  { chain(function(n) return "#(a" .. (" .. a"):rep(n) .. ")" end), 100000, 100000 },
  { chain(function(n) return ("t.g or "):rep(n) .. "a" end), 100000, 1 },
  { chain(function(n) return "t" .. (".f"):rep(n) .. " == t" end), 100000, true },
  { chain(function(n) return "t" .. (":m()"):rep(n) .. " == t" end), 100000, true },
  { function(n) return "local a = ... if " .. list(n, "a == -# then return 0", " elseif ") .. " end return a" end, 100000, 1 },
  { function(n) return list(n, "local v# = ...", " ") .. " return " .. sum_of(n) end, 2000, 2000, 20000, "too many local" },
  { function(n) return list(n, "local v# = ...", " ") .. " return (function() return " .. sum_of(n) .. " end)()" end, 1000, 1000 },
  { function(n) return "return select('#', table.unpack({}, 1, " .. n .. "))" end, 250000, 250000, 2000000, "too many results" },
  { chain_of_tables("__index", "return t.x"), 2000, 1, 3000, "__index" },
  { chain_of_tables("__newindex", "t.y = 2 return last.y"), 2000, 2, 3000, "__newindex" },
}

local function run(source, name)
  local chunk, problem = load(source, name)
  if not chunk then return false, problem end
  return pcall(chunk, 1)
end

for _, name in ipairs({ "row.lua", "row.nyk" }) do
  for index, row in ipairs(rows) do
    local make, floor, expected, excess, words = table.unpack(row)
    local _, result = run(make(floor), name)
    assert(result == expected, ("%s %d: %s"):format(name, index, result))
    if excess then
      local succeeded, message = run(make(excess), name)
      assert(not succeeded and message:find(words, 1, true), ("%s %d: %s"):format(name, index, message))
    end
  end
end
