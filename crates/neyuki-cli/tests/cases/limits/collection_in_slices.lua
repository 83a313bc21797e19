-- A big table is scanned a part at a time, while its values move towards the part that is done.
local queue, keyed, count = {}, {}, 30000
for i = 1, count do
    queue[i], keyed[-i] = { i }, { i }
end
for round = 1, 60 do
    collectgarbage("step")
    table.move(queue, 201, #queue, 1)
    for i = 1, 200 do
        queue[#queue], keyed[-((round - 1) * 200 + i)] = nil, nil
        keyed[-count - (round - 1) * 200 - i] = { count + (round - 1) * 200 + i }
    end
end
for i, item in ipairs(queue) do
    assert(item[1] == i + 12000)
end
for key, item in pairs(keyed) do
    assert(item[1] == -key)
end

-- Dead strings leave their set a part at a time, while the same texts are made again.
local names = {}
for i = 1, 150000 do
    names[i] = "name" .. i
end
collectgarbage()
collectgarbage("step")
names = {}
repeat
until collectgarbage("step")
for i = 1, 150000 do
    names["name" .. i] = i
    if i % 10000 == 0 then
        collectgarbage("step")
    end
end
collectgarbage()
for name, i in pairs(names) do
    assert(name == "name" .. i)
end
