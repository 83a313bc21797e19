local function complaint(step)
    return select(2, pcall(function()
        for _ = 1, {}, step do
        end
    end))
end
assert(complaint(0):find("'for' step is zero", 1, true))
assert(complaint(0.0):find("bad 'for' limit", 1, true))
