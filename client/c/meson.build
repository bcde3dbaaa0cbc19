client_public = include_directories('include')
client_sources = files('client.c', 'client_def.c', 'reconnect.c', 'survey.c')

# The layers, lowest first.
subdir('protocol')
subdir('transport')
subdir('playback')
subdir('session')

# The protocol without a socket, which tests also join to a room directly.
libclient_protocol = static_library(
  'sinew-client-protocol',
  client_protocol_sources,
  include_directories: client_public,
  dependencies: [proto_dep, libm_dep],
  gnu_symbol_visibility: 'hidden',
  pic: not wasi,
)
client_protocol_dep = declare_dependency(
  link_with: libclient_protocol,
  include_directories: include_directories('.'),
  dependencies: proto_dep,
)

libsinew_client = library(
  'sinew-client',
  client_sources,
  c_args: '-DSINEW_BUILDING_CLIENT',
  include_directories: client_public,
  dependencies: [client_protocol_dep, libm_dep, windows ? cc.find_library('ws2_32') : []],
  gnu_symbol_visibility: 'hidden',
  kwargs: library_naming,
  install: true,
  install_rpath: origin, # A program's own search path does not reach libsinew from here.
)
client_dep = declare_dependency(
  link_with: libsinew_client,
  include_directories: client_public,
  dependencies: sinew_dep,
)
meson.override_dependency('sinew-client', client_dep)

install_headers(
  'include/sinew/buffer.h',
  'include/sinew/client.h',
  'include/sinew/session.h',
  subdir: 'sinew',
)
pkgconfig.generate(
  libsinew_client,
  description: 'Streams poses through a Sinew server',
  requires: libsinew,
)
