# Plays frames in a local world or in a room.
cli_sources += files(
  'backend.c',
  'compact_stream.c',
  'frame_loop.c',
  'keepalive.c',
  'schedule.c',
  'step_pipeline.c',
)
