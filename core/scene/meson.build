core_sources += files(
  'hit_history.c',
  'hit_query.c',
  'wind.c',
)
