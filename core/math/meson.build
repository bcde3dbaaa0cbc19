core_sources += files(
  'algebra.c',
  'easing.c',
  'elementary.c',
  'engine.c',
  'geometry.c',
  'placement.c',
)
