-- Builds keys and gives them their names. The Go type Writer defines replace, skipExisting, skipExpired and expire.
-- KEYS: the real name, the temporary name after this step, and the one before it (not in the first step).
-- ARGV: the load's record, the database, the action, the key's deadline, the earliest deadline of a field;
-- each command as the number of its arguments, its name and the arguments less the key; and 'end'.
-- The action 'commit' has no KEYS, and the shards' prefix and temporary names in place of commands.
local call, try, record, db, action, deadline, earliest = redis.call, redis.pcall, unpack(ARGV, 1, 5)
if ARGV[#ARGV] ~= 'end' then return redis.error_reply('ERR the load was cut short') end
local commit, before, home = action == 'commit', KEYS[3], try('HGET', record, 'db')

-- Most keys are short strings that simply load.
if home == db and action == 'publish' and ARGV[7] == 'SET' and not before then
  local key, value = KEYS[1], ARGV[8]
  local set = deadline == '' and try('SET', key, value, 'NX')
    or deadline ~= '' and try('SET', key, value, 'NX', expire == 'PEXPIRE' and 'PX' or 'PXAT', deadline)
  if set and set.ok and (deadline == '' or call('EXISTS', key) == 1) then return 1 end
end

local keys, parts = {KEYS[1]}, {before or KEYS[2]}

local function exists(name) return call('EXISTS', name) == 1 end

-- A script cannot ask which database its client chose, but COPY refuses to copy a key onto itself.
local function isSelected(n, absent)
  local reply = try('COPY', absent, absent, 'DB', n)
  if type(reply) == 'table' and not reply.err:find('same') then error(reply.err, 0) end
  return reply ~= 0
end

-- In a cluster, a node commits the shards of its own slots.
local function listShards()
  keys, parts = {}, {}
  for i = 0, 16383 do
    local key = ARGV[6] .. i
    local found, part = try('EXISTS', key), 7 + i < #ARGV and ARGV[7 + i] ~= '' and ARGV[7 + i]
    if type(found) == 'table' and not found.err:find('non local') then error(found.err, 0) end
    if found == 1 or found == 0 and part then keys[#keys + 1], parts[#parts + 1] = key, part end
  end
end

local function build(work)
  local i = 6
  while i < #ARGV do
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

-- Deadlines go on the temporary keys first, so that one which has passed harms no live key.
local function publish(taken)
  local alive, short
  for i, part in ipairs(parts) do
    if part and earliest ~= '' then -- a field named as the record has kept the hash from vanishing
      short = earliest ~= 'none' and call('HPEXPIREAT', part, earliest, 'FIELDS', 1, record)[1] == 2 or short
      call('HDEL', part, record)
    end
    if part and deadline ~= '' then call(expire, part, deadline) elseif part and part ~= KEYS[1] then call('PERSIST', part) end
    parts[i] = part and exists(part) and part
    alive = alive or parts[i]
  end
  short = short and not skipExpired
  if not alive or short and taken then return 'expired' end
  if alive ~= KEYS[1] then call('RENAME', alive, alive) end -- if RENAME is refused, the old keys stay
  for i, key in ipairs(keys) do
    if taken then call('UNLINK', key) end
    if parts[i] and parts[i] ~= key then call('RENAME', parts[i], key) end
  end
  parts = {}
  return short and 'short'
end

-- Returns what kept the key out, if anything.
local function step()
  if type(home) ~= 'string' then
    local absent = (KEYS[2] or record) .. ':absent'
    home = commit and type(home) == 'table' and db -- another node has the record, and the steps have checked
      or isSelected('0', absent) and '0' or isSelected(db, absent) and db
    if home then try('HSET', record, 'db', home) try('EXPIRE', record, 86400) end
  end
  if home ~= '0' and home ~= db then parts = {} return 'database' end
  if home ~= db then
    if before and exists(before) then call('MOVE', before, db) end -- back from 'lend'
    call('SELECT', db)
  end
  if commit then listShards() end
  local taken = false
  for _, key in ipairs(keys) do taken = taken or exists(key) end
  if taken and not replace then return 'exists' end
  if commit or before then
    for _, part in ipairs(parts) do if part and not exists(part) then return 'missing' end end
  elseif action == 'publish' and not taken then
    parts[1] = KEYS[1] -- nobody sees it before this script ends
  elseif exists(parts[1]) then
    call('UNLINK', parts[1])
  end
  -- The data must be the first write: only that one is held to maxmemory.
  if not commit then build(parts[1]) end
  if commit or action == 'publish' then return #keys > 0 and publish(taken) end
  call('PEXPIRE', parts[1], 3600000)
  if before then call('RENAME', before, KEYS[2]) end
  if action == 'lend' and home ~= db then -- to a command that the client sends itself
    call('SELECT', home) call('UNLINK', KEYS[2]) call('SELECT', db) call('MOVE', KEYS[2], home)
  end
end

local ok, problem = pcall(step)
if not problem then return 1 end
for _, part in ipairs(parts) do
  if part and type(try('UNLINK', part)) == 'table' then try('DEL', part) end
end
if ok and (not commit and action ~= 'publish' or problem == 'exists' and skipExisting or problem == 'expired' and skipExpired) then
  return 0 -- a key's last step speaks for it
end
if db ~= '0' and home == '0' then try('SELECT', 0) end
if ok and try('EXISTS', record) == 1 then try('HINCRBY', record, problem, 1) end
local name = (KEYS[1] or ARGV[6] .. '*'):sub(1, 200):gsub('[^ -~]', '?')
return redis.error_reply('ERR ' .. name .. (problem == 'short' and ' was loaded in part: ' or ' was not loaded: ') .. (({
  exists = 'it exists; see --replace',
  expired = 'a deadline has passed; see --deadlines',
  short = 'the deadlines of some fields have passed; see --deadlines',
  database = 'it is for database ' .. db .. ', and the client chose another; see --to-db',
  missing = 'a part of it is missing',
})[problem] or type(problem) == 'table' and problem.err or problem))
