core_sources += files(
  'common_settings.c',
  'describe.c',
  'modifier_state.c',
  'retired.c',
  'row.c',
  'setting_block.c',
  'setting_list.c',
  'unknown_setting.c',
  'variables.c',
)
