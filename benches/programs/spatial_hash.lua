-- Spatial hashing: moving boxes are kept in the cells of a sparse grid, which finds
-- the pairs that collide and the bodies within a radius.
local n = tonumber((...)) or 120

local seed = 5150
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local Grid = {}
Grid.__index = Grid

function Grid.new(cellSize) return setmetatable({ cellSize = cellSize, rows = {}, spans = {} }, Grid) end

function Grid:span(x, y, width, height)
    local size = self.cellSize
    return math.floor(x / size), math.floor(y / size), math.floor((x + width) / size), math.floor((y + height) / size)
end

function Grid:cell(column, row)
    self.rows[row] = self.rows[row] or {}
    local cells = self.rows[row]
    cells[column] = cells[column] or {}
    return cells[column]
end

function Grid:mark(body, span, present)
    for row = span.top, span.bottom do
        for column = span.left, span.right do self:cell(column, row)[body] = present end
    end
end

function Grid:update(body)
    local left, top, right, bottom = self:span(body.x, body.y, body.width, body.height)
    local old = self.spans[body]
    if old then
        if old.left == left and old.top == top and old.right == right and old.bottom == bottom then return end
        self:mark(body, old, nil)
    end
    self.spans[body] = { left = left, top = top, right = right, bottom = bottom }
    self:mark(body, self.spans[body], true)
end

function Grid:visit(x, y, width, height, callback)
    local left, top, right, bottom = self:span(x, y, width, height)
    local seen = {}
    for row = top, bottom do
        local cells = self.rows[row]
        for column = left, right do
            local cell = cells and cells[column]
            if cell then
                for body, _ in pairs(cell) do
                    if not seen[body] then
                        seen[body] = true
                        callback(body)
                    end
                end
            end
        end
    end
end

local function overlaps(a, b)
    return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height and b.y < a.y + a.height
end

local extent = 800
local grid, bodies = Grid.new(48), {}
for id = 1, 2000 do
    local body = { id = id, width = 8 + id % 17, height = 8 + id % 11, contacts = 0 }
    body.x = random(extent * 2) - extent + 0.5
    body.y = random(extent * 2) - extent + 0.5
    body.dx = (random(81) - 41) / 8
    body.dy = (random(81) - 41) / 8
    bodies[id] = body
end

local function move(body)
    if body.contacts % 2 == 1 then body.dx, body.dy = -body.dy, body.dx end
    if math.abs(body.x + body.dx) > extent then body.dx = -body.dx end
    if math.abs(body.y + body.dy) > extent then body.dy = -body.dy end
    body.x, body.y, body.contacts = body.x + body.dx, body.y + body.dy, 0
end

local function countNear(centre, radius)
    local count = 0
    grid:visit(centre.x - radius, centre.y - radius, radius * 2, radius * 2, function(body)
        local dx, dy = body.x - centre.x, body.y - centre.y
        if math.sqrt(dx * dx + dy * dy) <= radius then count = count + 1 end
    end)
    return count
end

local collisions, sighted = 0, 0
for _ = 1, n do
    for _, body in ipairs(bodies) do
        move(body)
        grid:update(body)
    end
    for _, body in ipairs(bodies) do
        grid:visit(body.x, body.y, body.width, body.height, function(other)
            if other.id > body.id and overlaps(body, other) then
                body.contacts, other.contacts = body.contacts + 1, other.contacts + 1
                collisions = collisions + 1
            end
        end)
    end
    for i = 1, #bodies, 40 do sighted = sighted + countNear(bodies[i], 120) end
end
print(string.format("collisions %d sighted %d", collisions, sighted))
