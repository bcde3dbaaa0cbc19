# Sockets, and the TLS and WebSocket over them.
client_sources += files('host_socket.c', 'transport.c') + (wasi ? [] : files('socket.c'))
