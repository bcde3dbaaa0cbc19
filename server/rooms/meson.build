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
  include_directories: include_directories('.'),
  dependencies: proto_dep,
)
