core_sources += files(
  'common_settings.c',
  'describe.c',
  'modifier_state.c',
  'row.c',
  'setting_block.c',
  'setting_list.c',
  'variables.c',
)
