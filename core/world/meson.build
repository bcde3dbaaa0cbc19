core_sources += files(
  'batch.c',
  'blueprint.c',
  'character_cost.c',
  'character_create.c',
  'character_table.c',
  'definition_type.c',
  'event_prepare.c',
  'event_prepare_settings.c',
  'event_prepare_stack.c',
  'places.c',
  'player_check.c',
  'shots.c',
  'world.c',
  'world_copy.c',
  'world_read.c',
)
subdir('definition_kinds')
