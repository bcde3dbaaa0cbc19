core_sources += files(
  'archive.c',
  'characters.c',
  'definitions.c',
  'histories.c',
  'snapshot.c',
)
