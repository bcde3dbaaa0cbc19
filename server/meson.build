server_private = include_directories('.')

# All that sees messages and a time, and no socket.
librooms = static_library(
  'sinew-rooms',
  files('lobby.c', 'reads.c', 'results.c', 'room.c', 'session.c'),
  dependencies: proto_dep,
)
rooms_dep = declare_dependency(
  link_with: librooms,
  include_directories: server_private,
  dependencies: proto_dep,
)

sinewd_sources = files('connection.c', 'listener.c', 'log.c', 'main.c', 'plugins.c', 'server.c')
sinewd_deps = [rooms_dep, libuv_dep]
