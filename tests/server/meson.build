trail_plugin = shared_module('trail', 'fixtures/trail_plugin.c', dependencies: sinew_dep)
not_a_plugin = shared_module(
  'misnamed',
  'fixtures/trail_plugin.c',
  c_args: '-Dsinew_plugin_types=plugin_types',
  dependencies: sinew_dep,
)

server_checks_deps = [wire_checks_dep, rooms_dep, client_protocol_dep, client_dep, libm_dep]
server_checks_dep = declare_dependency(
  link_with: static_library(
    'server-checks',
    files(
      'fixtures/crowd.c',
      'fixtures/daemon.c',
      'fixtures/lossy_link.c',
      'fixtures/memory_client.c',
      'fixtures/room_fixture.c',
      'fixtures/trail_plugin.c',
    ),
    dependencies: server_checks_deps,
  ),
  include_directories: include_directories('.'),
  dependencies: server_checks_deps,
)

server_test = {
  'env': {
    'SINEWD': sinewd.full_path(),
    'TRAIL_PLUGIN': trail_plugin.full_path(),
    'NOT_A_PLUGIN': not_a_plugin.full_path(),
  },
  'depends': [sinewd, trail_plugin, not_a_plugin],
  'timeout': 120,
  'workdir': meson.current_source_dir(),
}

foreach name : [
  'clocks',
  'connections',
  'inspecting',
  'level',
  'pose_streams',
  'requests',
  'resuming',
  'rooms',
  'rule_tables',
  'saving',
  'startup',
  'step_jobs',
  'watching',
]
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: server_checks_dep)
  test('server/' + name, program, suite: 'server', kwargs: server_test)
endforeach

foreach name : ['abuse', 'authority', 'bounds', 'hiding', 'member_quota', 'roles', 'shares', 'sizes']
  source = 'rules/test_@0@.c'.format(name)
  program = executable('test_' + name, source, dependencies: server_checks_dep)
  test('server/' + name, program, suite: 'server', kwargs: server_test)
endforeach

foreach name : ['datagram_poses', 'datagram_requests']
  source = 'datagrams/test_@0@.c'.format(name)
  program = executable('test_' + name, source, dependencies: server_checks_dep)
  test('server/' + name, program, suite: 'server', kwargs: server_test)
endforeach

if host_machine.system() == 'linux'
  program = executable(
    'test_datagram_router',
    ['datagrams/test_datagram_router.c', server_router, server_sockets],
    dependencies: [wire_checks_dep, sinewd_deps],
  )
  test('server/datagram_router', program, suite: 'server')
endif

program = executable(
  'test_machine',
  'test_machine.c',
  server_machine,
  include_directories: server_include,
  dependencies: [wire_checks_dep, libuv_dep, libm_dep],
)
test('server/machine', program, suite: 'server')

# They play the built-in character.
foreach name : has_cli ? ['animation', 'sharing'] : []
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [server_checks_dep, mannequin_dep],
  )
  test('server/' + name, program, suite: 'server', kwargs: server_test)
endforeach

program = executable(
  'test_body_bounds',
  ['rules/test_body_bounds.c', '../core/fixtures/mannequin.c'],
  dependencies: server_checks_dep,
)
test('server/body_bounds', program, suite: 'server', kwargs: server_test)

if has_cli
  program = executable(
    'test_ragdolls',
    'rules/test_ragdolls.c',
    dependencies: [server_checks_dep, mannequin_dep],
  )
  test('server/ragdolls', program, suite: 'server', kwargs: server_test)
endif

foreach name : has_cli ? ['budget', 'newcomers', 'runners'] : []
  program = executable(
    'test_' + name,
    'replication/test_@0@.c'.format(name),
    dependencies: [server_checks_dep, mannequin_dep],
  )
  test('server/' + name, program, suite: 'server', kwargs: server_test)
endforeach
