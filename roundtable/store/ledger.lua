-- Every movement of money and slots, each atomic. ARGV: the operation, the keys' names as JSON, the request as JSON.
-- Clients retry after a lost connection, so each operation can be repeated without harm.
local operation, key, ask = ARGV[1], cjson.decode(ARGV[2]), cjson.decode(ARGV[3])

local function spent(cap)
  return tonumber(redis.call('GET', cap.key) or 0)
end

local function all(hash)
  local flat, found = redis.call('HGETALL', hash), {}
  for i = 1, #flat, 2 do found[flat[i]] = cjson.decode(flat[i + 1]) end
  return found
end

local function held_by_others()
  local sum = 0
  for debate, hold in pairs(all(key.holds)) do
    if debate ~= ask.debate and hold.urgent == ask.urgent then sum = sum + hold.amount end
  end
  return sum
end

local function in_flight(cap)
  local sum = 0
  for _, attempt in pairs(all(key.attempts)) do
    for _, other in ipairs(attempt.caps) do
      if other.key == cap.key then sum = sum + attempt.amount end
    end
  end
  return sum
end

-- The first cap that an amount would pass. With `hopeful`, as if every call in flight turned out free.
local function passed(amount, others, hopeful)
  for _, cap in ipairs(ask.caps) do
    local total = spent(cap) + amount + (cap.shared and others or 0) - (hopeful and in_flight(cap) or 0)
    if total > cap.limit then return cap.name end
  end
end

local function hold(amount, urgent)
  redis.call('HSET', key.holds, ask.debate, cjson.encode({ amount = amount, urgent = urgent }))
end

local function own_hold()
  local raw = redis.call('HGET', key.holds, ask.debate)
  return raw and cjson.decode(raw)
end

local function barred()
  if redis.call('EXISTS', key.halted) == 1 then return { 'halted' } end
  if not redis.call('ZSCORE', ask.agenda, ask.effect) then return { 'cancelled' } end
end

local function admit()
  local own = own_hold()
  if own then
    -- It has its slot, and may need more now that its sources are known.
    if ask.amount <= own.amount then return { 'ok' } end
    local cap = passed(ask.amount, held_by_others(), false)
    if cap then return { 'money', cap } end
    hold(ask.amount, ask.urgent)
    return { 'ok' }
  end
  if ask.asked and redis.call('SISMEMBER', ask.asked, ask.debate) == 0 then
    if redis.call('SCARD', ask.asked) >= ask.per_person then return { 'person' } end
  end
  local ahead = redis.call('ZRANK', key.waiting, ask.debate) or redis.call('ZCARD', key.waiting)
  local place = redis.call('HLEN', key.holds) + ahead - ask.slots + 1
  local queued = place > 0 and not ask.urgent
  local cap = passed(ask.amount, queued and 0 or held_by_others(), queued)
  if cap then return { 'money', cap } end
  if ask.asked then
    redis.call('SADD', ask.asked, ask.debate)
    redis.call('EXPIRE', ask.asked, 2 * 24 * 3600)
  end
  if queued then
    redis.call('ZADD', key.waiting, 'NX', ask.now, ask.debate)
    return { 'queued', tostring(place) }
  end
  redis.call('ZREM', key.waiting, ask.debate)
  hold(ask.amount, ask.urgent)
  return { 'ok' }
end

local function reserve()
  if redis.call('HEXISTS', key.attempts, ask.attempt) == 1 then return { 'ok' } end
  local others = held_by_others()
  if passed(ask.amount + ask.keep, others, false) then
    local cap = passed(ask.amount + ask.keep, others, true)
    return cap and { 'money', cap } or { 'wait' }
  end
  for _, cap in ipairs(ask.caps) do redis.call('INCRBY', cap.key, ask.amount) end
  local own = own_hold()
  ask.drawn, ask.unsent = 0, true
  if own then
    -- A call draws on the money held for its debate, and what it does not use is held again.
    local left = math.max(ask.keep, own.amount - ask.amount)
    hold(left, own.urgent)
    ask.drawn = math.max(0, own.amount - left)
  end
  redis.call('HSET', key.attempts, ask.attempt, cjson.encode(ask))
  return { 'ok' }
end

-- The request is about to leave, so from now on it can be billed. It may not leave once it has been settled.
local function send()
  local raw = redis.call('HGET', key.attempts, ask.attempt)
  if not raw then return { 'cancelled' } end
  local attempt = cjson.decode(raw)
  attempt.unsent = nil
  redis.call('HSET', key.attempts, ask.attempt, cjson.encode(attempt))
  return { 'ok' }
end

-- A reply has begun and reported its input, so its worst case is now less.
local function revise()
  local raw = redis.call('HGET', key.attempts, ask.attempt)
  local attempt = raw and cjson.decode(raw)
  if not attempt or ask.amount >= attempt.amount then return { 'ok' } end
  for _, cap in ipairs(attempt.caps) do redis.call('INCRBY', cap.key, ask.amount - attempt.amount) end
  ask.debate = attempt.debate
  local own, freed = own_hold(), math.max(0, attempt.drawn - ask.amount)
  if own then hold(own.amount + freed, own.urgent) end
  attempt.reserved, attempt.amount, attempt.drawn = attempt.reserved or attempt.amount, ask.amount, attempt.drawn - freed
  attempt.unsent = nil
  redis.call('HSET', key.attempts, ask.attempt, cjson.encode(attempt))
  return { 'ok' }
end

local function settle()
  local raw = redis.call('HGET', key.attempts, ask.attempt)
  if not raw then return { 'ok' } end
  local attempt = cjson.decode(raw)
  ask.cost = ask.cost or (attempt.unsent and 0)
  local cost = ask.cost or attempt.amount
  ask.debate = attempt.debate
  redis.call('HDEL', key.attempts, ask.attempt)
  for _, cap in ipairs(attempt.caps) do redis.call('INCRBY', cap.key, cost - attempt.amount) end
  if redis.call('EXISTS', attempt.record) == 1 then
    redis.call('INCRBY', attempt.billed, cost)
    if not ask.cost and attempt.unmetered then redis.call('SET', attempt.unmetered, 1) end
  end
  if attempt.by_channel then redis.call('HINCRBY', attempt.by_channel, attempt.channel, cost) end
  local own = own_hold()
  if own then hold(own.amount + math.max(0, attempt.drawn - cost), own.urgent) end
  redis.call('RPUSH', attempt.audit, cjson.encode({
    at = ask.now, action = 'charge', purpose = attempt.purpose, model = attempt.model,
    reserved_usd = (attempt.reserved or attempt.amount) / 1e6, usd = cost / 1e6, usage_known = ask.cost ~= nil,
  }))
  return { 'ok' }
end

if operation == 'settle' then return settle() end
if operation == 'send' then return send() end
if operation == 'revise' then return revise() end
return barred() or (operation == 'admit' and admit() or reserve())
