-- One step in building a key: see the Go type Key.
-- KEYS: the real name, the temporary name after this step, and the one before it (not in the first step).
-- ARGV: the database; "more", or in the last step the deadline or "none"; then for each command
-- the number of its arguments, its name, and the arguments less the key.
local key, after, before = KEYS[1], KEYS[2], KEYS[3]
local call, work, deadline = redis.call, before or after, ARGV[2]

local function build()
  local i = 3
  while ARGV[i] do
    local name, last = ARGV[i + 1], i + 1 + ARGV[i]
    if name == 'XGROUP' then
      call(name, ARGV[i + 2], work, unpack(ARGV, i + 3, last))
    elseif name ~= 'XLEN' then
      call(name, work, unpack(ARGV, i + 2, last))
    elseif call(name, work) ~= tonumber(ARGV[last]) then
      error('an entry was refused', 0)
    end
    i = last + 1
  end
end

local function publish()
  if deadline ~= 'none' then
    call('PEXPIREAT', work, deadline)
  elseif before then
    call('PERSIST', work)
  end
  local alive = call('EXISTS', work) == 1
  if replace and call('EXISTS', key) == 1 then
    if alive then call('RENAME', work, work) end -- if RENAME is refused, the old key stays
    call('UNLINK', key)
  end
  if alive then call('RENAME', work, key) end
end

local function step()
  if not replace and call('EXISTS', key) == 1 then
    if before then call('UNLINK', before) end
    return 0
  end
  if call('EXISTS', work) == 1 then
    if not before then call('UNLINK', work) end
  elseif before then
    if deadline == 'more' then return 0 end
    error('a part of it is missing', 0)
  end
  -- The data must be the first write: only that one is held to maxmemory.
  build()
  if deadline == 'more' then
    call('PEXPIRE', work, 3600000)
    if before then call('RENAME', before, after) end
  else
    publish()
  end
  return 1
end

if ARGV[1] ~= '0' then call('SELECT', ARGV[1]) end
local ok, result = pcall(step)
if ok then return result end
if type(redis.pcall('UNLINK', work)) == 'table' then redis.pcall('DEL', work) end
local name = key:sub(1, 200):gsub('[^ -~]', '?')
return redis.error_reply('ERR ' .. name .. ' was not loaded: ' .. (type(result) == 'table' and result.err or result))
