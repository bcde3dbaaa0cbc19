# A thread, its rooms and their connections.
sinewd_sources += files(
  'connection.c',
  'datagram_endpoint.c',
  'datagram_router.c',
  'hosted_room.c',
  'recording_files.c',
  'worker.c',
)
