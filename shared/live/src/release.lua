-- Gives up a turn's hold, and wakes the site that has waited longest for credits.
--
-- KEYS: the workspace's holds, its waiting sites
-- ARGV: turn ('' for none), wake channel
redis.call('HDEL', KEYS[1], ARGV[1])
for _, site in ipairs(redis.call('ZRANGE', KEYS[2], 0, 0)) do redis.call('PUBLISH', ARGV[2], site) end
