-- Opens or closes a load's record: a temporary hash in which load.lua counts the keys that it left out.
-- Each of those has had its own error, so a record that cannot be kept hides nothing.
local try, record = redis.pcall, ARGV[1]
local info = try('INFO', 'stats')
local evicted = tonumber(type(info) == 'string' and info:match('evicted_keys:(%d+)')) or 0
local counts = try('HMGET', record, 'exists', 'expired', 'short', 'database', 'evicted')
if counts.err then return 0 end
try('DEL', record)
if ARGV[2] == 'open' then
  try('HSET', record, 'evicted', evicted)
  return try('EXPIRE', record, 86400) and 1
end
local problems = {}
for i, text in ipairs({
  'skipped because of a key that exists: %d (export with --replace or --skip-existing)',
  'skipped because a deadline has passed: %d (export with --deadlines shift or drop, or --skip-expired)',
  'loaded without the fields whose deadlines have passed: %d (export with --deadlines shift or drop, or --skip-expired)',
  'skipped because the client chose another database: %d (export with --to-db, or leave out -n)',
}) do
  if counts[i] then problems[#problems + 1] = 'keys ' .. text:format(counts[i]) end
end
if evicted > (tonumber(counts[5]) or 0) then
  problems[#problems + 1] = 'the server evicted keys during the load, perhaps some of these (raise maxmemory)'
end
if #problems > 0 then return redis.error_reply('ERR ' .. table.concat(problems, '; ')) end
return 1
