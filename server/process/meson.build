# What all threads share.
sinewd_sources += files(
  'config.c',
  'key_ring.c',
  'node_addresses.c',
  'redis_url.c',
  'room_directory.c',
  'udp_ports.c',
)
