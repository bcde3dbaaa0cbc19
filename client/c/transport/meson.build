# Sockets, and the TLS and WebSocket over them.
client_sources += files('socket.c', 'transport.c')
