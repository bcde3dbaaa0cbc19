# A room's data. It decides nothing.
rooms_sources += files(
  'definition_store.c',
  'limits.c',
  'member.c',
  'outbox.c',
  'packet.c',
  'recording_writer.c',
  'room.c',
  'room_characters.c',
)
