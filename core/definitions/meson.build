core_sources += files(
  'modifier.c',
  'modifier_cost.c',
  'name_table.c',
  'presets.c',
  'profile.c',
  'profile_state.c',
  'property_set.c',
  'registry.c',
)
