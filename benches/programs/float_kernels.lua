-- Float arithmetic on record fields (gravity), nested arrays (matrix product)
-- and locals (escape-time fractal).
local n = tonumber((...)) or 47
local sqrt, floor = math.sqrt, math.floor

local function makeBodies(count)
    local bodies = { { x = 0.0, y = 0.0, z = 0.0, vx = 0.0, vy = 0.0, vz = 0.0, mass = 100.0 } }
    for i = 2, count do
        local radius = (i % 2 == 0 and 3.0 or -3.0) * i
        bodies[i] = {
            x = radius, y = 0.0, z = 0.1 * i,
            vx = 0.0, vy = radius * sqrt(100.0 / math.abs(radius * radius * radius)), vz = 0.0,
            mass = 0.01 * i,
        }
    end
    return bodies
end

local function orbit(bodies, dt)
    for i = 1, #bodies do
        local a = bodies[i]
        for j = i + 1, #bodies do
            local b = bodies[j]
            local dx, dy, dz = b.x - a.x, b.y - a.y, b.z - a.z
            local d2 = dx * dx + dy * dy + dz * dz + 0.01
            local pull = dt / (d2 * sqrt(d2))
            local onA, onB = pull * b.mass, pull * a.mass
            a.vx, a.vy, a.vz = a.vx + dx * onA, a.vy + dy * onA, a.vz + dz * onA
            b.vx, b.vy, b.vz = b.vx - dx * onB, b.vy - dy * onB, b.vz - dz * onB
        end
    end
    for _, body in ipairs(bodies) do
        body.x = body.x + body.vx * dt
        body.y = body.y + body.vy * dt
        body.z = body.z + body.vz * dt
    end
end

local function makeMatrix(size, phase)
    local rows = {}
    for i = 1, size do
        local row = {}
        for j = 1, size do row[j] = ((i * 7 + j * 3 + phase) % 11 - 4.5) / size end
        rows[i] = row
    end
    return rows
end

local function multiply(a, b)
    local product = {}
    for i = 1, #a do
        local left, row = a[i], {}
        for j = 1, #b[1] do
            local sum = 0.0
            for k = 1, #b do sum = sum + left[k] * b[k][j] end
            row[j] = sum
        end
        product[i] = row
    end
    return product
end

local function escapeSteps(cr, ci, limit)
    local zr, zi = 0.0, 0.0
    for step = 1, limit do
        zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
        if zr * zr + zi * zi > 4.0 then return step end
    end
    return limit
end

local system = makeBodies(8)
local trace, steps = 0.0, 0
for round = 1, n do
    for _ = 1, 1200 do orbit(system, 0.005) end
    local product = multiply(makeMatrix(70, round), makeMatrix(70, round * 2))
    for i = 1, #product do trace = trace + product[i][i] end
    for py = 0, 79 do
        for px = 0, 99 do
            steps = steps + escapeSteps(px / 40 - 2.0 + round / 1000, py / 35 - 1.15, 100)
        end
    end
end
local spread = 0.0
for _, body in ipairs(system) do
    spread = spread + sqrt(body.x * body.x + body.y * body.y + body.z * body.z)
end
print(string.format("orbit %d trace %d fractal %d", floor(spread * 1000), floor(trace * 1000 + 0.5), steps))
