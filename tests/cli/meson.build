test(
  'cli/decimal',
  executable(
    'test_decimal',
    'test_decimal.c',
    cli_decimal,
    include_directories: cli_include,
    dependencies: [cmocka_dep, libm_dep],
  ),
  suite: 'cli',
)

# The rest run the real programs, and need only Python's own library.
python = find_program('python3', version: '>=3.11', required: get_option('tests'))
lift_plugin = shared_module('lift', 'lift_plugin.c', dependencies: sinew_dep)

scripts = [
  'arena',
  'bench',
  'demo',
  'describe',
  'recoil',
  'recordings',
  'rooms',
  'run',
  'tables',
  'usage',
]
foreach name : python.found() ? scripts : []
  test(
    'cli/' + name,
    python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {
      'SINEW': sinew.full_path(),
      'SINEWD': sinewd.full_path(),
      'SINEW_ARENA': arena.full_path(),
      'SINEW_HELLO': hello.full_path(),
      'SINEW_LIBRARY': libsinew.full_path(),
      'SINEW_RECOIL': recoil_plugin.full_path(),
      'SINEW_TEST_PLUGIN': lift_plugin.full_path(),
    },
    depends: [sinew, sinewd, arena, hello, lift_plugin, recoil_plugin],
    protocol: 'tap',
    suite: 'cli',
    timeout: 300,
  )
endforeach
