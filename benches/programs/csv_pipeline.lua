-- CSV and functional pipelines: a sales file with quoted fields is read into records,
-- passed through lazy map, filter and group stages, and written out as a report.
local n = tonumber((...)) or 12

local seed = 1729
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local function quote(field)
    field = tostring(field)
    if field:find('[,"]') then return '"' .. field:gsub('"', '""') .. '"' end
    return field
end

local function formatRow(...)
    local fields = { ... }
    for i, field in ipairs(fields) do fields[i] = quote(field) end
    return table.concat(fields, ",")
end

local function parseRow(line)
    local fields, position = {}, 1
    while position <= #line + 1 do
        local stop
        if line:sub(position, position) == '"' then
            stop = position
            repeat stop = line:find('"', stop + 1, true) + 1 until line:sub(stop, stop) ~= '"'
            fields[#fields + 1] = line:sub(position + 1, stop - 2):gsub('""', '"')
        else
            stop = line:find(",", position, true) or #line + 1
            fields[#fields + 1] = line:sub(position, stop - 1)
        end
        position = stop + 1
    end
    return fields
end

local Stream = {}
Stream.__index = Stream

local function stream(pull) return setmetatable({ pull = pull }, Stream) end

local function each(list)
    local index = 0
    return stream(function()
        index = index + 1
        return list[index]
    end)
end

function Stream:map(transform)
    return stream(function()
        local item = self.pull()
        if item ~= nil then return transform(item) end
        return nil
    end)
end

function Stream:filter(keep)
    return stream(function()
        for item in self.pull do
            if keep(item) then return item end
        end
        return nil
    end)
end

function Stream:reduce(combine, result)
    for item in self.pull do result = combine(result, item) end
    return result
end

function Stream:collect()
    return self:reduce(function(list, item)
        list[#list + 1] = item
        return list
    end, {})
end

function Stream:groupBy(keyOf)
    local groups, byKey = {}, {}
    for item in self.pull do
        local key = keyOf(item)
        if not byKey[key] then
            byKey[key] = { key = key }
            table.insert(groups, byKey[key])
        end
        table.insert(byKey[key], item)
    end
    return each(groups)
end

local function pipe(first, ...)
    if select("#", ...) == 0 then return first end
    local rest = pipe(...)
    return function(...) return rest(first(...)) end
end

local function partial(f, bound) return function(...) return f(bound, ...) end end
local function field(name) return function(row) return row[name] end end
local function add(a, b) return a + b end

local function zip(header, fields)
    local row = {}
    for i, name in ipairs(header) do row[name] = fields[i] end
    return row
end

local function convert(row)
    row.units, row.price = tonumber(row.units), tonumber(row.price)
    row.month = row.date:sub(1, 7)
    row.revenue = math.floor(row.units * row.price * 100 + 0.5)
    return row
end

local function summarize(group)
    local revenue = each(group):map(field("revenue")):reduce(add, 0)
    local largest = each(group):map(field("units")):reduce(math.max, 0)
    return { key = group.key, orders = #group, revenue = revenue, largest = largest }
end

local function report(csv)
    local lines = stream(csv:gmatch("[^\n]+"))
    local header = parseRow(lines.pull())
    local sales = lines:map(pipe(parseRow, partial(zip, header), convert))
    local kept = sales:filter(function(row) return row.status ~= "refunded" end)
    local totals = kept:groupBy(function(row) return row.region .. " " .. row.month end):map(summarize):collect()
    table.sort(totals, function(a, b)
        if a.revenue ~= b.revenue then return a.revenue > b.revenue end
        return a.key < b.key
    end)
    local rows = each(totals):map(function(total)
        return formatRow(total.key, total.orders, string.format("%.2f", total.revenue / 100), total.largest)
    end)
    return table.concat(rows:collect(), "\n")
end

local regions = { "North", "South", "East, coastal", "West", "Central", "Islands" }
local products = { "Bolt", 'Pipe, 3/4"', "Hinge", "Paint (white)", "Saw", "Nails, 100" }
local statuses = { "paid", "paid", "paid", "pending", "refunded" }

local lines = { "order,date,region,product,units,price,status,comment" }
for order = 1, 10000 do
    local date = string.format("%d-%02d-%02d", 2020 + order % 3, random(12), order % 28 + 1)
    local price = string.format("%.2f", random(20000) / 100)
    local region = choose(regions)
    lines[order + 1] = formatRow(order, date, region, choose(products), order % 17 + 1, price, statuses[order % 5 + 1], "")
end
local csv = table.concat(lines, "\n")

local bytes, text = 0, ""
for _ = 1, n do
    text = report(csv)
    bytes = bytes + #text
end
print(string.format("bytes %d best %s", bytes, text:match("[^\n]+")))
