core_sources += files(
  'animate.c',
  'layer.c',
  'plan.c',
  'playback.c',
)
