-- Reserves running-chat slots, and credits with them. The caller holds the site's lock in Postgres, so the
-- holders that it names are the truth, and whatever a rolled-back transaction left here is dropped.
--
-- KEYS: the site's slots, the workspace of each site that has any, the workspace's holds, its waiting sites
-- ARGV: site, workspace, wake channel, limit, room, balance ('' if the candidates set nothing aside),
--       number of holders, how many of the first candidates are exempt from that,
--       each holder and its hold ('' for none), the candidates
-- Returns how many of the candidates, from the first, may start; then, if credits held the rest back,
-- how much how many chats have set aside.
local slots, sites, holds, waiting = unpack(KEYS)
local site, workspace, wakes = unpack(ARGV, 1, 3)
local limit, room, balance, holders = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local first_candidate = 9 + 2 * holders

local stale = {}
for _, turn in ipairs(redis.call('SMEMBERS', slots)) do stale[turn] = true end
for i = 9, first_candidate - 1, 2 do
  local turn, hold = ARGV[i], ARGV[i + 1]
  if not stale[turn] then redis.call('SADD', slots, turn) end
  stale[turn] = nil
  if hold == '' then redis.call('HDEL', holds, turn) else redis.call('HSETNX', holds, turn, hold) end
end
for turn in pairs(stale) do
  redis.call('SREM', slots, turn)
  redis.call('HDEL', holds, turn)
end

local chats, held, granted, is_short = 0, 0, 0, false
if balance then
  for _, hold in ipairs(redis.call('HVALS', holds)) do
    if hold ~= '-1' then chats, held = chats + 1, held + math.max(tonumber(hold), room) end
  end
end
-- The site that has waited longest keeps its room, or a busy site would pass it with every turn that it ends.
local longest = redis.call('ZRANGE', waiting, 0, 0)[1]
local kept = (longest and longest ~= site) and room or 0
for i = first_candidate, math.min(#ARGV, first_candidate - 1 + limit - holders) do
  if balance and granted >= tonumber(ARGV[8]) then
    is_short = held + kept > 0 and balance < held + kept + room
    if is_short then break end
    redis.call('HSET', holds, ARGV[i], ARGV[5])
    chats, held = chats + 1, held + room
  end
  redis.call('SADD', slots, ARGV[i])
  granted = granted + 1
end
if holders + granted > 0 then redis.call('HSET', sites, site, workspace) else redis.call('HDEL', sites, site) end

-- Waiting sites are woken one at a time, each by the one before, until the credits run short again.
local has_left = (granted > 0 or not is_short) and redis.call('ZREM', waiting, site) == 1
local has_given_way = is_short and kept > 0 and (chats == 0 or balance >= held + room)
if has_left or has_given_way then
  for _, next_site in ipairs(redis.call('ZRANGE', waiting, 0, 0)) do redis.call('PUBLISH', wakes, next_site) end
end
if not is_short then return {granted, 0, 0} end
local now = redis.call('TIME')
redis.call('ZADD', waiting, 'NX', now[1] .. string.format('.%06d', now[2]), site)
return {granted, math.min(held, balance), chats}
