core_sources += files(
  'archive.c',
  'blueprint.c',
  'profile.c',
)
