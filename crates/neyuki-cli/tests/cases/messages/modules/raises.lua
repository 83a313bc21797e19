-- Asserts that f(...) raises exactly `expected`, after any position that Lua puts in front.
return function(expected, f, ...)
    local ok, message = pcall(f, ...)
    assert(not ok, "nothing was raised in the place of: " .. expected)
    message = message:gsub("^[%w.]+:%d+: ", "")
    assert(message == expected, ("expected %q, got %q"):format(expected, message))
end
