-- An object that only a finished call referred to is finalized while its function still runs.
local is_finalized = false
local garbage = setmetatable({}, { __gc = function() is_finalized = true end })
local rounds = 0
repeat
  garbage, rounds = {}, rounds + 1
until is_finalized or rounds == 5000000
assert(is_finalized and garbage)
