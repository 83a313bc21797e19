-- A native that looks at the fuel as it works must leave its garbage to be collected.
local pieces = { ("a"):rep(100000), ("b"):rep(100000) }
local file = io.tmpfile()
file:write(pieces[1], pieces[2])

for _, work in ipairs({
  function() return file:seek("set") and file:read("a") end,
  function() return table.concat(pieces) end,
}) do
  for _ = 1, 500 do
    assert(#work() == 200000)
    assert(collectgarbage("count") < 50000)
  end
end
