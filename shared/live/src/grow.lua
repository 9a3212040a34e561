-- Sets aside what a running turn wants, or as much as the others leave. If that is less than it needs, the
-- hold goes in the same step, so that of several turns that are short at once only one is stopped.
--
-- KEYS: the workspace's holds
-- ARGV: turn, balance, needed, wanted
-- Returns 1 if the turn may go on.
local holds, turn = KEYS[1], ARGV[1]
local own = redis.call('HGET', holds, turn)
-- A worker that has lost its turn must not leave a hold behind; after a wipe, the sweep puts holds back.
if not own or redis.call('HLEN', holds) == 1 then return 1 end

local free = tonumber(ARGV[2]) + tonumber(own)
for _, hold in ipairs(redis.call('HVALS', holds)) do free = free - tonumber(hold) end
if free < tonumber(ARGV[3]) then
  redis.call('HDEL', holds, turn)
  return 0
end
redis.call('HSET', holds, turn, string.format('%d', math.min(free, tonumber(ARGV[4]))))
return 1
