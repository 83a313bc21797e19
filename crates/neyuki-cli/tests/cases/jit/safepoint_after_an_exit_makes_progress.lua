-- Native code leaves at a loop's entry, where the interpreter then finds a safepoint due.
local function last_of(first, second)
    local last
    for index, value in ipairs({ first, first, second }) do
        if index > 4 then
            break
        end
        last = value
    end
    return last
end
for round = 1, 8 do
    assert(last_of(0.5, round) == round)
    assert(last_of(1 << 60, -round) == -round)
end
