-- Who has which room. Redis runs each verb as one step, so no two nodes can disagree.
-- docs/scaling.md lists the keys. Every answer is {result, fence, addresses, room's time}, but
-- 'lacks' has digests in place of addresses.

local verb, node, addresses, run_id, room, manner = unpack(ARGV, 1, 6)
local lease_ms, keep_ms = tonumber(ARGV[7]), tonumber(ARGV[8])
local fence, load = tonumber(ARGV[9]), tonumber(ARGV[10])

local lease_key, saved_key = 'sinew:lease:' .. room, 'sinew:saved:' .. room
local draft_key = ARGV[11]
local time_key, room_time = 'sinew:time:' .. room, ARGV[12]
local bulks_key, bulks = 'sinew:bulks:' .. room, ARGV[13]

-- A Redis that is out of memory lets a script go on once it has written, and a deletion counts. So
-- running rooms keep their leases, and those that end free their memory.
if verb == 'renew' or verb == 'delete' then
  redis.call('DEL', 'sinew:nothing')
end

-- A lease that has run out is remembered for a day, so that its holder can learn that it is still
-- the last to have had the room.
local MEMORY_MS = 24 * 60 * 60 * 1000

local clock = redis.call('TIME')
local microseconds = clock[1] * 1000000 + clock[2]
local now = math.floor(microseconds / 1000)

-- The clock keeps them rising even when Redis has lost the counter, and the caller's own fence does
-- when the clock has been set back.
local function next_fence()
  local last = math.max(tonumber(redis.call('GET', 'sinew:fence') or 0), fence)
  local number = math.max(last + 1, microseconds)
  redis.call('SET', 'sinew:fence', number)
  return number
end

-- An era begins whenever Redis may have forgotten something. It is quiet for one lease time, since
-- leases that it knows nothing of may still be running.
local era = redis.call('HMGET', 'sinew:era', 'run_id', 'first_fence', 'quiet_until', 'heard_at')
if era[1] ~= run_id then
  era = {run_id, next_fence(), now + lease_ms}
elseif now - tonumber(era[4]) > 0.6 * lease_ms then
  -- No node has got through, so owners whose leases have run out are more likely paused than dead.
  era[3] = now + lease_ms
end
redis.call('HSET', 'sinew:era', 'run_id', era[1], 'first_fence', era[2], 'quiet_until', era[3],
           'heard_at', now)
local first_fence, is_quiet = tonumber(era[2]), now < tonumber(era[3])
local is_old = fence < first_fence

local held = redis.call('HMGET', lease_key, 'node', 'fence', 'until', 'addresses')
local lease = held[1] and {
  is_ours = held[1] == node,
  fence = tonumber(held[2]),
  is_running = now < tonumber(held[3]),
  addresses = held[4],
}

local function write_lease(number)
  redis.call('HSET', lease_key, 'node', node, 'fence', number, 'until', now + lease_ms,
             'addresses', addresses)
  redis.call('PEXPIRE', lease_key, MEMORY_MS)
  return number
end

local function write_time()
  if room_time == '0' then
    redis.call('DEL', time_key)
  else
    redis.call('SET', time_key, room_time, 'PX', keep_ms)
  end
end

-- A saved room's clips and meshes are stored apart, once for all rooms, and its list of them is
-- their digests. They outlive the list, which outlives the room, so few renewals need touch them.
local function digests(list)
  return list:gmatch(('.'):rep(64))
end

local function keep_bulks(list)
  for digest in digests(list) do
    redis.call('SADD', 'sinew:users:' .. digest, room)
    for _, key in ipairs({'sinew:bulk:' .. digest, 'sinew:users:' .. digest}) do
      redis.call('PEXPIRE', key, math.max(2 * keep_ms, redis.call('PTTL', key)))
    end
  end
  redis.call('SET', bulks_key, list, 'PX', 2 * keep_ms)
end

local function renew_bulks()
  local life = redis.call('PTTL', bulks_key)
  if life >= 0 and life <= keep_ms then
    keep_bulks(redis.call('GET', bulks_key))
  end
end

-- Gives the room another list; or changes nothing, and returns those that have yet to be sent.
local function replace_bulks(list)
  local old, wanted, lacking = redis.call('GET', bulks_key) or '', {}, {}
  if list == old then
    return renew_bulks()
  end
  for digest in digests(list) do
    wanted[digest] = true
    if redis.call('EXISTS', 'sinew:bulk:' .. digest) == 0 then
      table.insert(lacking, digest)
    end
  end
  if #lacking > 0 then
    return table.concat(lacking)
  end
  for digest in digests(old) do
    local users_key = 'sinew:users:' .. digest
    if not wanted[digest] then
      redis.call('SREM', users_key, room)
    end
    if not wanted[digest] and redis.call('EXISTS', users_key) == 0 then
      redis.call('DEL', 'sinew:bulk:' .. digest)
    end
  end
  if list == '' then
    redis.call('DEL', bulks_key)
  else
    keep_bulks(list)
  end
end

-- The addresses of the other node that has the least to do, which is then charged with the room.
local function idlest_node()
  for _, other in ipairs(redis.call('ZRANGE', 'sinew:nodes', 0, -1)) do
    local found = redis.call('GET', 'sinew:node:' .. other)
    if not found then
      redis.call('ZREM', 'sinew:nodes', other)
    elseif other ~= node then
      redis.call('ZINCRBY', 'sinew:nodes', load, other)
      return found
    end
  end
end

local verbs = {}

-- manner: "open" or "closed", to new rooms.
function verbs.announce()
  if manner == 'open' then
    redis.call('SET', 'sinew:node:' .. node, addresses, 'PX', lease_ms)
    redis.call('ZADD', 'sinew:nodes', load, node)
    redis.call('PEXPIRE', 'sinew:nodes', lease_ms)
  else
    redis.call('DEL', 'sinew:node:' .. node)
    redis.call('ZREM', 'sinew:nodes', node)
  end
  return {is_quiet and 'wait' or 'done'}
end

-- manner: "make" or "find", and then "gladly", "unwillingly" or "never", for taking it here.
function verbs.claim()
  local aim, will = manner:match('(%a+) (%a+)')
  if lease and lease.is_running and not lease.is_ours then
    return {'elsewhere', 0, lease.addresses}
  elseif is_quiet then
    return {'wait'}
  end
  local is_saved = redis.call('EXISTS', saved_key) == 1
  if aim == 'find' and not is_saved then
    return {'absent'}
  end
  local other = will ~= 'gladly' and idlest_node()
  if other then
    return {'elsewhere', 0, other}
  elseif will == 'never' then
    return {'full'}
  end
  return {is_saved and 'inherited' or 'done', write_lease(next_fence()), '',
          is_saved and redis.call('GET', time_key) or '0'}
end

-- manner: "sure" if the lease has not run out by the node's own clock. Of those from before this era
-- the highest fence wins, and one that is not sure has to let the others speak first.
function verbs.renew()
  local outranks = is_old and (not lease or lease.fence < fence and (is_quiet or not lease.is_running))
  if not (outranks or lease and lease.is_ours) then
    return {'lost', 0, lease and lease.is_running and lease.addresses or ''}
  end
  redis.call('PEXPIRE', saved_key, keep_ms)
  renew_bulks()
  write_time()
  if is_old and is_quiet and manner ~= 'sure' then
    return {'wait', write_lease(math.max(fence, lease and lease.fence or 0))}
  end
  return {'done', write_lease(is_old and next_fence() or lease.fence)}
end

-- The bytes wait under the draft's key, since passing through Lua would copy them twice.
-- manner: "keep" the lease, or "leave" the room to another node.
function verbs.save()
  local is_forgotten = is_old and is_quiet and not lease
  if not (lease and lease.fence == fence or is_forgotten and manner == 'leave') then
    redis.call('DEL', draft_key)
    return {'lost'}
  end
  -- Without the draft, the last save must keep its bulks.
  local lacking = redis.call('EXISTS', draft_key) == 1 and replace_bulks(bulks)
  if lacking then
    redis.call('DEL', draft_key)
    return {'lacks', 0, lacking}
  end
  redis.call('RENAME', draft_key, saved_key)
  redis.call('PEXPIRE', saved_key, keep_ms)
  write_time()
  if manner == 'keep' then
    return {'done'}
  end
  redis.call('DEL', lease_key)
  return {'done', 0, idlest_node() or ''}
end

-- manner: "saved", "lease" or "both".
function verbs.delete()
  if not (lease and lease.fence == fence) then
    return {'lost'}
  end
  if manner ~= 'lease' then
    redis.call('DEL', saved_key, time_key)
    replace_bulks('')
  end
  if manner ~= 'saved' then
    redis.call('DEL', lease_key)
  end
  return {'done'}
end

return verbs[verb]()
