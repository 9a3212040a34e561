-- Replaces one node's list of who is on a site, and returns the list of every node that is still alive.
--
-- KEYS: the site's presence, a hash of node to "expiry list"
-- ARGV: node, its list ('' for nobody), seconds to live, the site's channel
local key, node, list, life = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local now = tonumber(redis.call('TIME')[1])

local before = (redis.call('HGET', key, node) or ' '):match(' (.*)')
if list ~= '' then
  redis.call('HSET', key, node, (now + life) .. ' ' .. list)
  redis.call('EXPIRE', key, life)
elseif before ~= '' then
  redis.call('HDEL', key, node)
end
if list ~= before then redis.call('PUBLISH', ARGV[4], '~') end

local lists, fields = {}, redis.call('HGETALL', key)
for i = 1, #fields, 2 do
  local expiry, present = fields[i + 1]:match('(%d+) (.*)')
  if tonumber(expiry) > now then lists[#lists + 1] = present else redis.call('HDEL', key, fields[i]) end
end
return lists
