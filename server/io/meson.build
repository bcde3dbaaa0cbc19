# libuv and the system.
sinewd_sources += files(
  'clock.c',
  'log.c',
  'memory_budget.c',
  'stream.c',
  'task_queue.c',
  'udp_socket.c',
)

# Its test links it alone.
server_machine = files('machine.c')
sinewd_sources += server_machine
