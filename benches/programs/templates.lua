-- A template engine: pages with sections, partials, dotted names and filters are
-- parsed once, then rendered against nested data with HTML escaping.
local n = tonumber((...)) or 4000

local seed = 1861
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local entities = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local filters = {
    upper = string.upper,
    money = function(cents) return string.format("$%d.%02d", math.floor(cents / 100), cents % 100) end,
    slug = function(text) return (text:lower():gsub("%W+", "-")) end,
    brief = function(text) return #text > 24 and text:sub(1, 21) .. "..." or text end,
}

local function split(text, pattern)
    local parts = {}
    for part in text:gmatch(pattern) do table.insert(parts, part) end
    return parts
end

local function parse(source)
    local open, position = { { children = {} } }, 1
    while true do
        local children = open[#open].children
        local first, last, sigil, name, rest = source:find("{{([#^/>]?)([%w.]+)(.-)}}", position)
        table.insert(children, { kind = "text", text = source:sub(position, (first or 0) - 1) })
        if not first then return children end
        local node = { kind = sigil, name = name, path = split(name, "[^.]+"), filters = split(rest, "%w+") }
        if sigil == "/" then table.remove(open) else table.insert(children, node) end
        if sigil == "#" or sigil == "^" then
            node.children = {}
            table.insert(open, node)
        end
        position = last + 1
    end
end

local templates = {
    page = parse([[
<html><head><title>{{shop.name}}: {{title}}</title></head>
<body>{{#user}}<p>Hello, {{name|upper}} ({{address.city}})</p>{{/user}}{{^user}}<a>Sign in</a>{{/user}}
<ul>{{#products}}{{>product}}{{/products}}</ul>
<footer>{{shop.name}}, page {{page}}</footer></body></html>]]),
    product = parse([[
<li id="item-{{id}}"><a href="{{shop.url}}/{{name|slug}}">{{name}}</a> {{price|money}}
{{#sale}}<b>Sale</b>{{/sale}}{{^stock}}<i>Sold out</i>{{/stock}}<p>{{summary|brief}}</p>
{{#reviews}}<q cite="{{author}}">{{stars}} of 5</q>{{/reviews}}</li>]]),
}

local function lookup(scopes, path)
    for depth = #scopes, 1, -1 do
        local value = scopes[depth][path[1]]
        if value ~= nil then
            for i = 2, #path do value = value[path[i]] end
            return value
        end
    end
    return nil
end

local function render(nodes, scopes, out)
    for _, node in ipairs(nodes) do
        if node.kind == "text" then
            out[#out + 1] = node.text
        elseif node.kind == ">" then
            render(templates[node.name], scopes, out)
        else
            local value = lookup(scopes, node.path)
            if node.kind == "" then
                for _, name in ipairs(node.filters) do value = filters[name](value) end
                out[#out + 1] = tostring(value):gsub('[&<>"]', entities)
            elseif node.kind == "^" then
                if not value then render(node.children, scopes, out) end
            elseif type(value) == "table" then
                for _, item in ipairs(value[1] and value or { value }) do
                    table.insert(scopes, item)
                    render(node.children, scopes, out)
                    table.remove(scopes)
                end
            elseif value then
                render(node.children, scopes, out)
            end
        end
    end
    return out
end

local names = { "Salt & Pepper Mill", "Oak Desk", '27" Monitor', "Wool Socks", "Kettle <1.7 l>", "Lamp" }
local summaries = { "Sturdy and light.", "Made to last for many years of daily use.", "Ships in < 2 days" }
local authors = { "reader41", "night_owl", "q&a", "guest" }

local catalogue = {}
for id = 1, 500 do
    local product = { id = id, sale = id % 4 == 0, stock = id % 7 ~= 0 }
    product.name = choose(names) .. " " .. id
    product.price = random(50000)
    product.summary = choose(summaries)
    for i = 1, id % 4 do
        product.reviews = product.reviews or {}
        product.reviews[i] = { author = choose(authors), stars = (id + i) % 5 + 1 }
    end
    catalogue[id] = product
end

local shop = { name = "Nuts & Bolts", url = "/shop" }
local bytes, digest = 0, 0
for page = 1, n do
    local data = { shop = shop, title = "Offers", page = page, products = {} }
    if page % 3 ~= 0 then data.user = { name = choose(authors), address = { city = "Oslo" } } end
    for i = 1, 20 do data.products[i] = choose(catalogue) end
    local html = table.concat(render(templates.page, { data }, {}))
    bytes = bytes + #html
    digest = (digest * 31 + html:byte(page % 2000 + 1)) % 1000000007
end
print(string.format("bytes %d digest %d", bytes, digest))
