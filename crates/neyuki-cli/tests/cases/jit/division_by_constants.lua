-- Native code multiplies by a reciprocal where the interpreter divides.
local dividends = { 0, 1, -1, math.maxinteger, math.maxinteger - 1, math.mininteger }
for shift = 1, 62 do
    table.move({ (1 << shift) - 1, 1 << shift, -(1 << shift) - 1 }, 1, 3, #dividends + 1, dividends)
end
for _, divisor in ipairs({ 1, 2, 3, 7, 10, 641, 1000003, (1 << 31) - 1, (1 << 48) + 1, math.maxinteger }) do
    local divide = load(("local n = ... return n // %d, n %% %d"):format(divisor, divisor))
    for _ = 1, 200 do
        for _, dividend in ipairs(dividends) do
            local quotient, remainder = divide(dividend)
            assert(remainder >= 0 and remainder < divisor)
            assert(quotient * divisor + remainder == dividend)
        end
    end
end

for _, case in ipairs({ { 5.5, 2 }, { 0.3, 0.1 }, { 1e15 + 0.5, 0.7 }, { 1e300, 3.0 }, { 2 ^ 53, 2147483647.0 } }) do
    assert(case[1] % case[2] == math.fmod(case[1], case[2]))
end
assert(0.3 % 0.1 == 0.09999999999999998)
