-- Reserves running-chat slots. The caller holds the site's lock in Postgres, so the holders that it
-- names are the truth, and whatever a rolled-back transaction left here is dropped.
--
-- KEYS: the site's slots, the set of sites that have any
-- ARGV: site, limit, number of holders, holders..., candidates...
-- Returns how many of the candidates, from the first, got a slot.
local slots, sites, site = KEYS[1], KEYS[2], ARGV[1]
local limit, holders = tonumber(ARGV[2]), tonumber(ARGV[3])

local taken = math.min(#ARGV - 3, math.max(limit, holders))
redis.call('DEL', slots)
if taken == 0 then
  redis.call('SREM', sites, site)
else
  redis.call('SADD', slots, unpack(ARGV, 4, 3 + taken))
  redis.call('SADD', sites, site)
end
return taken - holders
