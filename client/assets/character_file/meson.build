# Sinew's own formats: character files and frames files.

# `sinew describe --schema` compiles this too, since the library exports only its public header.
character_file_rows = files('file_rows.c')
assets_sources += character_file_rows + files(
  'character_json.c',
  'clip_json.c',
  'event_json.c',
  'frames.c',
  'known_keys.c',
  'level_json.c',
  'rig_json.c',
  'stack_json.c',
)
