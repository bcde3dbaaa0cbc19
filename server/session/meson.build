# Hellos, sequence numbers and resuming; making, ending and saving rooms.
rooms_sources += files(
  'hello_check.c',
  'room_lifecycle.c',
  'room_restore.c',
  'room_save.c',
  'room_table.c',
  'session.c',
  'session_datagrams.c',
  'session_hello.c',
  'survey.c',
  'upload.c',
)
