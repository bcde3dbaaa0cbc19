core_sources += files(
  'characters.c',
  'histories.c',
  'snapshot.c',
)
