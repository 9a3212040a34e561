-- Sets aside what a running turn wants, or as much as the others leave. If that is less than it needs, the hold
-- becomes -1 in the same step, so that of several turns that are short at once only one is stopped. The mark stays
-- until the turn has ended, or a reservation on its site would put the hold back.
--
-- KEYS: the workspace's holds
-- ARGV: turn, balance, needed, wanted, whether falling short stops the turn (1) or only refuses a purchase (0)
-- Returns 1 if the turn has what it needs.
local holds, turn, needed, stops = KEYS[1], ARGV[1], tonumber(ARGV[3]), ARGV[5] == '1'
local own = tonumber(redis.call('HGET', holds, turn))
-- A worker that has lost its turn must not leave a hold behind; after a wipe, the sweep puts holds back.
if stops and not own then return 1 end
if own == -1 then return 0 end

local chats, free = 0, tonumber(ARGV[2]) + (own or 0)
for _, hold in ipairs(redis.call('HVALS', holds)) do
  if hold ~= '-1' then chats, free = chats + 1, free - tonumber(hold) end
end
-- A chat that runs alone sets nothing aside.
if chats == (own and 1 or 0) then return 1 end
if free < needed then
  if stops then redis.call('HSET', holds, turn, -1) end
  return 0
end
if own then redis.call('HSET', holds, turn, string.format('%d', math.min(free, tonumber(ARGV[4])))) end
return 1
