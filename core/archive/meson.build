core_sources += files(
  'archive.c',
  'references.c',
)
