# Leases and hand-over, through Redis.
sinewd_sources += files(
  'bulk_store.c',
  'cluster.c',
  'lease_store.c',
  'redis.c',
  'room_lease.c',
  'room_lookup.c',
)

script = configuration_data()
script.set_quoted('SINEW_LEASE_STORE_SCRIPT', import('fs').read('lease_store.lua').replace('\n', '\\n'))
configure_file(output: 'lease_store_script.h', configuration: script)
