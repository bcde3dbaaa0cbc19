foreach name : ['bad_server', 'client']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: server_checks_dep)
  test('client/' + name, program, suite: 'client', kwargs: server_test)
endforeach
