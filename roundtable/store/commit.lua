-- Carries out a step's commands together, unless the debate's record has changed since the step read it.
-- KEYS: the record. ARGV: its SHA-1 as it was read, then each command as its number of words and those words.
local own = {}

function own.RELEASE(lease, token)
  if redis.call('GET', lease) == token then redis.call('DEL', lease) end
end

-- A debate's own key names every set that holds it, so it leaves no trace even if words are read differently by then.
-- A set of its own channel is named without the channel's prefix, and any other in full.
function own.REINDEX(holders, id, prefix, root, scores)
  local function key(name) return string.sub(name, 1, #root) == root and name or prefix .. name end
  for name in string.gmatch(redis.call('GET', holders) or '', '[^\n]+') do redis.call('ZREM', key(name), id) end
  local names = {}
  for name, score in pairs(cjson.decode(scores)) do
    redis.call('ZADD', key(name), score, id)
    table.insert(names, name)
  end
  if #names > 0 then redis.call('SET', holders, table.concat(names, '\n')) else redis.call('DEL', holders) end
end

if redis.sha1hex(redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
local at = 2
while at <= #ARGV do
  local name, last = ARGV[at + 1], at + ARGV[at]
  if own[name] then own[name](unpack(ARGV, at + 2, last)) else redis.call(unpack(ARGV, at + 1, last)) end
  at = last + 1
end
return 1
