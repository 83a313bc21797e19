-- No instruction leaves anything on the native stack.
local count, word = 0, "word"
for step = 0.5, 500000 do
    if step < 1e9 and word < "z" and word.len then count = count + 1 end
end
assert(count == 500000)
