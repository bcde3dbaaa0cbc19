# Accepts, authenticates and serves HTTP.
sinewd_sources += files(
  'credentials.c',
  'download.c',
  'gateway.c',
  'http_request.c',
  'listener.c',
  'metrics.c',
  'pages.c',
  'pending_connection.c',
  'room_list.c',
)

# These need no socket, so their fuzzer links them alone.
server_web = files('files.c', 'http_routes.c')
sinewd_sources += server_web
