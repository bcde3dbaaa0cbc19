# A thread, its rooms and their connections.
sinewd_sources += files(
  'connection.c',
  'datagram_endpoint.c',
  'hosted_room.c',
  'recording_files.c',
  'worker.c',
)

# Its test links it without the rest.
server_router = files('datagram_router.c')
sinewd_sources += server_router
