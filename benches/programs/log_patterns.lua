-- Patterns: access-log lines are made with format, taken apart with match and
-- gmatch, and rewritten with gsub (string, table and function replacements).
local n = tonumber((...)) or 100

local seed = 31337
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local methods = { "GET", "GET", "GET", "POST", "PUT", "DELETE" }
local areas = { "users", "orders", "static/img", "search", "admin/reports" }
local terms = { "red%20shoes", "a%2Bb", "plain", "tea+pot", "50%25+off", "x%3Dy%26z" }
local statuses = { 200, 200, 200, 204, 301, 404, 500 }
local clients = { "Reader/4.2 (Desktop; x64)", "fetch/1.19 (batch (nightly))", "Pocket/11.0 (Phone)" }
local entities = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }

local function makeLine(tick)
    local address = string.format("10.%d.%d.%d", tick % 4, tick % 251, random(254))
    local stamp = string.format("%02d:%02d:%02d", tick % 24, tick * 7 % 60, tick * 13 % 60)
    local path = string.format("/%s/%d", choose(areas), tick * 17 % 5000)
    local query = string.format("q=%s&page=%d&token=%08x", choose(terms), tick % 9, tick * 40503 % 2147483647)
    local request = string.format('"%s %s?%s"', choose(methods), path, query)
    local outcome = string.format("%d %5d", choose(statuses), tick * 31 % 40000)
    return string.format("%s [%s] %s %s <%s>  ", address, stamp, request, outcome, choose(clients))
end

local function unescape(text)
    local spaced = text:gsub("%+", " ")
    return (spaced:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local totals = { bytes = 0, failures = 0, seconds = 0, params = 0, notes = 0, rewritten = 0 }
local routes = {}

local function analyse(line)
    local stamp, method, target, status, size, client =
    line:match('^[%d.]+ %[(.-)%] "(%u+) (%S+)" (%d+)%s+(%d+) <(.*)>')
    local hours, minutes, seconds = stamp:match("(%d+):(%d+):(%d+)")
    totals.seconds = totals.seconds + tonumber(hours) * 3600 + tonumber(minutes) * 60 + tonumber(seconds)
    totals.bytes = totals.bytes + tonumber(size)
    if status:find("^[45]") then totals.failures = totals.failures + 1 end
    local path, query = target:match("^([^?]*)%?(.*)$")
    local route = method .. " " .. path:gsub("%d+", ":id")
    routes[route] = (routes[route] or 0) + 1
    for key, value in query:gmatch("([%w_]+)=([^&]*)") do
        totals.params = totals.params + #key + #unescape(value)
    end
    totals.notes = totals.notes + #client:match("%b()")
end

local function redact(text)
    local masked, addresses = text:gsub("(%d+)%.(%d+)%.%d+%.%d+", "%1.%2.x.x")
    local hidden, tokens = masked:gsub("token=%x+", "token=hidden")
    local escaped, marks = hidden:gsub('[<>&"]', entities)
    return #escaped + addresses + tokens + marks
end

for batch = 1, n do
    local lines = {}
    for i = 1, 500 do lines[i] = makeLine(batch * 500 + i) end
    local log = table.concat(lines, "\n")
    for line in log:gmatch("[^\n]+") do analyse(line:match("^%s*(.-)%s*$")) end
    totals.rewritten = totals.rewritten + redact(log)
end

local routeScore = 0
for route, hits in pairs(routes) do routeScore = routeScore + #route * hits end
print(string.format("bytes %d failures %d seconds %d", totals.bytes, totals.failures, totals.seconds))
print(string.format("params %d notes %d rewritten %d routes %d",
    totals.params, totals.notes, totals.rewritten, routeScore))
