-- The bounds of a constant that is too wide for a guard must not overflow in the translator.
local lowest <const> = -9223372036854775807 - 1

local function magnitudes(n)
  local known = (n & 0) + lowest
  return math.abs(lowest), math.abs(known), -known
end

for i = 1, 500 do
  local a, b, c = magnitudes(i)
  assert(a == lowest and b == lowest and c == lowest)
end
