core_sources += files(
  'characters.c',
  'histories.c',
  'places.c',
  'snapshot.c',
)
