-- A job queue: jobs of a class hierarchy, with super calls and a mixin, wait in double-ended
-- queues, fail and retry on a timer, and share an LRU cache with string keys and expiry.
local n = tonumber((...)) or 12000

local seed = 8080
local function random(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit + 1
end

local Object = {}
Object.__index = Object

function Object:extend()
    local class = { super = self, __call = self.__call }
    class.__index = class
    return setmetatable(class, self)
end

function Object:include(mixin)
    for name, method in pairs(mixin) do self[name] = method end
end

function Object:is(class)
    local ancestor = getmetatable(self)
    while ancestor and ancestor ~= class do ancestor = getmetatable(ancestor) end
    return ancestor ~= nil
end

function Object:__call(...)
    local object = setmetatable({}, self)
    object:init(...)
    return object
end

local Queue = Object:extend()
function Queue:init() self.first, self.last = 1, 0 end

function Queue:pushBack(item)
    self.last = self.last + 1
    self[self.last] = item
end

function Queue:pushFront(item)
    self.first = self.first - 1
    self[self.first] = item
end

function Queue:pop()
    if self.first > self.last then return nil end
    local item = self[self.first]
    self[self.first] = nil
    self.first = self.first + 1
    return item
end

local Cache = Object:extend()
function Cache:init(capacity)
    self.room, self.entries, self.hits = capacity, {}, 0
end

function Cache:unlink(entry)
    if entry.newer then entry.newer.older = entry.older else self.newest = entry.older end
    if entry.older then entry.older.newer = entry.newer else self.oldest = entry.newer end
    entry.newer, entry.older, self.entries[entry.key] = nil, nil, nil
    self.room = self.room + 1
end

function Cache:link(entry)
    if self.room == 0 then self:unlink(self.oldest) end
    entry.older = self.newest
    if self.newest then self.newest.newer = entry else self.oldest = entry end
    self.newest, self.entries[entry.key] = entry, entry
    self.room = self.room - 1
end

function Cache:fetch(key, now, compute)
    local entry = self.entries[key]
    if entry then self:unlink(entry) end
    if entry and entry.expires > now then
        self.hits = self.hits + 1
    else
        entry = { key = key, value = compute(), expires = now + 400 }
    end
    self:link(entry)
    return entry.value
end

local Retrying = {}
function Retrying:retryDelay() return self.attempts < 4 and self.attempts * self.attempts or nil end

local Job = Object:extend()
Job.lane = "normal"
function Job:init(user) self.user, self.attempts, self.state = user, 0, "waiting" end
function Job:retryDelay() return nil end
function Job:cost() return 1 end
function Job:run()
    self.attempts, self.state = self.attempts + 1, "running"
    return true
end

local Lookup = Job:extend()
function Lookup:key() return "user:" .. self.user end
function Lookup:run(scheduler)
    Lookup.super.run(self)
    self.profile = scheduler.cache:fetch(self:key(), scheduler.now, function()
        return { name = "user" .. self.user, quota = self.user % 9 }
    end)
    return true
end

local Email = Lookup:extend()
Email:include(Retrying)
function Email:init(user, subject)
    Email.super.init(self, user)
    self.subject = subject
end
function Email:cost() return Email.super.cost(self) + #self.subject end
function Email:run(scheduler)
    Email.super.run(self, scheduler)
    if random(4) == 1 then return false, "mailbox busy" end
    return true
end

local Alert = Email:extend()
Alert.lane = "urgent"
function Alert:init(user) Alert.super.init(self, user, "Sign-in from a new device") end
function Alert:cost() return Alert.super.cost(self) * 2 end

local Export = Lookup:extend()
Export.lane = "bulk"
function Export:key() return Export.super.key(self) .. ":orders" end
function Export:run(scheduler)
    Export.super.run(self, scheduler)
    if self.profile.quota == 0 then return false, "over quota" end
    scheduler:submit(Email(self.user, "Export for " .. self.profile.name))
    return true
end

local Scheduler = Object:extend()
local laneOrder = { "urgent", "normal", "bulk" }

function Scheduler:init()
    self.lanes = { urgent = Queue(), normal = Queue(), bulk = Queue() }
    self.cache, self.timers, self.now = Cache(1000), {}, 0
    self.totals = { done = 0, failed = 0, cost = 0, mails = 0 }
end

function Scheduler:submit(job) self.lanes[job.lane]:pushBack(job) end

function Scheduler:take()
    for _, lane in ipairs(laneOrder) do
        local job = self.lanes[lane]:pop()
        if job then return job end
    end
    return nil
end

function Scheduler:perform(job)
    local ok, problem = job:run(self)
    local delay = not ok and job:retryDelay()
    if delay then
        local due = self.now + delay
        self.timers[due] = self.timers[due] or {}
        table.insert(self.timers[due], job)
        return
    end
    local totals = self.totals
    job.state, job.problem = ok and "done" or "failed", problem
    totals[job.state] = totals[job.state] + 1
    totals.cost = totals.cost + job:cost()
    if job:is(Email) then totals.mails = totals.mails + 1 end
end

function Scheduler:tick()
    self.now = self.now + 1
    for _, job in ipairs(self.timers[self.now] or {}) do self.lanes[job.lane]:pushFront(job) end
    self.timers[self.now] = nil
    for _ = 1, 16 do
        local job = self:take()
        if not job then break end
        self:perform(job)
    end
end

local kinds = { Lookup, Lookup, Email, Email, Alert, Export }
local scheduler = Scheduler()
for _ = 1, n do
    for _ = 1, random(20) do
        local kind = kinds[random(#kinds)]
        scheduler:submit(kind(random(random(3000)), "Welcome"))
    end
    scheduler:tick()
end
local totals = scheduler.totals
print(string.format("done %d failed %d cost %d mails %d hits %d",
    totals.done, totals.failed, totals.cost, totals.mails, scheduler.cache.hits))
