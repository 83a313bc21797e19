-- find, match, gmatch and gsub.
local expect = require "modules.expect"

expect.values("3 4 b 5", ("a ab"):find("a(b)()"))
expect.values("2 2", ("a.b"):find(".", 1, 1))
expect.values("4 3", ("abc"):find("", 4))
expect.values("nil nil", ("abc"):find("", 5), ("abc"):match("^b"))
expect.values("1 2", ("a)"):find("a)"))
expect.values("b", ("abc"):match("^.", -2))

local function all(...)
  local found = {}
  for match in string.gmatch(...) do found[#found + 1] = "<" .. match .. ">" end
  return table.concat(found)
end
expect.values("<ab><><c> <^b> <c> ", all("ab  c", "%a*"), all("a^b", "^."), all("abc", ".", -1),
  all("abc", "", 5))

expect.values("-a-c- 3", ("abc"):gsub("b*", "-"))
expect.values("xaa 1", ("aaa"):gsub("^a", "x"))
expect.values("1a%2b%c 2", ("abc"):gsub("().", "%1%0%%", 2))
expect.values("aa 1", ("a"):gsub(".", "%1%0"))
expect.values("1.0bc 3", ("abc"):gsub(".", { a = 1.0, b = false }))
expect.values("AB 2", ("ab"):gsub(".", setmetatable({}, { __index = function(_, key) return key:upper() end })))
expect.values("1=a b=2 2", ("a=1 b=2"):gsub("(.)=(.)", function(k, v) return k == "a" and v .. "=" .. k end))
expect.values("a7 1", ("ab"):gsub("b", 7))
expect.values("x-x x-x 2", ("a b"):gsub("%a", function() return (("1-2"):gsub("%d", "x")) end))

for pattern, message in pairs {
  ["a%"] = "malformed pattern (ends with '%')",
  ["[a"] = "malformed pattern (missing ']')",
  ["%b("] = "malformed pattern (missing arguments to '%b')",
  ["%fa"] = "missing '[' after '%f' in pattern",
  ["a)"] = "invalid pattern capture",
  ["(a"] = "unfinished capture",
  ["(a)%2"] = "invalid capture index %2",
  [("()"):rep(33)] = "too many captures",
  [("a?"):rep(300)] = "pattern too complex",
} do
  expect.error(message, string.match, ("a"):rep(300), pattern)
end
expect.error("invalid capture index %2", string.gsub, "a", "(a)", "%2")
expect.error("invalid use of '%' in replacement string", string.gsub, "a", "a", "%")
expect.error("invalid replacement value (a boolean)", string.gsub, "a", "a", { a = true })
expect.error("bad argument #3 to 'string.gsub' (string/function/table expected, got no value)",
  string.gsub, "a", "a")

-- A repetition that takes nothing leaves no choice open, so any number of them may match.
for _, item in ipairs({ "b?", "b*", "b-" }) do
  assert(("ab"):match(item:rep(1000) .. "[ab]b") == "ab")
end
