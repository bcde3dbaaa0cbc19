client_public = include_directories('include')
client_private = include_directories('.')

client_sources = files('client.c', 'exchange.c', 'replies.c', 'requests.c', 'socket.c')
sockets_dep = windows ? cc.find_library('ws2_32') : []

libsinew_client = library(
  'sinew-client',
  client_sources,
  c_args: '-DSINEW_BUILDING_CLIENT',
  include_directories: client_public,
  dependencies: [proto_dep, sockets_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
client_dep = declare_dependency(
  link_with: libsinew_client,
  include_directories: client_public,
  dependencies: sinew_dep,
)
meson.override_dependency('sinew-client', client_dep)

install_headers('include/sinew/client.h', subdir: 'sinew')
pkgconfig.generate(
  libsinew_client,
  description: 'Streams poses through a Sinew server',
  requires: libsinew,
)
