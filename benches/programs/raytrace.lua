-- Metamethod arithmetic: a recursive ray tracer whose vectors and colours are
-- small immutable tables with overloaded operators.
local n = tonumber((...)) or 240
local sqrt, floor, max, min = math.sqrt, math.floor, math.max, math.min

local Vec = {}
Vec.__index = Vec

local function vec(x, y, z) return setmetatable({ x = x, y = y, z = z }, Vec) end

function Vec.__add(a, b) return vec(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vec.__sub(a, b) return vec(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vec.__unm(a) return vec(-a.x, -a.y, -a.z) end
function Vec.__div(a, k) return vec(a.x / k, a.y / k, a.z / k) end
function Vec.__eq(a, b) return a.x == b.x and a.y == b.y and a.z == b.z end
function Vec.__mul(a, b)
    if type(a) == "number" then return vec(a * b.x, a * b.y, a * b.z) end
    if type(b) == "number" then return vec(a.x * b, a.y * b, a.z * b) end
    return vec(a.x * b.x, a.y * b.y, a.z * b.z)
end
function Vec:dot(other) return self.x * other.x + self.y * other.y + self.z * other.z end
function Vec:length() return sqrt(self:dot(self)) end
function Vec:unit() return self / self:length() end
function Vec:cross(o)
    return vec(self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
end

local BLACK, WHITE = vec(0.0, 0.0, 0.0), vec(1.0, 1.0, 1.0)
local EPSILON = 0.0001

local Sphere = {}
Sphere.__index = Sphere

function Sphere.new(centre, radius, colour, shine)
    return setmetatable({ centre = centre, radius = radius, colour = colour, shine = shine }, Sphere)
end

function Sphere:distance(origin, direction)
    local offset = self.centre - origin
    local along = offset:dot(direction)
    local gap = self.radius * self.radius - (offset:dot(offset) - along * along)
    if gap < 0 then return nil end
    local t = along - sqrt(gap)
    return t > EPSILON and t or nil
end

function Sphere:normalAt(point) return (point - self.centre) / self.radius end
function Sphere:colourAt() return self.colour end

local Floor = {}
Floor.__index = Floor

function Floor.new(normal, shine) return setmetatable({ normal = normal, shine = shine }, Floor) end

function Floor:distance(origin, direction)
    local slope = self.normal:dot(direction)
    if slope > -EPSILON then return nil end
    local t = -self.normal:dot(origin) / slope
    return t > EPSILON and t or nil
end

function Floor:normalAt() return self.normal end

function Floor:colourAt(point)
    if (floor(point.x) + floor(point.z)) % 2 == 0 then return WHITE * 0.9 end
    return vec(0.15, 0.2, 0.25)
end

local shapes = {
    Floor.new(vec(0.0, 1.0, 0.0), 0.25),
    Sphere.new(vec(0.0, 1.0, 0.0), 1.0, vec(0.9, 0.2, 0.2), 0.5),
    Sphere.new(vec(-2.1, 0.7, 0.6), 0.7, vec(0.2, 0.8, 0.3), 0.3),
    Sphere.new(vec(1.9, 0.6, -0.8), 0.6, vec(0.2, 0.3, 0.9), 0.0),
    Sphere.new(vec(1.6, 1.4, 2.8), 1.4, vec(0.8, 0.8, 0.8), 0.8),
    Sphere.new(vec(-0.9, 0.3, -1.7), 0.3, vec(0.9, 0.8, 0.1), 0.1),
}

local lights = {
    { position = vec(-5.0, 6.0, -4.0), colour = vec(0.7, 0.65, 0.6) },
    { position = vec(4.0, 5.0, -3.0), colour = vec(0.3, 0.35, 0.45) },
}

local rays = 0

local function nearest(origin, direction)
    rays = rays + 1
    local best, bestDistance = nil, math.huge
    for _, shape in ipairs(shapes) do
        local t = shape:distance(origin, direction)
        if t and t < bestDistance then best, bestDistance = shape, t end
    end
    return best, bestDistance
end

local function reflect(direction, normal) return direction - 2.0 * direction:dot(normal) * normal end

local function lighting(light, point, normal, view)
    local toLight = light.position - point
    local range = toLight:length()
    local direction = toLight / range
    local facing = normal:dot(direction)
    if facing <= 0 then return BLACK end
    local _, blockedAt = nearest(point, direction)
    if blockedAt < range then return BLACK end
    local glint = max(0.0, reflect(-direction, normal):dot(-view))
    for _ = 1, 4 do glint = glint * glint end
    return light.colour * (facing + glint)
end

local function trace(origin, direction, depth)
    local shape, distance = nearest(origin, direction)
    if not shape then
        local height = max(0.0, direction.y)
        return (1.0 - height) * vec(0.7, 0.8, 0.9) + height * vec(0.2, 0.4, 0.8)
    end
    local point = origin + direction * distance
    local normal = shape:normalAt(point)
    local glow = WHITE * 0.08
    for _, light in ipairs(lights) do
        local share = lighting(light, point, normal, direction)
        if share ~= BLACK then glow = glow + share end
    end
    local colour = shape:colourAt(point) * glow
    if depth > 0 and shape.shine > 0 then
        local mirrored = trace(point, reflect(direction, normal), depth - 1)
        colour = colour * (1.0 - shape.shine) + mirrored * shape.shine
    end
    return colour
end

local eye = vec(0.3, 2.2, -6.0)
local forward = (vec(0.0, 0.8, 0.0) - eye):unit()
local right = vec(0.0, 1.0, 0.0):cross(forward):unit()
local up = forward:cross(right)

local function level(channel) return floor(min(1.0, channel) * 255) end

local red, green, blue = 0, 0, 0
for row = 1, n do
    for column = 1, n do
        local direction = (forward + right * (column / n - 0.5) + up * (0.5 - row / n)):unit()
        local colour = trace(eye, direction, 3)
        red = red + level(colour.x)
        green = green + level(colour.y)
        blue = blue + level(colour.z)
    end
end
print(string.format("rays %d red %d green %d blue %d", rays, red, green, blue))
