-- Class-style objects: a widget tree with four levels of inheritance, calls to
-- the superclass and polymorphic measure, arrange and hit-test passes.
local n = tonumber((...)) or 580
local max, floor = math.max, math.floor

local seed = 77
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local function class(parent)
    local c = setmetatable({}, parent)
    c.__index = c
    return c
end

local function new(c, ...)
    local object = setmetatable({}, c)
    object:init(...)
    return object
end

local Widget = class(nil)
function Widget:init()
    self.x, self.y, self.width, self.height = 0, 0, 0, 0
end
function Widget:padding() return 1 end
function Widget:measure()
    local w, h = self:contentSize()
    local pad = self:padding() * 2
    self.width, self.height = w + pad, h + pad
    return self.width, self.height
end
function Widget:arrange(x, y) self.x, self.y = x, y end
function Widget:contains(x, y)
    return x >= self.x and y >= self.y and x < self.x + self.width and y < self.y + self.height
end
function Widget:pick(x, y)
    if self:contains(x, y) then return self end
    return nil
end
function Widget:click() return 0 end
function Widget:ink() return self.width + self.height end

local Icon = class(Widget)
function Icon:init(size)
    Widget.init(self)
    self.size = size
end
function Icon:contentSize() return self.size, self.size end

local Label = class(Widget)
function Label:init(text)
    Widget.init(self)
    self.text = text
end
function Label:contentSize() return #self.text * 6, 12 end
function Label:ink() return Widget.ink(self) + #self.text end

local Button = class(Label)
function Button:init(text)
    Label.init(self, text)
    self.clicks = 0
end
function Button:padding() return 3 + self.clicks % 3 end
function Button:click()
    self.clicks = self.clicks + 1
    return 1
end

local Toggle = class(Button)
function Toggle:contentSize()
    local w, h = Label.contentSize(self)
    return w + (self.checked and 16 or 10), h
end
function Toggle:click()
    self.checked = not self.checked
    return Button.click(self) + 1
end

local Container = class(Widget)
function Container:init()
    Widget.init(self)
    self.children = {}
end
function Container:add(child) table.insert(self.children, child) end
function Container:contentSize()
    local w, h = 0, 0
    for _, child in ipairs(self.children) do
        w, h = self:combine(w, h, child:measure())
    end
    return w, h
end
function Container:arrange(x, y)
    Widget.arrange(self, x, y)
    local cx, cy = x + self:padding(), y + self:padding()
    for _, child in ipairs(self.children) do
        child:arrange(cx, cy)
        cx, cy = self:advance(cx, cy, child)
    end
end
function Container:pick(x, y)
    if not self:contains(x, y) then return nil end
    for _, child in ipairs(self.children) do
        local found = child:pick(x, y)
        if found then return found end
    end
    return self
end
function Container:ink()
    local total = 0
    for _, child in ipairs(self.children) do total = total + child:ink() end
    return total
end

local Row = class(Container)
function Row:combine(w, h, cw, ch) return w + cw, max(h, ch) end
function Row:advance(x, y, child) return x + child.width, y end

local Column = class(Container)
function Column:combine(w, h, cw, ch) return max(w, cw), h + ch end
function Column:advance(x, y, child) return x, y + child.height end

local Panel = class(Column)
function Panel:padding() return 5 end
function Panel:ink() return Column.ink(self) + floor(self.width / 4) end

local captions = { "Open", "Save as", "Close", "Preferences", "Undo", "Find next", "OK" }
local leaves, boxes = { Label, Button, Toggle }, { Row, Row, Column, Panel }

local function build(depth)
    if depth == 0 then
        if random(5) == 1 then return new(Icon, 8 * random(3)) end
        local leaf = leaves[random(#leaves)]
        return new(leaf, captions[random(#captions)])
    end
    local box = new(boxes[random(#boxes)])
    for _ = 1, 2 + random(4) do box:add(build(depth - 1)) end
    return box
end

local root
local digest, clicks = 0, 0
for frame = 1, n do
    if frame % 25 == 1 then root = build(5) end
    local width, height = root:measure()
    root:arrange(0, 0)
    for _ = 1, 300 do
        local x = random(width) - 1
        clicks = clicks + root:pick(x, random(height) - 1):click()
    end
    digest = (digest * 31 + root:ink() + width * height) % 1000000007
end
print(string.format("layout %d clicks %d", digest, clicks))
