core_sources += files(
  'archive.c',
  'blueprint.c',
  'edits.c',
  'profile.c',
)
