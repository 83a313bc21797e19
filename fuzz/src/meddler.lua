-- Runs before a generated program, in either dialect. From then on, each call of a few common
-- functions writes any value to any slot, upvalue or constant of the frames below it.
local random, pcall, setstack, setupvalue, setconstant = math.random, pcall, setstack, setupvalue, setconstant
local getstack, setlocal, collectgarbage = getstack, debug.setlocal, collectgarbage
local values = { 0, -1, 0.5, 0 / 0, 2 ^ 63, 9007199254740993, "", "x", true, false, {}, pcall, coroutine.create(pcall) }

local function any_value()
    local is_found, found = pcall(getstack, random(3, 6), random(8))
    if is_found and random(2) == 1 then
        return found
    end
    return values[random(#values + 1)]
end

local writers = { setstack, setstack, setlocal, setupvalue, setconstant }

for _, name in ipairs({ "print", "dump", "pause", "comparable", "write_local", "write_operand" }) do
    local original = _G[name]
    _G[name] = function(...)
        if random(4) == 1 then
            pcall(writers[random(#writers)], random(3, 5), random(-1, 16), any_value())
        elseif random(16) == 1 then
            collectgarbage(random(2) == 1 and "step" or "collect")
        end
        return original(...)
    end
end
