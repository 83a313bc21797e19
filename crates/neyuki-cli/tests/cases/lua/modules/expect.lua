-- Assertions shared by the cases.
local expect = {}

-- `f(...)` raises exactly `message`.
function expect.error(message, f, ...)
  local ok, raised = pcall(f, ...)
  assert(not ok, "no error, expected: " .. message)
  assert(raised == message, raised)
end

-- The values, converted to text and joined by spaces, are `text`.
function expect.values(text, ...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = tostring(values[i]) end
  local joined = table.concat(values, " ")
  assert(joined == text, joined .. " is not " .. text)
end

return expect
