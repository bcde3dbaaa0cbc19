subdir('rooms')

# The parts that need no socket, which tests also link.
server_include = include_directories('.')
server_web = files('door/files.c', 'door/web.c')
server_machine = files('machine.c')

ledger_script = configuration_data()
ledger_script.set_quoted(
  'SINEW_LEDGER_SCRIPT',
  import('fs').read('cluster/ledger.lua').replace('\n', '\\n'),
)
configure_file(output: 'ledger_script.h', configuration: ledger_script)

installed_viewer = get_option('prefix') / get_option('datadir') / 'sinew/viewer'
meson.add_install_script('../tools/install_viewer.sh', get_option('datadir'), install_tag: 'runtime')

sinewd_sources = server_web + server_machine + files(
  'budget.c',
  'clock.c',
  'cluster/addresses.c',
  'cluster/cluster.c',
  'cluster/ledger.c',
  'cluster/petition.c',
  'cluster/redis.c',
  'cluster/redis_url.c',
  'cluster/tenancy.c',
  'directory.c',
  'door/answers.c',
  'door/census.c',
  'door/door.c',
  'door/download.c',
  'door/guest.c',
  'door/keyring.c',
  'door/listener.c',
  'door/metrics.c',
  'door/pages.c',
  'door/request.c',
  'inbox.c',
  'log.c',
  'main.c',
  'probe.c',
  'server.c',
  'settings.c',
  'stream.c',
  'worker/connection.c',
  'worker/lodging.c',
  'worker/tapes.c',
  'worker/worker.c',
)
sinewd_deps = [
  declare_dependency(
    include_directories: server_include,
    compile_args: '-DSINEW_INSTALLED_VIEWER="@0@"'.format(installed_viewer),
  ),
  hiredis_dep,
  libm_dep,
  libuv_dep,
  cmdline_dep,
  rooms_dep,
  threads_dep,
  token_dep,
]
