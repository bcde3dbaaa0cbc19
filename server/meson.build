server_private = include_directories('.')

# All that sees messages and a time, and no socket.
librooms = static_library(
  'sinew-rooms',
  files(
    'access.c',
    'audience.c',
    'bounds.c',
    'cast.c',
    'commands.c',
    'commit.c',
    'feed.c',
    'greeting.c',
    'journal.c',
    'library.c',
    'lobby.c',
    'mailbox.c',
    'member.c',
    'pace.c',
    'packet.c',
    'reads.c',
    'reports.c',
    'requests.c',
    'results.c',
    'room.c',
    'scope.c',
    'session.c',
  ),
  dependencies: [proto_dep, libm_dep],
)
rooms_dep = declare_dependency(
  link_with: librooms,
  include_directories: server_private,
  dependencies: proto_dep,
)

sinewd_sources = files(
  'connection.c',
  'listener.c',
  'log.c',
  'main.c',
  'server.c',
  'tapes.c',
)
sinewd_deps = [rooms_dep, libm_dep, libuv_dep, plugins_dep]
