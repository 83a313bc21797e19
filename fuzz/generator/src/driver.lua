-- What generated programs may call, and `run`, which runs one. It is valid in both dialects.

-- The sign of NaN is open, so NaN must not become text that a program goes on to use.
_G.comparable = function(number)
    return number == number and number or 0
end

_G.pause = function(value)
    if coroutine.isyieldable() then
        coroutine.yield(value)
    end
    return value
end

_G.dump = function(t)
    print(t[0], t[1], t[2], t[3], t[4], t[5], t.x, t.y, t.z)
end

-- Writes to other variables could keep a program from ending.
local writable = { num = true, any = true, int = true, ind = true }

-- The index and the slot of the last writable local among the first `count` of a level.
local function find_local(level, count)
    local found_index, found_slot, slot = nil, nil, 0
    for index = 1, count do
        local name = debug.getlocal(level + 1, index)
        if name and name:sub(1, 1) ~= "(" then
            slot = slot + 1
            if writable[name:sub(1, 3)] then
                found_index, found_slot = index, slot
            end
        end
    end
    return found_index, found_slot, slot
end

_G.write_local = function(level, count, value)
    local index = find_local(level + 1, count)
    if index then
        debug.setlocal(level + 1, index, value)
    end
    return value
end

_G.write_slot = function(level, count, value)
    local _, slot = find_local(level + 1, count)
    if slot then
        setstack(level + 1, slot, value)
    end
    return value
end

-- Replaces the number that the caller has computed and is about to use.
_G.write_operand = function(value)
    local _, _, named = find_local(2, 60)
    local last = #getstack(2)
    if last > named and type(getstack(2, last)) == "number" then
        setstack(2, last, value)
    end
    return value
end

_G.write_upvalue = function(f, index, value)
    local name = debug.getupvalue(f, index)
    if name and writable[name:sub(1, 3)] then
        debug.setupvalue(f, index, value)
    end
    return value
end

_G.write_constant = function(f, old, new)
    if debug.getinfo(f).short_src == "program" then
        local constants = getconstants(f)
        for index = 1, 40 do
            if constants[index] == old then
                setconstant(f, index, new)
            end
        end
    end
end

local function run(number, source)
    -- Warnings are not buffered, so the last one names the program that crashed or hung.
    warn("@on")
    warn("running " .. number)
    local program = assert(load(source, "=program"))
    print("\n=== program")
    -- A hook may raise up to the moment when it is removed.
    print(pcall(function()
        print(pcall(program))
        debug.sethook()
    end))
    debug.sethook()
end
