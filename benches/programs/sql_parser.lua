-- A tokenizer and a parser: SQL queries are split into tokens, parsed into trees
-- by precedence climbing, simplified and printed again.
local n = tonumber((...)) or 34

local seed = 4242
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end
local function choose(list) return list[random(#list)] end

local function set(list)
    local members = {}
    for _, item in ipairs(list) do members[item] = true end
    return members
end

local keywords = set({ "SELECT", "FROM", "WHERE", "AND", "OR", "NOT", "AS", "ORDER", "BY", "LIMIT" })
local pairedSymbols = set({ "<=", ">=", "<>" })
local precedence = {
    OR = 1, AND = 2, ["="] = 3, ["<>"] = 3, ["<"] = 3, [">"] = 3, ["<="] = 3, [">="] = 3,
    ["+"] = 4, ["-"] = 4, ["*"] = 5,
}

local function tokenize(source)
    local tokens, position, line = {}, 1, 1
    local function add(kind, value, length)
        tokens[#tokens + 1] = { kind = kind, value = value, line = line }
        position = position + length
    end
    while position <= #source do
        local char = source:sub(position, position)
        if char == "\n" then
            line, position = line + 1, position + 1
        elseif char == " " then
            position = position + 1
        elseif char:match("[%a_]") then
            local word = source:match("^[%w_]+", position)
            local upper = word:upper()
            if keywords[upper] then add(upper, upper, #word) else add("name", word, #word) end
        elseif char >= "0" and char <= "9" then
            local digits = source:match("^%d+", position)
            add("number", tonumber(digits), #digits)
        elseif char == "'" then
            local closing = source:find("'", position + 1, true)
            add("text", source:sub(position + 1, closing - 1), closing - position + 1)
        else
            local two = source:sub(position, position + 1)
            if pairedSymbols[two] then add(two, two, 2) else add(char, char, 1) end
        end
    end
    add("eof", "", 0)
    return tokens
end

local Parser = {}
Parser.__index = Parser

function Parser.new(source) return setmetatable({ tokens = tokenize(source), index = 1 }, Parser) end
function Parser:peek() return self.tokens[self.index] end

function Parser:accept(kind)
    local token = self:peek()
    if token.kind ~= kind then return nil end
    self.index = self.index + 1
    return token
end

function Parser:expect(kind)
    return self:accept(kind) or error(string.format("line %d: expected %s", self:peek().line, kind))
end

function Parser:list(rule)
    local items = {}
    repeat table.insert(items, rule(self)) until not self:accept(",")
    return items
end

function Parser:primary()
    local token = self:accept("number") or self:accept("text")
    if token then return { tag = token.kind, value = token.value } end
    if self:accept("NOT") then return { tag = "negation", operand = self:primary() } end
    if self:accept("(") then
        local inner = self:expression()
        self:expect(")")
        return inner
    end
    local name = self:expect("name").value
    if self:accept(".") then return { tag = "column", owner = name, name = self:expect("name").value } end
    if not self:accept("(") then return { tag = "column", name = name } end
    local call = { tag = "call", name = name, arguments = self:list(self.expression) }
    self:expect(")")
    return call
end

function Parser:expression(floor)
    local left = self:primary()
    while (precedence[self:peek().kind] or 0) > (floor or 0) do
        local operator = self:expect(self:peek().kind).kind
        left = { tag = "binary", operator = operator, left = left, right = self:expression(precedence[operator]) }
    end
    return left
end

function Parser:query()
    self:expect("SELECT")
    local query = { tag = "query", columns = self:list(self.expression) }
    self:expect("FROM")
    query.source = self:expect("name").value
    if self:accept("WHERE") then query.filter = self:expression() end
    if self:accept("LIMIT") then query.limit = self:expect("number").value end
    self:expect(";")
    return query
end

local function simplify(node)
    if node.tag ~= "binary" then return node end
    local left, right = simplify(node.left), simplify(node.right)
    if left.tag == "number" and right.tag == "number" and node.operator == "+" then
        return { tag = "number", value = left.value + right.value }
    end
    node.left, node.right = left, right
    return node
end

local printers = {}
local function show(node) return printers[node.tag](node) end
local function showAll(nodes)
    local parts = {}
    for i, node in ipairs(nodes) do parts[i] = show(simplify(node)) end
    return table.concat(parts, ", ")
end

function printers.number(node) return tostring(node.value) end
function printers.text(node) return "'" .. node.value .. "'" end
function printers.negation(node) return "NOT " .. show(node.operand) end
function printers.column(node) return node.owner and node.owner .. "." .. node.name or node.name end
function printers.call(node) return node.name:upper() .. "(" .. showAll(node.arguments) .. ")" end
function printers.binary(node)
    return "(" .. show(node.left) .. " " .. node.operator .. " " .. show(node.right) .. ")"
end
function printers.query(node)
    local text = "SELECT " .. showAll(node.columns) .. " FROM " .. node.source
    if node.filter then text = text .. " WHERE " .. show(simplify(node.filter)) end
    if node.limit then text = text .. " LIMIT " .. node.limit end
    return text
end

local columns = { "id", "price", "o.quantity", "u.created_at", "discount_rate", "'north east'", "status" }
local operators = { "+", "+", "-", "*", "=", "<=", "<>", ">", "and", "or" }

local function makeExpression(depth)
    local shape = depth == 0 and random(2) or random(8)
    if shape == 1 then return choose(columns) end
    if shape == 2 then return tostring(random(5000)) end
    local left = makeExpression(depth - 1)
    local right = makeExpression(depth - 1)
    if shape == 3 then return "coalesce(" .. left .. ", " .. right .. ")" end
    local joined = left .. " " .. choose(operators) .. " " .. right
    if shape == 4 then return "not (" .. joined .. ")" end
    return shape == 5 and "(" .. joined .. ")" or joined
end

local queries = {}
for i = 1, 400 do
    local selected = makeExpression(2)
    queries[i] = string.format("select id, %s\n  from orders\n  where %s limit %d;", selected, makeExpression(4), i)
end
local script = table.concat(queries, "\n")

local tokens, digest = 0, 0
for _ = 1, n do
    local parser = Parser.new(script)
    tokens = tokens + #parser.tokens
    while not parser:accept("eof") do
        digest = (digest * 31 + #show(parser:query())) % 1000000007
    end
end
print(string.format("tokens %d printed %d", tokens, digest))
