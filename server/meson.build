subdir('rooms')

sinewd_sources = files(
  'connection.c',
  'listener.c',
  'log.c',
  'main.c',
  'server.c',
  'tapes.c',
)
sinewd_deps = [rooms_dep, libm_dep, libuv_dep, plugins_dep]
