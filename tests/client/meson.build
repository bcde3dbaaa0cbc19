foreach name : ['bad_server', 'buffer', 'client', 'clock_sync']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [server_checks_dep, libm_dep],
  )
  test('client/' + name, program, suite: 'client', kwargs: server_test)
endforeach

# It shoots at the built-in character.
if has_cli
  program = executable(
    'test_accuracy',
    'test_accuracy.c',
    dependencies: [server_checks_dep, mannequin_dep, libm_dep],
  )
  test('client/accuracy', program, suite: 'client', kwargs: server_test)
endif
