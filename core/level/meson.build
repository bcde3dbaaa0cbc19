core_sources += files(
  'cast.c',
  'level.c',
  'mesh.c',
  'nearest.c',
  'path.c',
  'piece.c',
  'tree.c',
)
