# The folders are layers: each includes only itself and those before it.
server_include = include_directories('.')

# These see messages and a time but no socket, so tests drive them through memory.
rooms_sources = []
subdir('room')
subdir('rules')
subdir('publish')
subdir('requests')
subdir('session')
rooms_deps = [proto_dep, libcrypto_dep, threads_dep]
rooms_dep = declare_dependency(
  link_with: static_library('sinew-rooms', rooms_sources, dependencies: [rooms_deps, libm_dep]),
  include_directories: server_include,
  dependencies: rooms_deps,
)

sinewd_sources = files('main.c', 'probe.c', 'server.c')
subdir('io')
subdir('process')
subdir('worker')
subdir('cluster')
subdir('gateway')

installed_viewer = get_option('prefix') / get_option('datadir') / 'sinew/viewer'
meson.add_install_script('../tools/install_viewer.sh', get_option('datadir'), install_tag: 'runtime')

sinewd_deps = [
  declare_dependency(compile_args: '-DSINEW_INSTALLED_VIEWER="@0@"'.format(installed_viewer)),
  cmdline_dep,
  hiredis_dep,
  libm_dep,
  libuv_dep,
  rooms_dep,
  threads_dep,
  token_dep,
]
