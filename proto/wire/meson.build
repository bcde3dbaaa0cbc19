wire_sources = files(
  'codec.c',
  'command.c',
  'definition.c',
  'envelope.c',
  'event.c',
  'frame.c',
  'parts.c',
  'query.c',
  'read.c',
  'recording.c',
  'slices.c',
  'value.c',
)
