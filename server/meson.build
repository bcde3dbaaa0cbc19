subdir('rooms')

# The parts that need no socket, which tests also link.
server_include = include_directories('.')
server_web = files('door/web.c')
server_machine = files('machine.c')

sinewd_sources = server_web + server_machine + files(
  'budget.c',
  'clock.c',
  'directory.c',
  'door/census.c',
  'door/door.c',
  'door/guest.c',
  'door/keyring.c',
  'door/listener.c',
  'door/metrics.c',
  'inbox.c',
  'log.c',
  'main.c',
  'probe.c',
  'server.c',
  'settings.c',
  'stream.c',
  'worker/connection.c',
  'worker/tapes.c',
  'worker/worker.c',
)
sinewd_deps = [
  declare_dependency(include_directories: server_include),
  libm_dep,
  libuv_dep,
  program_dep,
  rooms_dep,
  threads_dep,
  token_dep,
]
