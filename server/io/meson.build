# libuv and the system.
sinewd_sources += files(
  'log.c',
  'memory_budget.c',
  'stream.c',
  'task_queue.c',
)

# Tests link these without the rest.
server_sockets = files('clock.c', 'udp_socket.c')
server_machine = files('machine.c')
sinewd_sources += [server_sockets, server_machine]
